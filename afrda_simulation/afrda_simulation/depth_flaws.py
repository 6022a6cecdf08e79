"""What a real depth camera gets wrong."""

import math
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

NOISE = 0.005  # metres of standard deviation at 1 m; it grows with the square of the range
NEAREST, FARTHEST = 0.2, 10.0
EDGE = 0.15  # metres between neighbouring pixels
GLARE_PERIOD, GLARE_TIME = 10.0, 2.0


def spoil(depth: np.ndarray, rng: Generator, time: float = 0.0) -> np.ndarray:
    """Add noise, flying pixels, holes and the sun to exact float32 metres. Unknown is 0.

    One frame in thirty is empty. For two seconds in ten, glare takes a third of the image.
    """
    height, width = depth.shape
    if rng.random() < 1 / 30:
        return np.zeros_like(depth)
    top, left = rng.integers(0, (height, width))
    noise, shares = (one[top : top + height, left : left + width] for one in _dice(height, width))
    depth = cv2.threshold(np.fmin(depth, 2 * FARTHEST), FARTHEST, 0, cv2.THRESH_TOZERO_INV)[1]
    behind = cv2.dilate(depth, np.ones((2, 2), np.uint8)) - depth
    flown = cv2.threshold(behind, EDGE, 0, cv2.THRESH_TOZERO)[1] * shares
    spoilt = depth + flown + depth * depth * noise
    spoilt *= (depth > NEAREST) & (shares > 0.02)
    for column, row, radius in rng.integers(0, (width, height, width // 16), (6, 3)).tolist():
        cv2.circle(spoilt, (column, row), radius, 0, -1)
    spell, phase = divmod(time, GLARE_PERIOD)
    if phase > GLARE_PERIOD - GLARE_TIME:
        sun = round(width * (1 + math.sin(2.4 * spell)) / 2), 0
        cv2.circle(spoilt, sun, round(0.4 * width), 0, -1)
    return np.asarray(spoilt)


@lru_cache(maxsize=2)
def _dice(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Fields to cut each frame's randomness from. Half the noise is in blotches, as in stereo."""
    rng, shape = np.random.default_rng(0), (2 * height, 2 * width)
    blotches = cv2.GaussianBlur(rng.standard_normal(shape, np.float32), (0, 0), width / 100)
    noise = rng.standard_normal(shape, np.float32) + blotches / blotches.std()
    return np.float32(NOISE / math.sqrt(2)) * noise, rng.random(shape, np.float32)
