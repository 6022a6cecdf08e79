"""Drive a Husky by its camera: the real one, or with sim:=true one in a Gazebo forest."""

import atexit
import importlib.util
import shutil
import tempfile
from pathlib import Path

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from afrda_bringup import stack
from afrda_simulation.forest import generate_forest
from afrda_simulation.gazebo.server import private_network
from launch import Action, LaunchContext, LaunchDescription

ARGUMENTS = {
    "namespace": ("", "The robot's namespace. Default: a200_0000, or husky_sim in Gazebo"),
    "params": ("", "A parameter file, read after the built-in one. It holds the camera's mount"),
    "model": ("", "A model folder. Default: the shipped one"),
    "image": (stack.IMAGE_TOPIC, "The camera's topic, raw or compressed"),
    "camera_info": (stack.CAMERA_INFO_TOPIC, "The camera's calibration topic"),
    "imu": ("imu", "An IMU topic with orientation, in the robot's axes. Optional"),
    "seed": ("0", "The simulated forest"),
}


def _existing(name: str, value: str) -> Path | None:
    path = Path(value).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"{name}:={value} does not exist")
    return path if value else None


def _has_gazebo_bindings() -> bool:
    return bool(importlib.util.find_spec("gz") and importlib.util.find_spec("gz.transport14"))


def _processes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    model, parameters = (_existing(name, given[name]) for name in ("model", "params"))
    actions, network = [], {}
    if given["sim"].lower() == "true":
        namespace, network, lockstep = "husky_sim", private_network(), _has_gazebo_bindings()
        nodes = stack.simulated_nodes(model, parameters, lockstep)
        folder = Path(tempfile.mkdtemp(prefix="afrda_forest_"))
        atexit.register(shutil.rmtree, folder)
        command = stack.gazebo_command(generate_forest(int(given["seed"])), folder, lockstep)
        actions.append(
            ExecuteProcess(cmd=command, additional_env=network, output="screen", on_exit=Shutdown())
        )
    else:
        namespace = "a200_0000"
        nodes = stack.robot_nodes(
            model, parameters, given["image"], given["camera_info"], given["imu"]
        )
    return actions + [
        Node(
            package=node.package,
            executable=node.executable,
            arguments=node.ros_arguments((given["namespace"] or namespace).strip("/")),
            additional_env=network,
            output="screen",
        )
        for node in nodes
    ]


def generate_launch_description() -> LaunchDescription:
    sim = DeclareLaunchArgument(
        "sim",
        default_value="false",
        choices=["true", "false", "True", "False"],
        description="Start Gazebo in place of a real robot",
    )
    others = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([sim, *others, OpaqueFunction(function=_processes)])
