"""Whether a camera frame can be trusted, and whether its scene is changing."""

import cv2
import numpy as np

THUMBNAIL = (32, 24)
DARK, BRIGHT, FEATURELESS = 16, 250, 2.0  # grey levels
BLINDED_SHARE = 0.9
FLAT_TILE, HIDDEN_GROUND_SHARE = 1.0, 0.75  # grey levels; share of the tiles
SHADING = 1.5  # pixels, of which a tile has eight a side
SCENE_CHANGE = 2.5  # mean grey levels, over the lower half


class FrameCheck:
    def __init__(self) -> None:
        self._previous = np.empty(0, np.uint8)
        self._scene: np.ndarray | None = None
        self._scene_since = 0.0

    def distrust(self, rgb: np.ndarray) -> str:
        """The reason not to drive by this frame, or an empty string."""
        previous, self._previous = self._previous, rgb
        grey = thumbnail(rgb)
        if np.percentile(grey, 95) < DARK:
            return "the frame is dark: the lens is covered, or there is too little light"
        if (grey > BRIGHT).mean() > BLINDED_SHARE:
            return "the camera is blinded"
        if grey.std() < FEATURELESS:
            return "the frame is featureless: the lens is covered"
        if _flat_ground_share(rgb) > HIDDEN_GROUND_SHARE:
            return "the ground ahead shows no detail: something covers the lens, or glare hides it"
        if np.array_equal(previous, rgb):
            return "the camera is frozen: it repeats one frame"
        return ""

    def still_for(self, rgb: np.ndarray, stamp: float) -> float:
        """Seconds for which the ground in view has looked the same."""
        ground = thumbnail(rgb)[THUMBNAIL[1] // 2 :].astype(np.float32)
        ground -= ground.mean()
        # Ground without contrast looks the same whether or not the robot moves.
        telling = np.abs(ground).mean() > SCENE_CHANGE
        changed = self._scene is None or np.abs(ground - self._scene).mean() > SCENE_CHANGE
        if changed or not telling or stamp < self._scene_since:
            self._scene, self._scene_since = ground, stamp
        return stamp - self._scene_since


def _flat_ground_share(rgb: np.ndarray) -> float:
    """Networks take a blank patch low in the frame for smooth trail."""
    height, width = rgb.shape[:2]
    ahead = cv2.resize(rgb[2 * height // 3 :, width // 4 : width - width // 4], (256, 128))
    grey = cv2.cvtColor(ahead, cv2.COLOR_RGB2GRAY).astype(np.float32)
    small = cv2.resize(grey, (64, 32), interpolation=cv2.INTER_AREA)
    # A hand or a film of mud is shaded, which is no detail.
    tiles = (small - cv2.GaussianBlur(small, (0, 0), SHADING)).reshape(4, 8, 8, 8)
    return float((tiles.std(axis=(1, 3)) < FLAT_TILE).mean())


def thumbnail(rgb: np.ndarray) -> np.ndarray:
    coarse = cv2.resize(rgb, (4 * THUMBNAIL[0], 4 * THUMBNAIL[1]))
    return cv2.resize(
        cv2.cvtColor(coarse, cv2.COLOR_RGB2GRAY), THUMBNAIL, interpolation=cv2.INTER_AREA
    )
