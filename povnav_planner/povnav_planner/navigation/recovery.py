"""Getting out of a stall, by backing just far enough to have room to turn."""

import math

import numpy as np

from povnav_planner.geometry import Pose, wrap
from povnav_planner.mapping.grid import CELL

STALL_TIME, STALL_TURN = 1.5, 0.3  # so long without driving, or turning so far
BACKING_DISTANCE = 1.0  # in one place; a quarter of it with someone about, who may be behind


class Recovery:
    def __init__(self) -> None:
        self._still_since, self._yaw = math.inf, 0.0
        self._place = Pose(math.inf, math.inf, 0.0)
        self._backing_until = -math.inf

    def is_stalled(self, standing: bool, pose: Pose, stamp: float) -> bool:
        """True once for each stretch of standing."""
        stalled = standing and stamp - self._still_since > STALL_TIME
        moving = not standing or abs(wrap(pose.yaw - self._yaw)) > STALL_TURN
        if stalled or moving or stamp < self._still_since:
            self._still_since, self._yaw = stamp, pose.yaw
        return stalled

    def back_away(
        self, obstacles: np.ndarray, room: float, pose: Pose, stamp: float, speed: float, wary: bool
    ) -> None:
        """To where `obstacles`, in body axes, leave this much room, or else the most."""
        if pose.distance_to(self._place) > 1.5 * BACKING_DISTANCE:
            self._place = pose
        backed = max(pose.to_body(self._place[:2])[0], 0)
        allowed = BACKING_DISTANCE / (4 if wary else 1) - backed
        distances = np.arange(0, max(allowed, 0) + CELL / 2, CELL)
        forward, left = obstacles.T
        rooms = np.hypot(forward + distances[:, None], left).min(axis=1, initial=room)
        self._backing_until = stamp + distances[(rooms > rooms.max() - CELL / 2).argmax()] / speed

    def is_backing(self, stamp: float) -> bool:
        return stamp < self._backing_until
