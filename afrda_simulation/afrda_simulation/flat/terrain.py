"""Ground whose height varies along x only, in straight pieces."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from povnav_planner import Pose, Tilt

EDGE = 5000.0
SUPPORT = 0.26  # half the distance between the wheels


@dataclass(frozen=True)
class Terrain:
    xs: tuple[float, ...] = (-EDGE, EDGE)
    zs: tuple[float, ...] = (0.0, 0.0)

    @classmethod
    def ridge(cls, crest_x: float, half_length: float, slope: float) -> "Terrain":
        xs = (-EDGE, crest_x - half_length, crest_x, crest_x + half_length, EDGE)
        return cls(xs, (0, 0, half_length * math.tan(slope), 0, 0))

    def height(self, x: ArrayLike) -> np.ndarray:
        return np.asarray(np.interp(np.asarray(x), self.xs, self.zs))

    def tilt(self, pose: Pose) -> Tilt:
        behind, ahead = self.height([pose.x - SUPPORT, pose.x + SUPPORT])
        rise = (ahead - behind) / (2 * SUPPORT)
        return Tilt(-math.atan(rise * math.sin(pose.yaw)), -math.atan(rise * math.cos(pose.yaw)))
