"""Getting out of a stall: back away, then look again at what was in the way."""

import math

import numpy as np

from povnav_planner.config import Robot
from povnav_planner.geometry import Pose, Velocity
from povnav_planner.povnav.servo import turn_rate

STALL_TIME = 1.5
BACKING_TIME = 3.0  # and as long again for the look


class Recovery:
    def __init__(self) -> None:
        self._stood, self._began = 0.0, -math.inf
        self._culprit = np.zeros(2)

    def watch(self, standing: bool, seconds: float, stamp: float) -> bool:
        """Whether a recovery is due."""
        self._stood = self._stood + seconds if standing else 0.0
        return self._stood > STALL_TIME and stamp - self._began > 2 * BACKING_TIME + STALL_TIME

    def begin(self, culprit: np.ndarray, stamp: float) -> None:
        self._culprit, self._began = culprit, stamp

    def wish(self, pose: Pose, stamp: float, robot: Robot, backing_speed: float) -> Velocity | None:
        """None when no recovery is under way."""
        if stamp - self._began < BACKING_TIME and backing_speed:
            return Velocity(-backing_speed, 0.0)
        if stamp - self._began < 2 * BACKING_TIME:
            forward, left = pose.to_body(self._culprit)
            if abs(left) > forward / 4:
                return Velocity(0.0, turn_rate(math.atan2(left, forward), robot))
            self._began = -math.inf
        return None
