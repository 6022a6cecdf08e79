"""Judging a mission by where the robot truly went."""

import itertools
import math
from dataclasses import dataclass

from povnav_planner import Pose, Robot, State

ARRIVAL_RADIUS = 1.0  # allows for the drift of odometry, by which the robot decides to stop


def time_limit(distance: float, robot: Robot) -> float:
    return 30 + 6 * distance / robot.max_speed


@dataclass(frozen=True)
class Outcome:
    arrived: bool  # the planner said so, and it was true
    contacts: int
    metres: float
    seconds: float
    speed_made_good: float
    goal_error: float
    least_clearance: float
    ending: str
    reason: str

    @classmethod
    def judge(
        cls,
        track: list[Pose],
        goal: tuple[float, float],
        ending: str,
        reason: str,
        seconds: float,
        contacts: int,
        least_clearance: float,
        slack: float = 0.0,
    ) -> "Outcome":
        error = math.dist(track[-1][:2], goal)
        return cls(
            arrived=ending == State.ARRIVED and error <= ARRIVAL_RADIUS + slack,
            contacts=contacts,
            metres=round(sum(a.distance_to(b) for a, b in itertools.pairwise(track)), 2),
            seconds=round(seconds, 2),
            speed_made_good=round((math.dist(track[0][:2], goal) - error) / max(seconds, 1e-9), 3),
            goal_error=round(error, 2),
            least_clearance=round(least_clearance, 3),
            ending=str(ending),
            reason=reason,
        )
