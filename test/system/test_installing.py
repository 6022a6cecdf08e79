"""Clean installs outside the checkout, on a robot's Python 3.12."""

import csv
import json
import math
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from support import stand_in_robot
from support.checkout import ROOT, ColconInstall
from support.mock_husky import LENS
from support.rig import MOUNT

LEAKING = ("PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
CLEAN = {name: value for name, value in os.environ.items() if name not in LEAKING} | {
    "PATH": os.defpath,
    "HF_HUB_OFFLINE": "1",
    "PIP_NO_INDEX": "1",
    "PIP_COMPILE": "0",
    "PIP_FIND_LINKS": str(stand_in_robot.WHEELS),
    "ROS_PYTHON": str(stand_in_robot.PYTHON),
}
PRINT_VARIABLES = "import json, os; print(json.dumps(dict(os.environ)))"
pytestmark = pytest.mark.skipif(
    not stand_in_robot.COMPLETE.exists(), reason="'./run test' downloads what these install"
)


def run(*command, cwd, status=0, **variables):
    done = subprocess.run(command, cwd=cwd, env=CLEAN | variables, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


class WheelInstall:
    env = CLEAN

    def __init__(self, programs):
        self._programs = programs

    def command(self, _package, executable, *arguments):
        return [self._programs / f"afrda-{executable}", *arguments]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a clone")
def test_pip_makes_a_whole_wheel_of_the_repository(tmp_path):
    pip = stand_in_robot.PYTHON, "-m", "pip"
    run(*pip, "wheel", "--no-deps", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        model = "models/forest-small/model.onnx"
        assert wheel.getinfo(f"afrda_segmentation/{model}").file_size > 1e6
        assert {"povnav_planner/ros/node.py", "afrda_bringup/cli.py"} <= set(wheel.namelist())


def test_a_pip_install_replays_and_drives_without_torch(ycor, make_husky, tmp_path):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    source = next(tmp_path.glob("*.whl")).as_uri()
    programs = tmp_path / "venv/bin"
    run(stand_in_robot.PYTHON, "-m", "venv", "--without-pip", programs.parent, cwd=tmp_path)
    pip = stand_in_robot.PYTHON, "-m", "pip", "--python", programs / "python"
    interfaces = stand_in_robot.WHEELS.glob(stand_in_robot.INTERFACES)
    run(*pip, "install", f"afrda[ros] @ {source}", *interfaces, cwd=tmp_path)
    assert not list(programs.parent.glob("lib/*/site-packages/torch*"))
    for name in ("0182", "0183"):
        shutil.copytree(ycor / "frames" / name, tmp_path / "frames" / name)
    run(programs / "afrda", "replay", "frames", "--out", "replay", cwd=tmp_path)
    with (tmp_path / "replay/commands.csv").open() as stream:
        assert [float(row["linear"]) > 0 for row in csv.DictReader(stream)][:1] == [True]

    husky = make_husky(WheelInstall(programs))
    husky.topics = {}
    husky.start("", "segmentation")
    husky.start("", "povnav", **MOUNT | {"camera.pitch": LENS.pitch})
    husky.drive()
    assert husky.status("segmentation") == "segmenting"


def system_files():
    files = stand_in_robot.PYTHON.parents[1].rglob("*")
    return {path for path in files if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """By the script, while the hub cannot be reached."""
    folder, before = tmp_path_factory.mktemp("home"), system_files()
    install = ROOT / "install.sh", "--tensorrt", folder / "afrda"
    said = run(*install, cwd=folder, HF_HUB_CACHE=str(folder / "empty"))
    assert "cannot be downloaded" in said and "forest-small will be used" in said
    assert system_files() == before
    return folder


def test_the_script_refuses_a_used_folder_and_a_ros_without_nav2s_messages(tmp_path):
    (tmp_path / "nav2_msgs.py").write_text("raise ImportError")
    script = ROOT / "install.sh"
    assert "not empty" in run(script, tmp_path, cwd=ROOT, status=1)
    said = run(script, tmp_path / "afrda", cwd=ROOT, status=1, PYTHONPATH=str(tmp_path))
    assert "apt install ros-jazzy-nav2-msgs" in said


def test_the_script_installs_over_numpy_1_what_drives(installed, make_husky, tmp_path):
    prefix = installed / "afrda"
    versions = "import sys, numpy; print(sys.version_info[:2], numpy.__version__)"
    assert run(prefix / "venv/bin/python", "-c", versions, cwd=tmp_path).startswith("(3, 12) 1.26")
    assert "replay" in run("bash", "-c", ". afrda/setup.bash && afrda --help", cwd=installed)

    # What sourcing a system ROS would set, the wheels set as their Python starts.
    sourced = run(stand_in_robot.PYTHON, "-c", PRINT_VARIABLES, cwd=tmp_path)
    husky = make_husky(ColconInstall(prefix, json.loads(sourced)))
    husky.publish_tf()
    husky.has_depth = True
    husky.launch(record=str(tmp_path / "bag"), depth="true", backend="onnxruntime")
    husky.drive(2.0)
    husky.run_until(lambda: husky.status() == "arrived: at the goal")
    assert math.dist(husky.pose[:2], (2, 0)) < 0.4


def test_an_update_makes_forest_large_without_torch(installed, dinov2):
    prefix = installed / "afrda"
    said = run(ROOT / "install.sh", "--tensorrt", prefix, cwd=installed, HF_HUB_CACHE=HF_HUB_CACHE)
    assert "warning: forest-large" not in said
    assert not list(prefix.glob("venv/lib/*/site-packages/torch*"))
    reason = "import afrda_segmentation as a; print(a.Segmenter().backend_reason)"
    script = f". afrda/setup.bash && afrda/venv/bin/python -c '{reason}'"
    assert "afrda export" not in run("bash", "-c", script, cwd=installed)  # it was found
    assert (prefix / "venv/share/afrda/forest-large/model.onnx").is_file()
