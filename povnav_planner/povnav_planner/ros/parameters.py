"""The node's parameters, each described and range-checked."""

import math
from typing import Any, NamedTuple

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from povnav_planner import Robot, Settings


class Number(NamedTuple):
    default: float | None
    low: float
    high: float
    description: str


_ROBOT, _SETTINGS = Robot(height=0.39), Settings()
NUMBERS = {
    "camera.x": Number(None, -2, 2, "Metres ahead of the footprint's centre"),
    "camera.y": Number(0.0, -2, 2, "Metres to the left of the footprint's centre"),
    "camera.z": Number(None, 0.05, 5, "Metres above the ground"),
    "camera.pitch": Number(None, -0.5, 1.5, "Radians; positive looks down"),
    "camera.yaw": Number(0.0, -0.5, 0.5, "Radians; positive looks left"),
    "camera.roll": Number(0.0, -0.5, 0.5, "Radians; positive lowers the right side"),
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
}
SWITCHES = {
    "memory": "Remember what leaves the view",
    "stamped": "cmd_vel and teleop are TwistStamped (Jazzy), not Twist (Humble)",
}


class Parameters:
    def __init__(self, node: Node) -> None:
        given = {name: _declare_number(node, name, number) for name, number in NUMBERS.items()}
        switches = {name: _declare(node, name, True, text) for name, text in SWITCHES.items()}
        for name, value in switches.items():
            if not isinstance(value, bool):
                raise ValueError(f"parameter {name} must be true or false, not {value!r}")

        def section(prefix: str) -> dict[str, Any]:
            names = [name for name in given if name.startswith(prefix)]
            return {name.removeprefix(prefix): given.pop(name) for name in names}

        self.mount, self.robot = section("camera."), Robot(**section("robot."))
        self.max_goal_distance: float = given.pop("max_goal_distance")
        self.settings = Settings(memory=switches["memory"], **given)
        self.stamped: bool = switches["stamped"]
        # A misspelt speed limit must not leave the default silently in force.
        unknown = [name for name in node._parameter_overrides if not node.has_parameter(name)]
        if unknown:
            raise ValueError(f"unknown parameter {', '.join(unknown)}: see docs/ros.md")

    @property
    def missing_mount(self) -> str:
        missing = [f"camera.{name}" for name, value in self.mount.items() if value is None]
        return f"the camera's mount is unknown: set {', '.join(missing)}" if missing else ""


def _declare(node: Node, name: str, default: object, description: str) -> Any:
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    return node.declare_parameter(name, default, descriptor).value


def _declare_number(node: Node, name: str, number: Number) -> Any:
    limits = f"{number.low:g} to {number.high:g}"
    value = _declare(node, name, number.default, f"{number.description} ({limits})")
    if value is None:
        return None
    is_number = type(value) in (int, float) and math.isfinite(value)
    if not is_number or not number.low <= value <= number.high:
        raise ValueError(f"parameter {name} must be a number from {limits}, not {value!r}")
    return float(value)
