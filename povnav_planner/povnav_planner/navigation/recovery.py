"""Getting out of a stall, by driving straight on or back to where there is room to turn."""

import math

import numpy as np

from povnav_planner.geometry import Pose, wrap
from povnav_planner.mapping.grid import CELL

STALL_TIME, STALL_TURN = 1.5, 0.3  # so long without driving, or turning so far
BACKING_DISTANCE = 1.0  # in one place; a quarter of it with someone about, who may be behind


class Recovery:
    def __init__(self) -> None:
        self._still_since, self._yaw = math.inf, 0.0
        self._place: Pose | None = None
        self._until, self._speed = -math.inf, 0.0

    def is_stalled(self, standing: bool, pose: Pose, stamp: float) -> bool:
        """True once for each stretch of standing."""
        stalled = standing and stamp - self._still_since > STALL_TIME
        moving = not standing or abs(wrap(pose.yaw - self._yaw)) > STALL_TURN
        if stalled or moving or stamp < self._still_since:
            self._still_since, self._yaw = stamp, pose.yaw
        return stalled

    def backing_allowed(self, pose: Pose, someone_about: bool) -> float:
        if self._place is None or pose.distance_to(self._place) > 1.5 * BACKING_DISTANCE:
            self._place = pose
        backed = max(float(pose.to_body(self._place[:2])[0]), 0.0)
        return max(BACKING_DISTANCE / (4 if someone_about else 1) - backed, 0.0)

    def begin(self, metres: float, speed: float, stamp: float) -> None:
        self._until, self._speed = stamp + abs(metres) / speed, math.copysign(speed, metres)

    def speed(self, stamp: float) -> float:
        """Zero when no recovery is under way."""
        return self._speed if stamp < self._until else 0.0


def way_to_room(obstacles: np.ndarray, room: float, behind: float, ahead: float) -> float:
    """The least distance along the heading to where obstacles leave this much room, or the most."""
    shifts = CELL * np.array(sorted(range(-int(behind / CELL), int(ahead / CELL) + 1), key=abs))
    forward, left = obstacles.T
    rooms = np.hypot(forward - shifts[:, None], left).min(axis=1, initial=room)
    return float(shifts[(rooms > rooms.max() - CELL / 2).argmax()])
