"""POVNav's control law: proximity λ sets the speed, and alignment φ the turn."""

import math

from povnav_planner.geometry import Robot, Velocity, clamp

STAND_OFF = 0.3  # λ₀, metres; it leaves room to turn on the spot
TURN_GAIN = 1.8
GENTLENESS = 0.6  # the share of the acceleration limits that planned braking uses
FULL_SPEED_ALIGNMENT, SPOT_TURN_ALIGNMENT = 0.2, 0.9
WARY_ALIGNMENTS = 0.1, 0.3
NARROW_SPEED, SPEED_PER_CLEARANCE = 0.15, 2.5


def _stoppable(distance: float, acceleration: float) -> float:
    return math.sqrt(2 * GENTLENESS * acceleration * max(distance, 0.0))


def turn_rate(alignment: float, robot: Robot) -> float:
    error = abs(alignment)
    limit = min(robot.max_turn_rate, _stoppable(error, robot.max_turn_acceleration))
    return math.copysign(min(TURN_GAIN * error, limit), alignment)


def servo(
    proximity: float,
    alignment: float,
    to_goal: float,
    side_clearance: float,
    robot: Robot,
    wary: bool,
) -> Velocity:
    """A wary robot faces its way before driving: in a bend, its flank sweeps ground out of view."""
    full_speed, spot_turn = WARY_ALIGNMENTS if wary else (FULL_SPEED_ALIGNMENT, SPOT_TURN_ALIGNMENT)
    aligned = (spot_turn - abs(alignment)) / (spot_turn - full_speed)
    speed = min(
        robot.max_speed,
        _stoppable(min(proximity - STAND_OFF, to_goal), robot.max_acceleration),
        NARROW_SPEED + SPEED_PER_CLEARANCE * max(side_clearance, 0.0),
    )
    return Velocity(speed * clamp(aligned, 0.0, 1.0), turn_rate(alignment, robot))
