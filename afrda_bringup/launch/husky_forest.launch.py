"""Drive a Husky by its camera: the real one, or with sim:=true one in a Gazebo forest."""

import atexit
import json
import shutil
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
    if planned.returncode:
        raise ValueError(planned.stderr.strip())
    plan = json.loads(planned.stdout)
    common = {"additional_env": plan["environment"], "output": "screen"}
    actions: list[Action] = [Node(**node, **common) for node in plan["nodes"]]
    if plan["gazebo"]:
        actions.append(ExecuteProcess(cmd=plan["gazebo"], on_exit=Shutdown(), **common))
    return actions


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_processes)])
