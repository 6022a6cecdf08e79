"""A GPS receiver under trees."""

import math

import numpy as np
from numpy.random import Generator

from povnav_planner import Pose
from povnav_planner.geometry import directions
from povnav_planner.navigation.earth import Plane

ERROR = 3.0  # metres RMS, which wander
CLAIMED_ERROR = 1.5  # receivers flatter themselves
SCATTER = 0.5  # metres on each axis, new in each fix
DROPOUT = 30.0  # seconds


class Receiver:
    """It is asked once a second. The world lies anywhere on the earth, turned any way."""

    def __init__(self, rng: Generator) -> None:
        self._rng = rng
        self._plane = Plane(*rng.uniform((-65, -180), (65, 180)).tolist())
        self._world = Pose(0.0, 0.0, rng.uniform(0, math.tau))
        self._kept = math.exp(-1 / rng.uniform(30, 120))  # of the error, from second to second
        self._error = rng.normal(0, ERROR / math.sqrt(2), 2)
        self._dropout_at = rng.uniform(20, 200)
        self._jump, self._jump_ends = np.zeros(2), 0.0

    def place(self, point: tuple[float, float] | np.ndarray) -> Plane:
        return self._plane.to_place(*self._world.to_world(point))

    def fix(self, pose: Pose, time: float) -> Plane | None:
        rng, fresh = self._rng, math.sqrt((1 - self._kept**2) / 2)
        self._error = self._kept * self._error + rng.normal(0, ERROR * fresh, 2)
        if rng.random() < 1 / 100:  # a reflection is taken for a satellite
            self._jump = rng.uniform(5, 20) * directions(rng.uniform(0, math.tau))
            self._jump_ends = time + rng.uniform(1, 10)
        if time > self._dropout_at + DROPOUT:
            self._dropout_at = time + rng.uniform(60, 200)
        error = self._error + rng.normal(0, SCATTER, 2) + self._jump * (time < self._jump_ends)
        return None if time > self._dropout_at else self.place(pose[:2] + error)
