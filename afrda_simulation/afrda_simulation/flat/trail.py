"""A trail that winds away from the origin, where it runs along +x."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from afrda_simulation.obstacles import Kind, Obstacle, Obstacles

STEP = 0.1
BEHIND = 4.0  # metres of it lie behind the start


@dataclass(frozen=True)
class WindingTrail:
    length: float
    width: float
    swing: float = 0.0  # radians to either side of its general direction
    wavelength: float = 50.0  # along the trail
    sharpness: float = 0.1  # at 2.5, straight legs are joined by switchbacks

    @cached_property
    def centre(self) -> np.ndarray:
        """Points of its middle, as complex numbers."""
        metres = np.arange(-BEHIND, self.length + STEP / 2, STEP)
        wave = np.tanh(self.sharpness * np.cos(math.tau * metres / self.wavelength))
        points = np.cumsum(STEP * np.exp(1j * self.swing * (wave / math.tanh(self.sharpness) - 1)))
        return points - points[round(BEHIND / STEP)]

    def point_at(self, metres: float) -> tuple[float, float]:
        point = self.centre[round((BEHIND + metres) / STEP)]
        return float(point.real), float(point.imag)

    def distance(self, points: ArrayLike) -> np.ndarray:
        """From each point to its edge; negative on it."""
        return np.asarray(
            KDTree(self.centre[:, None].view(float)).query(points)[0] - self.width / 2
        )

    @cached_property
    def prisms(self) -> np.ndarray:
        """Its surface, as flat patches for the renderer."""
        joints = self.centre[::10]
        middles, pieces = (joints[1:] + joints[:-1]) / 2, np.diff(joints)
        return Obstacles(
            Obstacle(Kind.PUDDLE, at.real, at.imag, self.width / 2, abs(piece), np.angle(piece))
            for at, piece in zip(middles, pieces, strict=True)
        ).prisms
