"""Gently rolling ground: parallel swells, made of flat strips that physics can treat as boxes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

STRIP = 1.5  # metres across; the robot starts in the middle of a level one
STRIPS_EACH_WAY = 300
SLOPES = (math.radians(1.0), math.radians(2.5))  # of each of two waves, at its steepest
WAVELENGTHS = (14.0, 30.0)
GULLY_SLOPE = math.radians(12)  # the planner's default limit of tilt is 15°
GULLY_DEPTHS = np.array([0, 1, 2, 2, 1, 0]) * STRIP * math.tan(GULLY_SLOPE)  # at its seams
GULLY_WIDTH = STRIP * (len(GULLY_DEPTHS) - 1)


@dataclass(frozen=True)
class Relief:
    bearing: float = 0.0  # in which the ground rises and falls
    waves: tuple[tuple[float, float], ...] = ()  # amplitude and wavelength
    gully_from: float = math.inf  # it begins at the first seam past here

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Relief":
        lengths = rng.uniform(*WAVELENGTHS, 2)
        amplitudes = rng.choice([-1, 1], 2) * rng.uniform(*SLOPES, 2) * lengths / math.tau
        waves = zip(amplitudes.tolist(), lengths.tolist(), strict=True)
        return cls(rng.uniform(-math.pi / 2, math.pi / 2), tuple(waves))

    @classmethod
    def gully(cls, rng: np.random.Generator, middle: float) -> "Relief":
        """Level ground, but for a gully across the x axis."""
        bearing = rng.uniform(-0.4, 0.4)
        return cls(bearing, gully_from=middle * math.cos(bearing) - (GULLY_WIDTH + STRIP) / 2)

    @cached_property
    def profile(self) -> tuple[np.ndarray, np.ndarray]:
        """Where the strips meet along the bearing, and how high."""
        seams = STRIP * (np.arange(-STRIPS_EACH_WAY, STRIPS_EACH_WAY) + 0.5)
        heights = np.zeros_like(seams)
        for amplitude, wavelength in self.waves:
            heights += amplitude * np.cos(math.tau * seams / wavelength)
        if (brink := seams.searchsorted(self.gully_from)) < len(seams):
            heights[brink : brink + len(GULLY_DEPTHS)] -= GULLY_DEPTHS
        return seams, heights - heights[STRIPS_EACH_WAY]

    def along(self, points: ArrayLike) -> np.ndarray:
        return np.asarray(points)[..., :2] @ (math.cos(self.bearing), math.sin(self.bearing))

    def across(self, points: ArrayLike) -> np.ndarray:
        return np.asarray(points)[..., :2] @ (-math.sin(self.bearing), math.cos(self.bearing))

    def height(self, points: ArrayLike) -> np.ndarray:
        return np.asarray(np.interp(self.along(points), *self.profile))

    def profile_under(self, points: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The part of the profile that reaches just past these points."""
        (seams, heights), along = self.profile, self.along(points)
        kept = (seams > along.min() - STRIP) & (seams < along.max() + STRIP)
        return seams[kept], heights[kept]
