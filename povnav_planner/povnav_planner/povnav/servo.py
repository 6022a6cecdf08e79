"""POVNav's control law: proximity λ sets the speed, and alignment φ the turn."""

import math

import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import Velocity, clamp
from povnav_planner.mapping.evidence import turning_room
from povnav_planner.povnav.hog import free_distance
from povnav_planner.povnav.horizon import Horizon
from povnav_planner.scales import SAME_THING

TURN_GAIN = 1.8
GENTLENESS = 0.6  # the share of the acceleration limits that planned braking uses
SPOT_TURN_ALIGNMENT = 0.9
SPEED_PER_CLEARANCE = 2.5


def stand_off(robot: Robot, settings: Settings) -> float:
    """λ₀, from the bumper. It leaves room to turn on the spot."""
    return turning_room(robot, settings) - robot.length / 2


def stoppable(distance: float, acceleration: float) -> float:
    return math.sqrt(2 * GENTLENESS * acceleration * max(distance, 0.0))


def turn_rate(alignment: float, robot: Robot) -> float:
    error = abs(alignment)
    limit = min(robot.max_turn_rate, stoppable(error, robot.max_turn_acceleration))
    return math.copysign(min(TURN_GAIN * error, limit), alignment)


def proximity(horizon: Horizon, obstacles: np.ndarray, robot: Robot) -> float:
    """λ: the free distance ahead of the bumper."""
    if (np.abs(horizon.ends[horizon.too_close, 1]) < robot.width / 2).any():
        return 0.0
    return max(free_distance(0.0, obstacles, robot.width / 2) - robot.length / 2, 0.0)


def speed_limit(
    metres_left: float,
    obstacles: np.ndarray,
    people: np.ndarray,
    period: float,
    robot: Robot,
    settings: Settings,
) -> float:
    """Slower at the goal, through a narrow place, near people, and on few frames a second."""
    forward, left = obstacles.T
    beside = np.abs(left[(forward > 0) & (forward < robot.length)]).min(initial=math.inf)
    not_passed = people[people[:, 0] > -robot.length / 2]
    to_people = robot.distance(*not_passed.T).min(initial=math.inf)
    return min(
        stoppable(metres_left, robot.max_acceleration),
        settings.creep_speed + SPEED_PER_CLEARANCE * max(float(beside) - robot.width / 2, 0.0),
        2 * settings.creep_speed + max(float(to_people) - settings.people_margin, 0.0),
        SAME_THING / 2 / period,
    )


def speed_for_a_look(
    bearing: float, to_look_at: np.ndarray, blind_reach: float, robot: Robot, settings: Settings
) -> float:
    """Slow enough to turn the camera onto what lies that way, before it is too near to show."""
    half_width = robot.width / 2 + settings.safety_margin
    room = free_distance(bearing, to_look_at, half_width) - blind_reach
    return max(stoppable(room, robot.max_acceleration), settings.creep_speed / 2)


def servo(room: float, alignment: float, limit: float, robot: Robot, wary: bool) -> Velocity:
    """`room` is λ - λ₀.

    A wary robot faces its way before driving: in a bend, its flank sweeps ground out of view.
    """
    spot_turn = SPOT_TURN_ALIGNMENT / (2 if wary else 1)
    aligned = clamp(1.5 * (1 - abs(alignment) / spot_turn), 0.0, 1.0)
    speed = min(limit, robot.max_speed, stoppable(room, robot.max_acceleration))
    return Velocity(speed * (aligned > 0 if wary else aligned), turn_rate(alignment, robot))
