"""The node's parameters, each described and range-checked. Replay reads them without ROS."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from povnav_planner import Robot, Settings


class Number(NamedTuple):
    default: float | None
    low: float
    high: float
    meaning: str

    def checked(self, name: str, value: Any) -> float | None:
        if value is None and self.default is None:
            return None
        is_number = type(value) in (int, float) and math.isfinite(value)
        if not is_number or not self.low <= value <= self.high:
            limits = f"{self.low:g} to {self.high:g}"
            raise ValueError(f"parameter {name} must be a number from {limits}, not {value!r}")
        return float(value)

    @property
    def description(self) -> str:
        return f"{self.meaning} ({self.low:g} to {self.high:g})"


class Choice(NamedTuple):
    default: bool | str
    description: str
    allowed: tuple[bool | str, ...] = (True, False)

    def checked(self, name: str, value: Any) -> bool | str:
        if type(value) is not type(self.default) or value not in self.allowed:
            allowed = " or ".join(str(one).lower() for one in self.allowed)
            raise ValueError(f"parameter {name} must be {allowed}, not {value!r}")
        return value


SPEED_LIMIT = "robot.max_speed"
MOST_ROLL = 0.5  # radians from upright, or from upside down
PLATFORMS: dict[str, dict[str, float]] = {
    "a200": {},
    "a300": {
        "robot.width": 0.698,
        "robot.height": 0.372,
        "robot.max_acceleration": 2.0,
        "robot.max_turn_acceleration": 4.0,
    },
}
_ROBOT, _SETTINGS = Robot(height=0.39), Settings()
PARAMETERS: dict[str, Number | Choice] = {
    "platform": Choice("a200", "Sets the defaults of the robot's size and limits", (*PLATFORMS,)),
    "camera.x": Number(None, -2, 2, "Metres ahead of the footprint's centre"),
    "camera.y": Number(0.0, -2, 2, "Metres to the left of the footprint's centre"),
    "camera.z": Number(None, 0.05, 5, "Metres above the ground"),
    "camera.pitch": Number(None, -0.5, 1.5, "Radians; positive looks down"),
    "camera.yaw": Number(0.0, -0.5, 0.5, "Radians; positive looks left"),
    "camera.roll": Number(0.0, -3.64, 3.64, "Radians; positive lowers the right side"),
    "camera_image": Choice("auto", "auto goes by the topic's name", ("auto", "raw", "rectified")),
    "robot.length": Number(_ROBOT.length, 0.1, 3, "Metres"),
    "robot.width": Number(_ROBOT.width, 0.1, 3, "Metres"),
    "robot.height": Number(_ROBOT.height, 0, 3, "Metres to the deck, which may hide ground"),
    "robot.max_speed": Number(_ROBOT.max_speed, 0.05, 2, "m/s"),
    "robot.max_turn_rate": Number(_ROBOT.max_turn_rate, 0.05, 4, "rad/s"),
    "robot.max_acceleration": Number(_ROBOT.max_acceleration, 0.1, 10, "m/s², also braking"),
    "robot.max_turn_acceleration": Number(_ROBOT.max_turn_acceleration, 0.1, 20, "rad/s²"),
    "goal_tolerance": Number(_SETTINGS.goal_tolerance, 0.15, 5, "Metres"),
    "safety_margin": Number(_SETTINGS.safety_margin, 0.05, 1, "Metres round the footprint"),
    "creep_speed": Number(_SETTINGS.creep_speed, 0.05, 0.5, "m/s on unseen ground and in reverse"),
    "free_lifetime": Number(_SETTINGS.free_lifetime, 2, 60, "Seconds that free ground is trusted"),
    "max_tilt": Number(_SETTINGS.max_tilt, 0.02, 0.8, "Radians of roll and pitch together"),
    "max_goal_distance": Number(100.0, 1, 10_000, "Metres to a goal, or between waypoints"),
    "memory": Choice(True, "Remember what leaves the view"),
    "stamped": Choice(True, "cmd_vel and teleop are TwistStamped (Jazzy), not Twist (Humble)"),
    "dry_run": Choice(False, "Plan, but send commands to dry_run/cmd_vel, which drives nothing"),
}


class Options:
    """Raises ValueError for an unknown name or a value out of range."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        # A misspelt speed limit must not leave the default silently in force.
        if unknown := [name for name in given if name not in PARAMETERS]:
            raise ValueError(f"unknown parameter {', '.join(unknown)}: see docs/ros.md")
        wanted = {name: parameter.default for name, parameter in PARAMETERS.items()}
        wanted |= PLATFORMS.get(str(given.get("platform")), {}) | dict(given)
        self.values: dict[str, Any] = {
            name: PARAMETERS[name].checked(name, value) for name, value in wanted.items()
        }
        self.mount, self.robot = self._section("camera."), Robot(**self._section("robot."))
        if abs(math.remainder(self.mount["roll"], math.pi)) > MOST_ROLL:
            raise ValueError(
                f"parameter camera.roll must be within {MOST_ROLL} of 0, or of 3.14 for a camera "
                f"that is upside down, not {self.mount['roll']}: one on its side is not supported"
            )
        self.settings = Settings(**{name: self.values[name] for name in vars(_SETTINGS)})
        self.max_goal_distance: float = self.values["max_goal_distance"]
        self.stamped: bool = self.values["stamped"]
        self.dry_run: bool = self.values["dry_run"]

    def _section(self, prefix: str) -> dict[str, Any]:
        values = self.values.items()
        return {name.removeprefix(prefix): one for name, one in values if name.startswith(prefix)}

    @property
    def missing_mount(self) -> str:
        missing = ", ".join(f"camera.{name}" for name, one in self.mount.items() if one is None)
        advice = f"measure {missing}, and launch with them in params:=FILE (see docs/husky.md)"
        return f"the camera's mount is unknown: {advice}" if missing else ""
