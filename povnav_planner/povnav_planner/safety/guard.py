"""A veto on every command: the ground swept until standstill must be clear."""

import math
from collections.abc import Iterator

import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import STOP, Velocity, as_complex, clamp
from povnav_planner.mapping.evidence import EvidenceMap, margin_after, turning_room
from povnav_planner.mapping.grid import CELL
from povnav_planner.motion import Forecast, approach, until_standstill

REACTION_TIME = 0.2  # allowed on top of the frame period, for delay that nothing reports
# In a tighter bend, the flank reaches what stands just out of view.
WARY_CURVATURE = 0.3
# Skidding wheels also slip downhill, which turning back does not undo. In robot lengths.
DOWNHILL_SLIP, MOST_SLIP = 0.07, 0.2  # for each radian, and in all
OBSTACLE, UNSEEN, UNSEEN_BEHIND = (
    "an obstacle is within stopping distance",
    "the ground ahead is unseen",
    "the ground behind is not known to be free",
)
UNSEEN_BESIDE = "the ground beside is unseen, so it drives on before turning"
_ALONG_THE_EDGE, _THROUGH_A_TURN = np.linspace(0, 1, 9), np.linspace(0, 1, 16)[:, None]
_NOWHERE = np.empty((0, 2))


def stopping_reach(speed: float, period: float, robot: Robot, settings: Settings) -> float:
    """From the footprint's centre to the farthest obstacle that can matter."""
    travel = speed * _hold_time(period) + speed**2 / (2 * robot.max_acceleration)
    return travel + turning_room(robot, settings, math.pi)


def _hold_time(period: float) -> float:
    """How long a command may stay in force: until the next frame, or until the watchdog acts."""
    return max(period, REACTION_TIME) + REACTION_TIME


def _nearly_straight(command: Velocity) -> Velocity:
    """A turn on the spot, or in reverse, stays as it is."""
    most = WARY_CURVATURE * command.linear if command.linear > 0 else math.inf
    return Velocity(command.linear, clamp(command.angular, -most, most))


