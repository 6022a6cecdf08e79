"""The one description of which processes run, shared by the launch file and the demo."""

import json
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from afrda_simulation.forest import Forest
from afrda_simulation.gazebo import husky, server
from afrda_simulation.gazebo.world import write_world

PARAMETERS = Path(__file__).parent / "config" / "husky.yaml"
IMAGE_TOPIC = "sensors/camera_0/color/image"
CAMERA_INFO_TOPIC = "sensors/camera_0/color/camera_info"
IMU_TOPIC = "sensors/imu_0/data"


@dataclass(frozen=True)
class NodeSpec:
    package: str
    executable: str
    module: str  # what the executable runs, for starting it without a colcon install
    parameter_files: tuple[Path, ...] = ()
    parameters: dict[str, object] = field(default_factory=dict)
    remappings: dict[str, str] = field(default_factory=dict)

    def ros_arguments(self, namespace: str) -> list[str]:
        arguments = ["--ros-args", "-r", f"__ns:=/{namespace}"]
        for path in self.parameter_files:
            arguments += ["--params-file", str(path)]
        for name, value in self.parameters.items():
            arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        for name, topic in self.remappings.items():
            arguments += ["-r", f"{name}:={topic}"]
        return arguments

    def command(self, namespace: str) -> list[str]:
        return [sys.executable, "-P", "-m", self.module, *self.ros_arguments(namespace)]


def robot_nodes(
    model: Path | None = None,
    parameters: Path | None = None,
    image: str = IMAGE_TOPIC,
    camera_info: str = CAMERA_INFO_TOPIC,
    imu: str = "imu",
) -> list[NodeSpec]:
    """Segmentation and planning, on Clearpath's topic names."""
    files = (PARAMETERS, parameters) if parameters else (PARAMETERS,)
    segmentation = NodeSpec(
        "afrda_segmentation",
        "segmentation",
        "afrda_segmentation.ros.node",
        files,
        {"model": str(model.resolve())} if model else {},
        {"image": image},
    )
    remappings = {
        "camera_info": camera_info,
        "imu": imu,
        "odom": "platform/odom/filtered",
        "emergency_stop": "platform/emergency_stop",
        "teleop": "joy_teleop/cmd_vel",
        "rc_teleop": "rc_teleop/cmd_vel",
    }
    planner = NodeSpec("povnav_planner", "povnav", "povnav_planner.ros.node", files, {}, remappings)
    return [segmentation, planner]


def simulated_nodes(
    model: Path | None = None, parameters: Path | None = None, lockstep: bool = True
) -> list[NodeSpec]:
    """The robot's nodes on the simulated Husky's mount, and the stand-ins for its drivers."""
    segmentation, planner = robot_nodes(model, parameters, imu=IMU_TOPIC)
    simulated: dict[str, object] = {
        f"camera.{name}": getattr(husky.CAMERA, name) for name in ("x", "y", "z", "pitch")
    }
    if parameters is None:
        planner = replace(planner, parameter_files=())
        simulated["robot.max_speed"] = husky.ROBOT.max_speed
    nodes = [
        segmentation,
        replace(planner, parameters=simulated),
        NodeSpec("afrda_simulation", "odometry", "afrda_simulation.ros.odometry"),
        NodeSpec("afrda_simulation", "bridge", "afrda_simulation.ros.bridge")
        if lockstep
        else NodeSpec(
            "ros_gz_bridge",
            "parameter_bridge",
            "",
            parameters={"config_file": str(server.TOPIC_TABLE)},
        ),
    ]
    return [replace(node, parameters={**node.parameters, "use_sim_time": True}) for node in nodes]


def gazebo_command(forest: Forest, folder: Path, lockstep: bool = True) -> list[str]:
    """Write the world into the folder, and return the command that serves it."""
    world = write_world(forest, folder, husky.husky_model(), real_time=not lockstep)
    return server.server_command(world, running=not lockstep)
