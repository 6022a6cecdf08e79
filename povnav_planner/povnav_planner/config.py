"""Every setting, with its default, range and meaning: for Python, the node and its file."""

import math
from collections.abc import Mapping
from typing import Any, Literal, Self, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.dataclasses import dataclass
from pydantic.fields import FieldInfo

SPEED_LIMIT = "robot.max_speed"
MOST_ROLL = 0.5  # radians from upright, or from upside down
PLATFORMS: dict[str, dict[str, float]] = {
    "a200": {"robot.height": 0.39},
    "a300": {
        "robot.width": 0.698,
        "robot.height": 0.372,
        "robot.max_acceleration": 2.0,
        "robot.max_turn_acceleration": 4.0,
    },
}


def _number(default: float | None, low: float, high: float, meaning: str) -> Any:
    return Field(default, ge=low, le=high, strict=True, description=meaning)


def _flag(default: bool, meaning: str) -> Any:
    return Field(default, strict=True, description=meaning)


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Robot:
    """A rectangle that turns about its centre. The defaults are a Husky A200 at walking pace."""

    length: float = _number(0.99, 0.1, 3, "Metres")
    width: float = _number(0.67, 0.1, 3, "Metres")
    max_speed: float = _number(0.3, 0.05, 2, "m/s")
    max_turn_rate: float = _number(1.0, 0.05, 4, "rad/s")
    max_acceleration: float = _number(1.0, 0.05, 10, "m/s², also braking")
    max_turn_acceleration: float = _number(1.0, 0.05, 20, "rad/s²")
    height: float = _number(0.0, 0, 3, "Metres to the deck, which may hide ground")
    ground_clearance: float = _number(0.13, 0, 0.5, "Metres; half as much is a pebble")

    @property
    def turning_radius(self) -> float:
        return math.hypot(self.length, self.width) / 2

    def corners(self, inset: float = 0.0) -> np.ndarray:
        half = np.array([self.length, self.width]) / 2 - inset
        return half * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])

    def distance(self, forward: np.ndarray, left: np.ndarray) -> np.ndarray:
        """From the footprint to points in body axes; negative inside."""
        along, across = np.abs(forward) - self.length / 2, np.abs(left) - self.width / 2
        outside = np.sqrt(np.maximum(along, 0) ** 2 + np.maximum(across, 0) ** 2)
        return np.asarray(outside + np.minimum(np.maximum(along, across), 0))


class _Strict(BaseModel):
    # A misspelt speed limit must not leave the default silently in force.
    model_config = ConfigDict(frozen=True, extra="forbid")


class Mount(_Strict):
    x: float | None = _number(None, -2, 2, "Metres ahead of the footprint's centre")
    y: float = _number(0.0, -2, 2, "Metres to the left of the footprint's centre")
    z: float | None = _number(None, 0.05, 5, "Metres above the ground")
    pitch: float | None = _number(None, -0.5, 1.5, "Radians; positive looks down")
    yaw: float = _number(0.0, -0.5, 0.5, "Radians; positive looks left")
    roll: float = _number(0.0, -3.64, 3.64, "Radians; positive lowers the right side")


class Settings(_Strict):
    """The planner's behaviour."""

    memory: bool = _flag(True, "Remember what leaves the view")
    search: bool = _flag(True, "Turn the POG round dead ends and along trails")
    goal_tolerance: float = _number(0.3, 0.15, 5, "Metres")
    waypoint_tolerance: float = _number(0.7, 0.15, 20, "Metres")
    detour_limit: float = _number(20.0, 2, 25, "Metres from the straight line to a goal")
    safety_margin: float = _number(0.1, 0.05, 1, "Metres round the footprint")
    people_margin: float = _number(1.0, 0, 3, "Metres kept from people, where there is room")
    creep_speed: float = _number(0.25, 0.05, 0.5, "m/s on unseen ground and in reverse")
    free_lifetime: float = _number(8.0, 2, 60, "Seconds that free ground is trusted")
    max_tilt: float = _number(0.262, 0.02, 0.8, "Radians of roll and pitch together")


class NodeSettings(Settings):
    """With what Python passes as arguments. A parameter's name is its path, joined by dots."""

    platform: Literal["a200", "a300"] = Field("a200", description="Sets the robot's defaults")
    camera: Mount = Mount()
    camera_image: Literal["auto", "raw", "rectified"] = Field(
        "auto", description="auto goes by the topic's name"
    )
    robot: Robot = Robot()
    max_goal_distance: float = _number(100.0, 1, 10_000, "Metres to a goal, or between waypoints")
    stamped: bool = _flag(True, "cmd_vel and teleop are TwistStamped (Jazzy), not Twist (Humble)")
    dry_run: bool = _flag(False, "Plan, but send commands to dry_run/cmd_vel, which drives nothing")

    @classmethod
    def from_parameters(cls, given: Mapping[str, Any]) -> Self:
        """Raises ValueError for an unknown name or a value out of range."""
        if unknown := [name for name in given if name not in PARAMETERS]:
            raise ValueError(f"unknown parameter {', '.join(unknown)}: see docs/ros.md")
        nested: dict[str, Any] = {}
        defaults = PLATFORMS.get(str(given.get("platform", "a200")), {})
        for name, value in {**defaults, **given}.items():
            section, _, leaf = name.rpartition(".")
            (nested.setdefault(section, {}) if section else nested)[leaf] = value
        try:
            settings = cls(**nested)
        except ValidationError as error:
            name = ".".join(map(str, error.errors()[0]["loc"]))
            wanted = allowed_values(name)
            raise ValueError(f"parameter {name} must be {wanted}, not {given[name]!r}") from None
        if abs(math.remainder(roll := settings.camera.roll, math.pi)) > MOST_ROLL:
            raise ValueError(
                f"parameter camera.roll must be within {MOST_ROLL} of 0, or of 3.14 for a camera "
                f"that is upside down, not {roll}: one on its side is not supported"
            )
        return settings

    @property
    def parameters(self) -> dict[str, Any]:
        return _flattened(self.model_dump())

    @property
    def mount(self) -> dict[str, Any]:
        return self.camera.model_dump()

    @property
    def missing_mount(self) -> str:
        missing = ", ".join(f"camera.{name}" for name, one in self.mount.items() if one is None)
        advice = f"measure {missing}, and launch with them in params:=FILE (see docs/husky.md)"
        return f"the camera's mount is unknown: {advice}" if missing else ""


def _flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items():
        is_section = isinstance(value, dict)
        flat |= {f"{name}.{leaf}": value[leaf] for leaf in value} if is_section else {name: value}
    return flat


PARAMETERS: dict[str, FieldInfo] = _flattened(
    {
        name: getattr(field.annotation, "__pydantic_fields__", field)
        for name, field in NodeSettings.model_fields.items()
    }
)


def limits(name: str) -> tuple[float, ...]:
    """A number's least and greatest value, or nothing for any other parameter."""
    rules = PARAMETERS[name].metadata
    return tuple(getattr(one, end) for end in ("ge", "le") for one in rules if hasattr(one, end))


def allowed_values(name: str) -> str:
    if ends := limits(name):
        return "a number from {:g} to {:g}".format(*ends)
    choices = get_args(PARAMETERS[name].annotation)
    return " or ".join(choices or ("true", "false"))
