"""What the planner decided, and why."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np


class State(StrEnum):
    IDLE = "idle"
    DRIVING = "driving"
    CREEPING = "creeping"
    TURNING = "turning"
    REVERSING = "reversing"
    BLOCKED = "blocked"  # standing, but still trying
    WAITING = "waiting"  # for an input that is missing or cannot be trusted
    ARRIVED = "arrived"
    UNREACHABLE = "unreachable"
    STUCK = "stuck"
    CANCELLED = "cancelled"

    @property
    def is_final(self) -> bool:
        """Only a new goal moves the robot again."""
        return self in (State.ARRIVED, State.UNREACHABLE, State.STUCK, State.CANCELLED)


def _no_points() -> np.ndarray:
    return np.empty((0, 2))


@dataclass(frozen=True)
class Plan:
    """Pixels are (column, row) in the navigability image that was planned on."""

    state: State
    reason: str
    linear: float = 0.0
    angular: float = 0.0
    pog: tuple[float, float] | None = None  # pixel on the border, towards the goal
    hog: tuple[float, float] | None = None  # pixel of the sub-goal; None if nothing is reachable
    proximity: float = 0.0  # λ: metres from the bumper to the horizon, straight ahead
    alignment: float = 0.0  # φ: radians from the heading to the path, left positive
    horizon: np.ndarray = field(default_factory=_no_points)  # pixels
    path: np.ndarray = field(default_factory=_no_points)  # pixels of the robot-wide outline
    route: np.ndarray = field(default_factory=_no_points)  # metres, odometry frame
    metres_left: float = 0.0  # along the route, through every waypoint
    missed_waypoints: tuple[int, ...] = ()  # those that were not passed within their tolerance
