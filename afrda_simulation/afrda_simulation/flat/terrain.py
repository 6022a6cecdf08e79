"""Ground whose height varies in one direction only, in straight pieces."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from povnav_planner import Pose, Tilt

EDGE = 5000.0
SUPPORT = 0.26  # half the distance between the wheels


@dataclass(frozen=True)
class Terrain:
    seams: tuple[float, ...] = (-EDGE, EDGE)  # metres along the bearing
    heights: tuple[float, ...] = (0.0, 0.0)
    bearing: float = 0.0

    @classmethod
    def ridge(cls, middle: float, half_length: float, slope: float) -> "Terrain":
        """A negative slope makes it a V-shaped gully."""
        seams = (-EDGE, middle - half_length, middle, middle + half_length, EDGE)
        return cls(seams, (0, 0, half_length * math.tan(slope), 0, 0))

    @classmethod
    def bank(cls, foot: float, length: float, slope: float) -> "Terrain":
        top = length * math.tan(slope)
        return cls((-EDGE, foot, foot + length, EDGE), (0, 0, top, top))

    def along(self, points: ArrayLike) -> np.ndarray:
        return np.asarray(points)[..., :2] @ (math.cos(self.bearing), math.sin(self.bearing))

    def height(self, along: ArrayLike) -> np.ndarray:
        return np.asarray(np.interp(np.asarray(along), self.seams, self.heights))

    def tilt(self, pose: Pose) -> Tilt:
        behind, ahead = self.height(self.along(pose) + np.array([-SUPPORT, SUPPORT]))
        rise, heading = (ahead - behind) / (2 * SUPPORT), pose.yaw - self.bearing
        pitch = -math.atan(rise * math.cos(heading))
        return Tilt(-math.atan(rise * math.sin(heading) * math.cos(pitch)), pitch)
