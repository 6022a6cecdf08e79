"""The one description of which processes run, shared by the launch file, the demo and trials."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from afrda_bringup import launch_arguments as defaults
from afrda_segmentation import InputError
from afrda_simulation.forest import Forest
from afrda_simulation.gazebo import husky, server
from afrda_simulation.gazebo.world import write_world
from povnav_planner.camera import is_upside_down

RVIZ_CONFIGURATION = Path(__file__).parent / "rviz" / "husky.rviz"
HUSKY_TOPICS = {
    "image": defaults.IMAGE_TOPIC,
    "camera_info": defaults.CAMERA_INFO_TOPIC,
    "odom": defaults.ODOMETRY_TOPIC,
    "imu": defaults.IMU_TOPIC,
    "gps": defaults.GPS_TOPIC,
    "depth": defaults.DEPTH_TOPIC,
    "depth_info": defaults.DEPTH_INFO_TOPIC,
    "tf": "tf",
    "tf_static": "tf_static",
    "emergency_stop": "platform/emergency_stop",
    "safety_stop": "platform/safety_stop",
    "bt_quality_stop": "joy_teleop/bt_quality_stop",
    "teleop": "joy_teleop/cmd_vel",
    "rc_teleop": "rc_teleop/cmd_vel",
    "marker_teleop": "twist_marker_server/cmd_vel",
}
FULL_SPEED = {"robot.max_speed": husky.ROBOT.max_speed}
ByNode = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class NodeSpec:
    package: str
    executable: str
    module: str = ""  # what the executable runs, for starting it without a colcon install
    parameters: Mapping[str, Any] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()

    def with_parameters(self, parameters: Mapping[str, Any]) -> "NodeSpec":
        return replace(self, parameters={**self.parameters, **parameters})

    def ros_arguments(self, namespace: str) -> list[str]:
        arguments = [*self.arguments, "--ros-args", "-r", f"__ns:=/{namespace}"]
        for name, value in self.parameters.items():
            arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        for name, topic in self.remappings.items():
            arguments += ["-r", f"{name}:={topic}"]
        return arguments

    def command(self, namespace: str) -> list[str]:
        return [sys.executable, "-P", "-m", self.module, *self.ros_arguments(namespace)]


def _seeing(parameters: ByNode) -> Mapping[str, Any]:
    """The network needs an upright picture, so the mount concerns segmentation too."""
    seeing = parameters.get("segmentation", {})
    hangs = is_upside_down(parameters.get("povnav", {}).get("camera.roll", 0.0))
    if seeing.get("upside_down", hangs) != hangs:
        raise InputError("upside_down contradicts camera.roll, which is 3.14 if the camera hangs")
    return {**seeing, "upside_down": True} if hangs else seeing


def robot_nodes(
    parameters: ByNode, topics: Mapping[str, str] = HUSKY_TOPICS, bag: Path | None = None
) -> list[NodeSpec]:
    """Segmentation and planning, and a recorder if there is a bag to write."""
    parameters = {**parameters, "segmentation": _seeing(parameters)}
    nodes = [
        NodeSpec(package, name, f"{package}.ros.node", parameters.get(name, {}), topics)
        for package, name in (("afrda_segmentation", "segmentation"), ("povnav_planner", "povnav"))
    ]
    if bag:
        where = {"bag": str(bag.absolute())}
        nodes.append(NodeSpec("afrda_bringup", "recorder", "afrda_bringup.recorder", where, topics))
    return nodes


def simulated_nodes(
    parameters: ByNode, world: Path, bag: Path | None = None, lockstep: bool = True
) -> list[NodeSpec]:
    """The robot's nodes with the mount from TF alone, and the stand-ins for its drivers.

    The lockstep bridge runs Gazebo itself. Any other needs a server beside it.
    """
    given = parameters.get("povnav", {})
    planner = {
        "track_folder": "",  # a simulated track must not pass for a real one
        **{name: value for name, value in given.items() if not name.startswith("camera.")},
        "stamped": True,
    }
    nodes = robot_nodes({**parameters, "povnav": planner}, HUSKY_TOPICS, bag)
    depth = bool(planner.get("use_depth"))
    sensors = {"world": str(world), "depth": depth, **parameters.get("bridge", {})}
    table = {"config_file": str(server.TOPIC_TABLE)}
    return [
        *(node.with_parameters({"use_sim_time": True}) for node in nodes),
        NodeSpec("afrda_simulation", "odometry", "afrda_simulation.ros.odometry"),
        NodeSpec("afrda_simulation", "bridge", "afrda_simulation.ros.bridge", sensors)
        if lockstep
        else NodeSpec("ros_gz_bridge", "parameter_bridge", parameters=table),
    ]


def rviz_node(simulated_time: bool) -> NodeSpec:
    """Clearpath keeps tf under the robot's namespace too."""
    return NodeSpec(
        "rviz2",
        "rviz2",
        parameters={"use_sim_time": simulated_time},
        remappings={"/tf": "tf", "/tf_static": "tf_static"},
        arguments=("-d", str(RVIZ_CONFIGURATION)),
    )


def husky_world(forest: Forest, folder: Path, lockstep: bool = True) -> Path:
    return write_world(forest, folder, husky.husky_model(), real_time=not lockstep)
