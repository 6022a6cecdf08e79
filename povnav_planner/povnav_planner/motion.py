"""How the robot answers commands: late, and within its acceleration limits."""

from collections import deque
from typing import NamedTuple

import numpy as np

from povnav_planner.config import Robot
from povnav_planner.geometry import STOP, Pose, Velocity, clamp

TICK = 0.05
COMMAND_LIFETIME = 0.5  # the Husky's controller stops when a command is this old


def approach(current: Velocity, wanted: Velocity, robot: Robot, seconds: float) -> Velocity:
    linear, angular = robot.max_acceleration * seconds, robot.max_turn_acceleration * seconds
    return Velocity(
        clamp(wanted.linear, current.linear - linear, current.linear + linear),
        clamp(wanted.angular, current.angular - angular, current.angular + angular),
    )


def move(
    pose: Pose, velocity: Velocity, command: Velocity, robot: Robot, seconds: float
) -> tuple[Pose, Velocity]:
    after = approach(velocity, command, robot, seconds)
    mean = Velocity((velocity.linear + after.linear) / 2, (velocity.angular + after.angular) / 2)
    return pose.advanced(mean, seconds), after


def until_standstill(
    velocity: Velocity, command: Velocity, hold: float, robot: Robot
) -> np.ndarray:
    """The poses, relative to the first, of obeying a command for a while and then braking."""
    poses = [Pose(0.0, 0.0, 0.0)]
    for _ in range(4):
        pose, velocity = move(poses[-1], velocity, command, robot, hold / 4)
        poses.append(pose)
    braking = max(
        abs(velocity.linear) / robot.max_acceleration,
        abs(velocity.angular) / robot.max_turn_acceleration,
    )
    for _ in range(8):
        pose, velocity = move(poses[-1], velocity, STOP, robot, braking / 8)
        poses.append(pose)
    return np.array(poses)


class Forecast(NamedTuple):
    """The robot as it will be when the next command reaches its wheels."""

    pose: Pose
    velocity: Velocity
    last_command: Velocity


class CommandHistory:
    """Predicts the robot's state from the commands that are still on their way to the wheels."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._commands: deque[tuple[float, Velocity]] = deque(maxlen=200)
        self._time: float | None = None
        self._velocity = STOP

    @property
    def last(self) -> Velocity:
        return self._commands[-1][1] if self._commands else STOP

    def record(self, effective_at: float, command: Velocity) -> None:
        self._commands.append((effective_at, command))

    def predict(self, pose: Pose, stamp: float, latency: float) -> tuple[Pose, Velocity]:
        """The pose and velocity `latency` after an exposure. Stamps must not decrease."""
        if self._time is not None:
            since = max(self._time, stamp - 5.0)
            _, self._velocity = self._replay(pose, self._velocity, since, stamp)
        self._time = stamp
        return self._replay(pose, self._velocity, stamp, stamp + latency)

    def _replay(
        self, pose: Pose, velocity: Velocity, start: float, end: float
    ) -> tuple[Pose, Velocity]:
        ticks = max(1, round((end - start) / TICK))
        tick = (end - start) / ticks
        for index in range(ticks):
            command = self._command_at(start + (index + 0.5) * tick)
            pose, velocity = move(pose, velocity, command, self._robot, tick)
        return pose, velocity

    def _command_at(self, time: float) -> Velocity:
        for effective_at, command in reversed(self._commands):
            if effective_at <= time:
                return command if time - effective_at < COMMAND_LIFETIME else STOP
        return STOP
