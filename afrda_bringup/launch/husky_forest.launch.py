"""Drive a Husky by its camera: the real one, or with sim:=true one in a Gazebo forest."""

import atexit
import json
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage

from afrda_bringup.launch_arguments import ARGUMENTS
from launch import Action, LaunchContext, LaunchDescription


def _typed_names(context: LaunchContext) -> list[str]:
    """Empty if another launch file includes this one, since the command line is then its own."""
    included = Path(__file__).name not in (Path(word).name for word in sys.argv)
    return [] if included else [word.partition(":=")[0] for word in context.argv]


def _shut_down(_event: object, context: LaunchContext) -> list[Action]:
    """A second shutdown makes launch_ros print an error."""
    return [] if context.is_shutdown else [Shutdown()]


def _processes(context: LaunchContext) -> list[Action]:
    scratch = tempfile.mkdtemp(prefix="afrda_launch_")
    atexit.register(shutil.rmtree, scratch)
    planner = ExecutableInPackage("launch_plan", "afrda_bringup").perform(context)
    planned = subprocess.run(
        [planner, scratch, *_typed_names(context)],
        input=json.dumps(context.launch_configurations, default=str),
        capture_output=True,
        text=True,
    )
    if planned.returncode == -signal.SIGINT:
        return []
    if planned.returncode:
        raise ValueError(planned.stderr.strip())
    plan = json.loads(planned.stdout)
    common = {"additional_env": plan["environment"], "output": "screen"}
    actions: list[Action] = []
    for node in plan["nodes"]:
        if context.launch_configurations.get("launch-prefix"):  # the user's own, such as a debugger
            node["prefix"] = None
        on_exit = _shut_down if node.pop("ends_launch") else None
        # Without a name, its lines of output would bear that of its prefix.
        actions.append(Node(**node, exec_name=node["executable"], on_exit=on_exit, **common))
    if plan["gazebo"]:
        actions.append(ExecuteProcess(cmd=plan["gazebo"], on_exit=_shut_down, **common))
    return actions


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_processes)])
