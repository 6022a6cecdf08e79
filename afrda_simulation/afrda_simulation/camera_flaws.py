"""What a real colour camera gets wrong: it smears on turns, and its exposure drifts."""

import math

import cv2
import numpy as np
from numpy.random import Generator

SHUTTER = 1 / 50  # seconds, as in a forest's shade
STOPS = 0.8  # that the exposure drifts at most, either way
PERIODS = ((5.0, 15.0), (9.0, 30.0))  # seconds: the least and the greatest of two swings
GAMMA = 2.2


class CameraFlaws:
    def __init__(self, focal_length: float, rng: Generator) -> None:
        self._focal_length = focal_length
        self._periods, self._phases = rng.uniform(*PERIODS), rng.random(2)

    def spoil(self, rgb: np.ndarray, turn_rate: float, time: float) -> np.ndarray:
        smear = self._focal_length * abs(turn_rate) * SHUTTER
        if smear > 1:
            reach = math.ceil(smear / 2 - 0.5)
            covered = np.minimum(smear / 2 + 0.5 - np.abs(np.arange(-reach, reach + 1)), 1)
            rgb = cv2.filter2D(rgb, -1, covered[None] / covered.sum())
        stops = STOPS * np.sin(math.tau * (time / self._periods + self._phases)).mean()
        return cv2.convertScaleAbs(rgb, alpha=2 ** (stops / GAMMA))
