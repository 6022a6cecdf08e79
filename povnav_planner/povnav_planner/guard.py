"""The last word on every command: the ground swept until standstill must be clear."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from povnav_planner.geometry import STOP, Robot, Velocity, clamp
from povnav_planner.motion import approach, until_standstill
from povnav_planner.settings import Settings

REACTION_TIME = 0.2  # allowed on top of the frame period, for delay that nothing reports
WATCHDOG_TIME = 0.4
EDGE_INSET = 0.04  # a cell that the footprint only grazes says nothing about what it drives on
ALONG_THE_EDGE = np.linspace(0, 1, 9)
OBSTACLE, UNSEEN, UNSEEN_BEHIND = (
    "an obstacle is within stopping distance",
    "the ground ahead is unseen",
    "the ground behind is not known to be free",
)


def hold_time(period: float) -> float:
    """How long a command may stay in force: until the next frame, or until the watchdog acts."""
    return max(period + REACTION_TIME, WATCHDOG_TIME)


@dataclass(frozen=True)
class Guard:
    """Judges commands in one moment. All points are in the axes of the robot at that moment."""

    robot: Robot
    settings: Settings
    velocity: Velocity
    period: float
    obstacles: np.ndarray
    is_free: Callable[[np.ndarray], np.ndarray] | None  # None: nothing is remembered
    turning_margin: float  # on uneven ground, more than the safety margin

    def vet(self, wanted: Velocity, last: Velocity) -> tuple[Velocity, str]:
        """The nearest safe command that follows smoothly on the last, and why it was cut."""
        reason = ""
        for option in self._options(wanted):
            command = approach(last, option, self.robot, self.period)
            objection = self.objection(command, creeping=option == self._creeping(option))
            if not objection:
                return command, reason
            reason = objection if reason != OBSTACLE else reason
        return STOP, reason

    def objection(self, command: Velocity, creeping: bool) -> str:
        poses = until_standstill(self.velocity, command, hold_time(self.period), self.robot)
        centres, turns = poses[:, :1] + 1j * poses[:, 1:2], np.exp(1j * poses[:, 2:])
        relative = (self.obstacles @ (1, 1j) - centres) / turns
        clearance = self.robot.distance(relative.real, relative.imag)
        # What is already inside the margin forbids only the moves that bring it closer.
        turning = abs(command.angular) * self.robot.turning_radius > abs(command.linear)
        margin = self.turning_margin if turning else self.settings.safety_margin
        if (clearance < np.minimum(margin, clearance[0] - 1e-3)).any():
            return OBSTACLE
        if self.is_free is None or (creeping and command.linear >= 0):
            return ""
        corners = self.robot.corners(EDGE_INSET) @ (1, 1j)
        leading = corners[[0, 3]] if command.linear >= 0 else corners[[1, 2]]
        swept = centres + turns * np.concatenate(
            [leading[0] + (leading[1] - leading[0]) * ALONG_THE_EDGE, corners]
        )
        if self.is_free(swept[..., None].view(float)).all():
            return ""
        return UNSEEN if command.linear >= 0 else UNSEEN_BEHIND

    def _creeping(self, command: Velocity) -> Velocity:
        speed = self.settings.creep_speed
        turn = speed / self.robot.turning_radius
        angular = clamp(command.angular, -turn, turn)
        return Velocity(clamp(command.linear, -speed, speed), angular)

    def _options(self, wanted: Velocity) -> list[Velocity]:
        creep = self._creeping(wanted)
        options = [
            wanted,
            Velocity(min(wanted.linear, max(self.velocity.linear, creep.linear)), wanted.angular),
            Velocity(creep.linear, wanted.angular),
            creep,
            Velocity(creep.linear, creep.angular / 3),
            Velocity(creep.linear, 0.0),
            Velocity(0.0, creep.angular),
            STOP,
        ]
        return list(dict.fromkeys(options))
