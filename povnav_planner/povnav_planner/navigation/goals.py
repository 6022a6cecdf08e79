"""What the robot can be asked to do, and how that went."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

EARTH = "WGS 84"  # in place of a frame, for points that are (latitude, longitude)
MAX_WAYPOINTS = 100_000


@dataclass(frozen=True)
class Route:
    points: Sequence[tuple[float, float]]
    frame: str
    first: int = 0  # the index to begin at
    loops: int = 0  # further rounds, each from index 0


@dataclass(frozen=True)
class Trail:
    metres: float


@dataclass(frozen=True)
class Home:
    """Back along the track that was driven."""


@dataclass(frozen=True)
class Resume:
    """On with the goal that was stopped."""


Goal = Route | Trail | Home | Resume


class Code(IntEnum):
    """The numbers are those of Nav2's FollowPath and ComputePathToPose."""

    NONE = 0  # arrived
    STOPPED = 100  # by a person, a request or a fault
    TF_ERROR = 102  # or GPS
    REFUSED = 103
    NO_PROGRESS = 105
    FENCE = 204
    NO_ROUTE = 208


@dataclass(frozen=True)
class Progress:
    goal_id: int
    code: Code | None  # None while the goal is being driven to
    reason: str
    waypoint: int  # the index of the one being made for
    waypoints: int
    metres_left: float
    missed: tuple[int, ...]
    can_resume: bool
