"""Made-up logs, in the ground's own colour and without a shadow.

In sunlight a network finds a log by its colour and its shadow. Under cloud, on dead leaves, it
has only the bark to go by.
"""

import cv2
import numpy as np
from numpy.random import Generator

from afrda_training.datasets.labelled import IGNORED
from afrda_training.datasets.strays import smooth_noise

GIRTHS = (0.04, 0.25)  # of the frame's height
FELLED_SHARE = 0.6


def _felled_bark(
    rgb: np.ndarray, blocked: np.ndarray, shape: tuple[int, int], rng: Generator
) -> np.ndarray | None:
    """From an upright strip of the nearest thing that stands in the frame, often a trunk."""
    width = max(round(len(rgb) * rng.uniform(0.04, 0.12)), 2)
    solid = cv2.erode(blocked.view(np.uint8), np.ones((1, width), np.uint8), anchor=(0, 0))
    feet = np.logical_and.accumulate(solid).sum(axis=0)[:-width]
    if feet.max(initial=0) < 3 * width:
        return None
    left = rng.choice(np.flatnonzero(feet > 0.9 * feet.max()))
    strip = cv2.rotate(rgb[: feet[left], left : left + width], cv2.ROTATE_90_CLOCKWISE)
    scale = rng.uniform(0.6, 1.3)
    bark = cv2.resize(strip, None, fx=scale, fy=scale).astype(np.float32) + 1
    bark = np.pad(bark, ((0, shape[0]), (0, shape[1]), (0, 0)), "symmetric")[: shape[0], : shape[1]]
    return bark / cv2.GaussianBlur(bark, (0, 0), rng.uniform(4, 12))  # without its light and shade


def _drawn_bark(shape: tuple[int, int], rng: Generator) -> np.ndarray:
    girth = shape[0]
    fibre = rng.uniform(0.8, 1.5 + girth / 25)
    grain = smooth_noise(rng, shape, (fibre, fibre * rng.uniform(3, 10)))
    if rng.random() < 0.5:
        grain = 2.5 * np.minimum(np.abs(grain), 0.8) - 1.2  # furrowed
    stains = 1 + rng.uniform(0, 0.15) * smooth_noise(rng, (*shape, 3), (girth / 3, girth / 1.5))
    return (1 + rng.uniform(0.1, 0.35) * grain)[..., None] * stains


def with_a_log(
    rgb: np.ndarray, labels: np.ndarray, navigable_ids: list[int], log_id: int, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    navigable, (height, width) = np.isin(labels, navigable_ids), labels.shape
    if not navigable.any():
        return rgb, labels
    row, column = rng.choice(np.argwhere(navigable))
    girth = max(round(height * np.exp(rng.uniform(*np.log(GIRTHS))) * (0.4 + row / height)), 3)
    shape, bark = (girth, round(girth * rng.uniform(3, 10))), None
    if rng.random() < FELLED_SHARE:
        bark = _felled_bark(rgb, ~navigable & (labels != IGNORED), shape, rng)
    bark = _drawn_bark(shape, rng) if bark is None else bark

    centre = (np.array(shape[::-1]) - 1) / 2
    placing = cv2.getRotationMatrix2D(centre.tolist(), rng.normal(0, 20), 1)
    placing[:, 2] += (column, row) - centre
    cover = cv2.warpAffine(np.ones(shape, np.float32), placing, (width, height))
    bark = cv2.warpAffine(bark, placing, (width, height), borderMode=cv2.BORDER_REPLICATE)
    colour = rgb[cover > 0].mean(axis=0) * rng.uniform(0.65, 1.1) * rng.uniform(0.9, 1.1, 3)
    picture = rgb + cover[..., None] * (bark * colour - rgb)
    return picture.clip(0, 255).astype(np.uint8), np.where(cover > 0.5, np.uint8(log_id), labels)
