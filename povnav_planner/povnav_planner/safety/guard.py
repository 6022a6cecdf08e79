"""A veto on every command: the ground swept until standstill must be clear."""

from collections.abc import Callable

import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import Velocity
from povnav_planner.mapping.grid import CELL
from povnav_planner.motion import until_standstill

REACTION_TIME = 0.2  # allowed on top of the frame period, for delay that nothing reports
OBSTACLE, UNSEEN, UNSEEN_BEHIND = (
    "an obstacle is within stopping distance",
    "the ground ahead is unseen",
    "the ground behind is not known to be free",
)
_ALONG_THE_EDGE = np.linspace(0, 1, 9)


def stopping_reach(speed: float, period: float, robot: Robot, settings: Settings) -> float:
    """From the footprint's centre to the farthest obstacle that can matter."""
    travel = speed * _hold_time(period) + speed**2 / (2 * robot.max_acceleration)
    return travel + robot.turning_radius + settings.safety_margin


def _hold_time(period: float) -> float:
    """How long a command may stay in force: until the next frame, or until the watchdog acts."""
    return max(period, REACTION_TIME) + REACTION_TIME


class Guard:
    """Judges commands in one moment. All points are in the axes of the robot at that moment."""

    def __init__(
        self,
        robot: Robot,
        settings: Settings,
        velocity: Velocity,
        period: float,
        obstacles: np.ndarray,
        is_free: Callable[[np.ndarray], np.ndarray] | None,  # None: nothing is remembered
    ) -> None:
        self._robot, self._settings, self._is_free = robot, settings, is_free
        self._velocity, self._period = velocity, period
        self._obstacles = obstacles @ (1, 1j)

    def objection(self, command: Velocity, creeping: bool) -> str:
        """Why the command is vetoed, or nothing. Only a creep may enter unseen ground."""
        robot = self._robot
        poses = until_standstill(self._velocity, command, _hold_time(self._period), robot)
        centres, turns = poses[:, :1] + 1j * poses[:, 1:2], np.exp(1j * poses[:, 2:])
        margin = self._settings.safety_margin
        reach = np.abs(centres).max() + robot.turning_radius + margin
        if len(near := self._obstacles[np.abs(self._obstacles) < reach]):
            relative = (near - centres) * turns.conj()
            clearance = robot.distance(relative.real, relative.imag)
            # What is already inside the margin forbids only the moves that bring it closer.
            if (clearance < np.minimum(margin, clearance[0] - 1e-3)).any():
                return OBSTACLE
        if self._is_free is None or (creeping and command.linear >= 0):
            return ""
        # A cell that the footprint only grazes says nothing about what it drives on.
        corners = robot.corners(CELL) @ (1, 1j)
        leading = corners[[0, 3]] if command.linear >= 0 else corners[[1, 2]]
        edge = leading[0] + (leading[1] - leading[0]) * _ALONG_THE_EDGE
        swept = centres + turns * np.concatenate([edge, corners])
        if self._is_free(swept[..., None].view(float)).all():
            return ""
        return UNSEEN if command.linear >= 0 else UNSEEN_BEHIND