class Guard:
    """Judges commands in one moment. All points are in the axes of the robot at that moment."""

    def __init__(
        self,
        robot: Robot,
        settings: Settings,
        ahead: Forecast,
        period: float,
        obstacles: np.ndarray,
        ground: EvidenceMap | None,
        skid: float,
        unseen: np.ndarray = _NOWHERE,
    ) -> None:
        """`skid` is the share of the worst slide in a turn that the margin allows for.

        `unseen` is the outline of ground that no view has shown, and that is to be kept off.
        """
        self._robot, self._settings, self._ground = robot, settings, ground
        self._ahead, self._period, self._unseen = ahead, period, as_complex(unseen)[:, 0]
        self._obstacles, self._skid = as_complex(obstacles)[:, 0], skid
        self._room = turning_room(robot, settings, math.pi)
        self._turned = to_and_fro = np.zeros(len(obstacles))  # since each was last seen
        if ground:
            marks = ahead.pose.to_world(obstacles)
            self._turned, to_and_fro = ground.turns_since_seen(marks, ahead.pose.yaw)
        self._drift = robot.length * np.minimum(DOWNHILL_SLIP * to_and_fro, MOST_SLIP)

    def first_allowed(
        self, wanted: Velocity, may_advance: bool, wary: bool
    ) -> tuple[Velocity, str]:
        """The boldest command that follows smoothly on the last, and why a bolder was vetoed."""
        last, reason = self._ahead.last_command, ""
        if not may_advance:
            last, wanted = (one._replace(linear=min(one.linear, 0.0)) for one in (last, wanted))
        for option in dict.fromkeys(self._ever_gentler(wanted)):
            command = approach(last, option, self._robot, self._period)
            if (wary or self._is_probe(option)) and command.linear > 0:
                command = self._unbent(last, command, option.linear > last.linear)
            if not (objection := self._objection(command)):
                return command, reason
            reason = objection if reason != OBSTACLE else reason
        return STOP, reason

    def _unbent(self, last: Velocity, command: Velocity, speeds_up: bool) -> Velocity:
        """A turn on the spot must end before the robot sets off, or the two would make a bend."""
        straight = _nearly_straight(command)
        unbent = approach(last, straight, self._robot, self._period)
        return unbent._replace(linear=last.linear) if speeds_up and unbent != straight else unbent

    def _creep(self, command: Velocity) -> Velocity:
        speed = self._settings.creep_speed
        turn = speed / self._robot.turning_radius
        return Velocity(clamp(command.linear, -speed, speed), clamp(command.angular, -turn, turn))

    def _is_probe(self, command: Velocity) -> bool:
        """Whether it sweeps little but what the camera is facing."""
        return command == _nearly_straight(self._creep(command))

    def _ever_gentler(self, wanted: Velocity) -> Iterator[Velocity]:
        creep, speed = self._creep(wanted), self._ahead.velocity.linear
        yield wanted
        yield Velocity(min(wanted.linear, max(speed, creep.linear)), wanted.angular)
        yield Velocity(creep.linear, wanted.angular)
        yield creep
        if creep.angular != wanted.angular:  # a probe would take too wide a bend
            yield Velocity(0.0, creep.angular)
        yield _nearly_straight(creep)
        yield Velocity(creep.linear, 0.0)
        yield Velocity(0.0, creep.angular)
        yield STOP

    def has_room_to_turn(self, angle: float) -> bool:
        return self._keeps_clear(np.zeros(1), angle * _THROUGH_A_TURN)

    def turns_blindly(self, angle: float) -> bool:
        """Whether a turn on the spot would sweep ground that no view has shown."""
        return not self._keeps_off_unseen(np.zeros(1), angle * _THROUGH_A_TURN)

    def _keeps_clear(self, centres: np.ndarray, yaws: np.ndarray) -> bool:
        if not (near := np.abs(self._obstacles) < np.abs(centres).max() + self._room).any():
            return True
        margins = margin_after(self._turned[near] + yaws, self._robot, self._settings, self._skid)
        margins = np.hypot(margins, self._drift[near])
        return self._keeps_from(self._obstacles[near], margins, centres, yaws)

    def _keeps_off_unseen(self, centres: np.ndarray, yaws: np.ndarray) -> bool:
        """A thin trunk can stand in another's shadow, and a thicket just outside the view."""
        margin = self._settings.safety_margin - CELL
        return not len(self._unseen) or self._keeps_from(self._unseen, margin, centres, yaws)

    def _keeps_from(
        self, points: np.ndarray, margins: np.ndarray | float, centres: np.ndarray, yaws: np.ndarray
    ) -> bool:
        """What is already inside the margin forbids only the moves that bring it closer."""
        relative = (points - centres) * np.exp(-1j * yaws)
        spare = self._robot.distance(relative.real, relative.imag) - margins
        return bool((spare >= np.minimum(0, spare[0] - 1e-3)).all())

    def _objection(self, command: Velocity) -> str:
        """Why the command is vetoed, or nothing. Only a probe may enter ground not lately seen."""
        robot = self._robot
        poses = until_standstill(self._ahead.velocity, command, _hold_time(self._period), robot)
        centres, yaws = poses[:, :1] + 1j * poses[:, 1:2], poses[:, 2:]
        if not self._keeps_clear(centres, yaws):
            return OBSTACLE
        if command.linear >= 0 and not self._keeps_off_unseen(centres, yaws):
            return UNSEEN
        if self._ground is None or (command.linear >= 0 and self._is_probe(command)):
            return ""
        # A cell that the footprint only grazes says nothing about what it drives on.
        corners = robot.corners(CELL) @ (1, 1j)
        leading = corners[[0, 3]] if command.linear >= 0 else corners[[1, 2]]
        edge = leading[0] + (leading[1] - leading[0]) * _ALONG_THE_EDGE
        swept = centres + np.exp(1j * yaws) * np.concatenate([edge, corners])
        if self._ground.is_free(self._ahead.pose.to_world(swept[..., None].view(float))).all():
            return ""
        return UNSEEN if command.linear >= 0 else UNSEEN_BEHIND
