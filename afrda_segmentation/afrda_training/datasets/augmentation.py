"""Random changes of view and light, driven by the caller's generator alone."""

import cv2
import numpy as np

from afrda_segmentation.images import resize_for_network

LUMA = np.array([0.299, 0.587, 0.114])


def random_view(
    rgb: np.ndarray, labels: np.ndarray, width: int, height: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Crop, stretch and mirror, as cameras of other lenses and aspect ratios would."""
    rows, columns = labels.shape
    kept = np.minimum(rng.uniform(0.6, 1.1) * rng.uniform(0.85, 1.15, 2), 1)
    kept_rows, kept_columns = np.ceil(kept * (rows, columns)).astype(int)
    top, left = rng.integers(0, (rows - kept_rows, columns - kept_columns), endpoint=True)
    window = np.s_[top : top + kept_rows, left : left + kept_columns]
    rgb = resize_for_network(rgb[window], width, height)
    labels = cv2.resize(labels[window], (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return (cv2.flip(rgb, 1), cv2.flip(labels, 1)) if rng.random() < 0.5 else (rgb, labels)


def random_light(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Vary saturation, white balance, exposure, gamma and focus."""
    saturation = rng.uniform(0.6, 1.6)
    mixing = saturation * np.eye(3) + (1 - saturation) * LUMA
    gains = rng.uniform(0.7, 1.3) * rng.uniform(0.9, 1.1, (3, 1))
    rgb = cv2.transform(rgb, np.hstack([gains * mixing, np.full((3, 1), rng.uniform(-15, 15))]))
    curve = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.75, 1.3)
    rgb = cv2.LUT(rgb, curve.round().astype(np.uint8))
    return cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.3, 1.2)) if rng.random() < 0.25 else rgb
