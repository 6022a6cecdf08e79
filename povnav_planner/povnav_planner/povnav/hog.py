"""The Horizon Optic Goal: the point of the horizon to steer at. This is what avoids a trunk."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import directions
from povnav_planner.mapping.observation import MAX_RANGE
from povnav_planner.scales import LOOKAHEAD, NEARBY

COMFORT = 0.45  # metres beyond the safety margin, at which an obstacle stops mattering
# What a wholly open path, and a trail in place of grass, are worth in radians of deviation.
PROGRESS_WORTH, TRAIL_WORTH = 2.0, 0.5
STEADINESS = 0.3  # a turn counts as this much deviation, so that a side once chosen is kept
_TURNS = math.pi / 2 * np.linspace(-1, 1, 41) * np.abs(np.linspace(-1, 1, 41))


@dataclass(frozen=True)
class HorizonGoal:
    """On the ground, from the footprint's centre."""

    bearing: float
    distance: float

    @property
    def point(self) -> np.ndarray:
        return self.distance * directions(self.bearing)


def free_distance(bearing: float, obstacles: np.ndarray, half_width: float) -> float:
    """How far a strip of this half width runs along the bearing before it meets an obstacle."""
    cos, sin = math.cos(bearing), math.sin(bearing)
    along, across = obstacles @ (cos, sin), obstacles @ (-sin, cos)
    return float(along[(np.abs(across) < half_width) & (along > 0)].min(initial=MAX_RANGE))


def pareto_front(*losses: np.ndarray) -> np.ndarray:
    """The candidates that no other beats in one objective without losing in another."""
    table = np.array(losses)
    no_worse = (table[:, :, None] <= table[:, None]).all(axis=0)
    return np.flatnonzero(~(no_worse & ~no_worse.T).any(axis=0))


def horizon_goal(
    aim: np.ndarray,
    metres_left: float,
    obstacles: np.ndarray,
    blind: np.ndarray,
    people: np.ndarray,
    has_company: bool,
    ground_cost: Callable[[np.ndarray], np.ndarray] | None,
    robot: Robot,
    settings: Settings,
) -> HorizonGoal:
    """Trade deviation from the POG, which stands for `aim`, against progress and ground cost.

    `obstacles` are the horizon's points, and those remembered of it, in body axes.
    `blind` is unseen ground that is too near to be looked at.
    """
    if not metres_left:
        return HorizonGoal(math.atan2(aim[1], aim[0]), 0.0)
    half_width = robot.width / 2 + settings.safety_margin
    bearings = math.atan2(aim[1], aim[0]) + _TURNS
    reach = min(max(math.hypot(*aim), half_width), LOOKAHEAD)
    rays = directions(bearings)
    deviation = np.abs(_TURNS) + STEADINESS * np.abs(bearings)
    hindrance = _lost_progress(rays, obstacles, half_width, reach)
    # Blind ground is only best kept out of. To give it a wide berth would keep it unseen.
    berth = half_width - COMFORT / 3
    hindrance = np.maximum(hindrance, _lost_progress(rays, blind, berth, reach) / 2)
    if len(people):  # and so is their room
        room = half_width + settings.people_margin - COMFORT / 2
        hindrance += _lost_progress(rays, people, room, reach) / 2
    if has_company:
        hindrance += _towards_unseen_people(bearings, people, robot)
    hindrance *= min(metres_left / NEARBY, 1) ** 2  # a late swerve only circles the goal
    cost = np.zeros(len(rays))
    if ground_cost:
        cost = ground_cost(rays[:, None] * np.linspace(0, reach, 8)[1:, None]).mean(axis=1)
    front = pareto_front(deviation, hindrance, cost)
    best = front[(deviation + PROGRESS_WORTH * hindrance + TRAIL_WORTH * cost)[front].argmin()]
    return HorizonGoal(float(bearings[best]), free_distance(bearings[best], obstacles, half_width))


def _towards_unseen_people(bearings: np.ndarray, people: np.ndarray, robot: Robot) -> np.ndarray:
    """A walker who is being passed may have come up to the flank, where no camera looks."""
    forward, left = people.T
    beside = (np.abs(left) > forward / 2) & (forward > -2 * robot.length)
    sides = np.unique(np.sign(left[beside & (np.abs(left) < NEARBY)]))
    return np.maximum(np.outer(sides, bearings), 0).sum(axis=0)


def _lost_progress(
    rays: np.ndarray, obstacles: np.ndarray, half_width: float, reach: float
) -> np.ndarray:
    """The share of each path that is cut off. What it merely passes closely cuts off less."""
    if not len(obstacles):
        return np.zeros(len(rays))
    points, axes = obstacles.T.astype(np.float32), rays.astype(np.float32)
    along = np.maximum(projected := axes @ points, half_width)
    gaps = np.sqrt(np.abs((points**2).sum(axis=0) + along * (along - 2 * projected)))
    intrusion = np.clip((half_width + COMFORT - gaps) / COMFORT, 0, 4 / 3)
    return (intrusion**2 * (1 - along / (reach + half_width))).max(axis=1, initial=0)
