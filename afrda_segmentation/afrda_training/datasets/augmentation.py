"""Random changes of view and light, driven by the caller's generator alone."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from afrda_segmentation.images import resize_for_network

LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True)
class View:
    """A crop, stretched and perhaps mirrored, as cameras of other lenses and shapes would see."""

    window: tuple[slice, slice] = (slice(None), slice(None))
    mirrored: bool = False

    @classmethod
    def random(cls, shape: tuple[int, ...], rng: np.random.Generator) -> "View":
        kept = np.minimum(rng.uniform(0.6, 1.1) * rng.uniform(0.85, 1.15, 2), 1)
        rows, columns = np.ceil(kept * shape[:2]).astype(int)
        return cls._placed(shape, rows, columns, rng)

    @classmethod
    def crop(
        cls,
        shape: tuple[int, ...],
        fitted: tuple[int, int] | None,
        size: tuple[int, int],
        rng: np.random.Generator,
    ) -> "View":
        """A window of this size, once the frame is scaled to fit, or enlarged to hold it."""
        frame, window = np.array(shape[:2]), np.array(size[::-1])
        scale = max(min(fitted[::-1] / frame) if fitted else 1.0, *(window / frame))
        rows, columns = np.minimum(np.rint(window / scale), frame).astype(int)
        return cls._placed(shape, rows, columns, rng)

    @classmethod
    def _placed(
        cls, shape: tuple[int, ...], rows: int, columns: int, rng: np.random.Generator
    ) -> "View":
        top, left = rng.integers(0, (shape[0] - rows, shape[1] - columns), endpoint=True)
        return cls((slice(top, top + rows), slice(left, left + columns)), rng.random() < 0.5)

    def of_image(self, rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        return self._flipped(resize_for_network(rgb[self.window], *size))

    def of_labels(self, labels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        nearest = cv2.INTER_NEAREST_EXACT
        return self._flipped(cv2.resize(labels[self.window], size, interpolation=nearest))

    def _flipped(self, pixels: np.ndarray) -> np.ndarray:
        return cv2.flip(pixels, 1) if self.mirrored else pixels


def random_light(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Vary saturation, white balance, exposure, gamma and focus."""
    saturation = rng.uniform(0.6, 1.6)
    mixing = saturation * np.eye(3) + (1 - saturation) * LUMA
    gains = rng.uniform(0.7, 1.3) * rng.uniform(0.9, 1.1, (3, 1))
    rgb = cv2.transform(rgb, np.hstack([gains * mixing, np.full((3, 1), rng.uniform(-15, 15))]))
    curve = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.75, 1.3)
    rgb = cv2.LUT(rgb, curve.round().astype(np.uint8))
    return cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.3, 1.2)) if rng.random() < 0.25 else rgb


def recoloured(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turn every hue and drain the colour, as another season might."""
    turn = Rotation.from_rotvec(rng.normal(0, 0.6) * np.ones(3) / np.sqrt(3)).as_matrix()
    saturation = rng.uniform(0.1, 1.0)
    return cv2.transform(rgb, saturation * turn + (1 - saturation) * LUMA)
