"""The node's parameters: the planner's settings, with what Python passes as arguments."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, get_args

from pydantic import Field, ValidationError
from pydantic.fields import FieldInfo

from povnav_planner.config import Robot, Settings, Strict, flag, number
from povnav_planner.navigation.fence import Fence
from povnav_planner.navigation.settings import Localisation

SPEED_LIMIT, FENCE = "robot.max_speed", "fence"
CHANGEABLE = (SPEED_LIMIT, FENCE)  # while the node runs
MOST_CORNERS = 4000  # which still fit on a command line
MOST_ROLL = 0.5  # radians from upright, or from upside down
PLATFORMS: dict[str, dict[str, float]] = {
    "a200": {"robot.height": 0.39},
    "a300": {
        "robot.width": 0.698,
        "robot.height": 0.372,
        "robot.max_acceleration": 2.0,
        "robot.max_turn_acceleration": 4.0,
        "localisation.base_height": 0.136,
    },
}


class Mount(Strict):
    x: float | None = number(None, -2, 2, "Metres ahead of the footprint's centre")
    y: float | None = number(None, -2, 2, "Metres to the left of the footprint's centre")
    z: float | None = number(None, 0.05, 5, "Metres above the ground")
    pitch: float | None = number(None, -0.5, 1.5, "Radians; positive looks down")
    yaw: float | None = number(None, -0.5, 0.5, "Radians; positive looks left")
    roll: float | None = number(None, -3.64, 3.64, "Radians; positive lowers the right side")


class NodeSettings(Settings):
    """A parameter's name is its path, joined by dots."""

    platform: Literal["a200", "a300"] = Field("a200", description="Sets the robot's defaults")
    camera: Mount = Mount()
    camera_image: Literal["auto", "raw", "rectified"] = Field(
        "auto", description="auto goes by the topic's name"
    )
    robot: Robot = Robot()
    localisation: Localisation = Localisation()
    max_goal_distance: float = number(100.0, 1, 10_000, "Metres to a goal, or between waypoints")
    stamped: bool = flag(True, "cmd_vel and teleop are TwistStamped (Jazzy), not Twist (Humble)")
    dry_run: bool = flag(False, "Plan, but send commands to dry_run/cmd_vel, which drives nothing")
    horizon_only: bool = flag(False, "Take no goal and send no command: another navigator drives")
    use_depth: bool = flag(False, "Plan with the depth topic, and stop without it")
    fence: str = Field("", description="Corners as 'LATITUDE,LONGITUDE', with spaces between")
    track_folder: str = Field("~/afrda_tracks", description="For GPX tracks; empty saves none")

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
        if abs(math.remainder(roll := settings.mount["roll"], math.pi)) > MOST_ROLL:
            raise ValueError(
                f"parameter camera.roll must be within {MOST_ROLL} of 0, or of 3.14 for a camera "
                f"that is upside down, not {roll}: one on its side is not supported"
            )
        if corners := corners_of(settings.fence):
            Fence(corners, settings.robot)
        return settings

    @property
    def parameters(self) -> dict[str, Any]:
        return _flattened(self.model_dump())

    @property
    def given_mount(self) -> dict[str, float]:
        return self.camera.model_dump(exclude_none=True)

    @property
    def mount(self) -> dict[str, Any]:
        """By the parameters alone."""
        return self.camera.model_dump() | {"y": 0.0, "yaw": 0.0, "roll": 0.0} | self.given_mount

    @property
    def missing_mount(self) -> str:
        missing = ", ".join(f"camera.{name}" for name, one in self.mount.items() if one is None)
        advice = f"measure {missing}, and launch with them in params:=FILE (see docs/husky.md)"
        return f"the camera's mount is unknown: {advice}" if missing else ""


def fence_parameter(corners: Sequence[tuple[float, float]]) -> str:
    if len(corners) > MOST_CORNERS:
        raise ValueError(f"a fence has at most {MOST_CORNERS} corners, not {len(corners)}")
    return " ".join(f"{latitude:.8f},{longitude:.8f}" for latitude, longitude in corners)


def corners_of(fence: str) -> list[tuple[float, float]] | None:
    try:
        pairs = [corner.split(",") for corner in re.sub(r"\s*,\s*", ",", fence).split()]
        return [(float(latitude), float(longitude)) for latitude, longitude in pairs] or None
    except ValueError:
        raise ValueError(
            "parameter fence must be corners, as in '47.1,8.2 47.2,8.2 47.2,8.3'. "
            "A file goes in the launch's fence:= or in 'afrda goal --fence'"
        ) from None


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
    if PARAMETERS[name].annotation is str:
        return "text"
    choices = get_args(PARAMETERS[name].annotation)
    return " or ".join(choices or ("true", "false"))
