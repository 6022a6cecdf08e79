"""What only a series of frames can tell: whether the camera is frozen, or the scene still."""

import cv2
import numpy as np

from afrda_segmentation.segmentation import Segmentation

THUMBNAIL = (32, 24)
SOME_ROWS = 32  # every so many, which nearly always tell two frames apart
SCENE_CHANGE = 2.5  # mean grey levels, over the lower half


class FrameCheck:
    def __init__(self) -> None:
        self._previous = np.empty(0, np.uint8)
        self._scene: np.ndarray | None = None
        self._scene_since = 0.0

    def doubt(self, rgb: np.ndarray, result: Segmentation) -> str:
        """The reason not to drive by this next frame and its result, or an empty string."""
        previous, self._previous = self._previous, rgb
        repeats = all(np.array_equal(previous[::step], rgb[::step]) for step in (SOME_ROWS, 1))
        if repeats and not result.doubt:
            return "the camera is frozen: it repeats one frame"
        return result.doubt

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


def thumbnail(rgb: np.ndarray) -> np.ndarray:
    coarse = cv2.resize(rgb, (4 * THUMBNAIL[0], 4 * THUMBNAIL[1]))
    return cv2.resize(
        cv2.cvtColor(coarse, cv2.COLOR_RGB2GRAY), THUMBNAIL, interpolation=cv2.INTER_AREA
    )
