import ast
import subprocess
import sys

import pytest

from afrda_bringup import stack
from support.checkout import ROOT

MAY_IMPORT = {
    "povnav_planner": set(),
    "afrda_segmentation": set(),
    "afrda_training": {"afrda_segmentation", "povnav_planner"},
    "afrda_simulation": {"povnav_planner"},
}
READ_BOTH_NODES_FILES = {"parameter_file.py", "bag_topics.py", "bag_transforms.py"}


def imported_by(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return {name.split(".")[0] for name in names}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way_and_only_nodes_know_ros(package):
    forbidden = {*MAY_IMPORT, "afrda_bringup"} - MAY_IMPORT[package] - {package}
    sources = list(ROOT.glob(f"[ap]*/{package}/**/*.py"))
    assert sources
    for path in sources:
        excused = {"povnav_planner"} if path.name in READ_BOTH_NODES_FILES else set()
        assert not imported_by(path) & forbidden - excused, path
        assert path.parent.name == "ros" or "rclpy" not in imported_by(path), path


def test_the_segmentation_node_does_not_import_the_planner():
    script = 'import sys, afrda_segmentation.ros.node; sys.exit("povnav_planner" in sys.modules)'
    assert subprocess.run([sys.executable, "-P", "-c", script]).returncode == 0


def test_nothing_on_the_robot_imports_torch():
    script = """
import sys, numpy, afrda_bringup.cli, afrda_bringup.launch_plan, afrda_bringup.recorder
import afrda_segmentation.ros.node, povnav_planner.ros.node
afrda_segmentation.Segmenter().segment(numpy.zeros((48, 64, 3), "uint8"))
sys.exit("torch" in sys.modules)"""
    assert subprocess.run([sys.executable, "-P", "-c", script]).returncode == 0


def test_launching_a_robot_imports_none_of_the_tools():
    script = """
import sys, afrda_bringup.launch_plan, afrda_bringup.recorder
sys.exit("afrda_bringup.commands" in sys.modules or "afrda_training" in sys.modules)"""
    assert subprocess.run([sys.executable, "-P", "-c", script]).returncode == 0


def test_colcon_installs_what_launch_and_the_demo_start(colcon):
    for node in stack.simulated_nodes({}, ROOT, bag=ROOT):
        (entry_points,) = (colcon.prefix / node.package).rglob("entry_points.txt")
        assert f"{node.executable} = {node.module}:main" in entry_points.read_text()
    for name in ("husky_forest.launch.py", "husky.yaml", "husky.rviz", "topics.yaml", "cpu.yaml"):
        assert list(colcon.prefix.rglob(name)), name
