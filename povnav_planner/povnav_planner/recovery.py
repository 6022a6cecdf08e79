"""Getting out of a stall: back away, then look again at what was in the way."""

import math

import numpy as np

from povnav_planner import servo
from povnav_planner.geometry import Pose, Robot, Velocity

STALL_TIME = 1.5
BACKING_TIME, LOOKING_TIME = 3.0, 4.0
LOOKED = 0.15  # radians


class Recovery:
    def __init__(self, robot: Robot, creep_speed: float, stamp: float) -> None:
        self._robot, self._speed = robot, min(creep_speed, robot.max_speed)
        self._moved_at, self._began = stamp, -math.inf
        self._culprit = np.zeros(2)

    def is_stalled(self, standing: bool, stamp: float) -> bool:
        if not standing:
            self._moved_at = stamp
        return (
            stamp - self._moved_at > STALL_TIME
            and stamp - self._began > BACKING_TIME + LOOKING_TIME
        )

    def begin(self, culprit: np.ndarray, stamp: float) -> None:
        self._culprit, self._began = culprit, stamp

    def wish(self, pose: Pose, stamp: float, may_reverse: bool) -> Velocity | None:
        """None when no recovery is under way."""
        if stamp - self._began < BACKING_TIME and may_reverse:
            return Velocity(-self._speed, 0.0)
        if stamp - self._began < BACKING_TIME + LOOKING_TIME:
            forward, left = pose.to_body(self._culprit)
            if abs(bearing := math.atan2(left, forward)) > LOOKED:
                return Velocity(0.0, servo.turn_rate(bearing, self._robot))
            self._began = -math.inf
        return None
