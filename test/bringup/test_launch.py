"""What the launch file starts, and the parameter files that it reads."""

import re
import shlex
import signal
import subprocess
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from afrda_bringup import stack
from afrda_bringup.launch_plan import HOLD_CTRL_C, plan_launch
from afrda_segmentation import InputError
from afrda_segmentation.parameter_file import read_parameters
from povnav_planner.node_settings import PARAMETERS, NodeSettings, corners_of, limits
from povnav_planner.ros.views import TOPICS

TEMPLATE = stack.RVIZ_CONFIGURATION.parents[1] / "config/husky.yaml"
DEFAULTS = NodeSettings.from_parameters({})
MINE = "/**/povnav:\n  ros__parameters:\n    camera.z: 1\n    robot.max_speed: 0.2\n"
SEEING = "segmentation: {ros__parameters: {%s}}"


def planned(folder, **arguments):
    nodes = plan_launch(arguments, folder)["nodes"]
    return {node["executable"]: node["arguments"] for node in nodes}


def test_the_template_describes_every_parameter_with_its_default_and_range():
    text = TEMPLATE.read_text()
    assert NodeSettings.from_parameters(read_parameters(TEMPLATE)["povnav"]) == DEFAULTS
    for name in PARAMETERS:
        (line,) = re.findall(rf"^ +(?:# )?{name}:.* # .*", text, re.MULTILINE)
        if limits(name):
            assert line.endswith("[{:g}, {:g}]".format(*limits(name)))


def test_a_real_robot_is_slow_and_its_mount_is_never_guessed(tmp_path):
    nodes = planned(tmp_path)
    assert list(nodes) == ["segmentation", "povnav"]
    assert "__ns:=/a200_0000" in nodes["povnav"] and "-p" not in nodes["povnav"]
    assert DEFAULTS.robot.max_speed == 0.3
    assert "camera.x, camera.z, camera.pitch" in DEFAULTS.missing_mount


def test_arguments_win_over_the_file_and_text_stays_text(tmp_path):
    (tmp_path / "mine.yaml").write_text(f"{MINE}    stamped: true\n")
    nodes = planned(
        tmp_path,
        namespace="/a300_0001/",
        params=str(tmp_path / "mine.yaml"),
        stamped="False",
        backend="onnxruntime",
        record=str(tmp_path / "a: #b"),
        rviz="true",
    )
    assert {"stamped:=false", 'platform:="a300"', "robot.max_speed:=0.2"} <= set(nodes["povnav"])
    assert 'backend:="onnxruntime"' in nodes["segmentation"]
    assert f'bag:="{tmp_path}/a: #b"' in nodes["recorder"]
    assert {"__ns:=/a300_0001", "/tf:=tf"} <= set(nodes["rviz2"])


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("dryrun", "true", "Is it 'dry_run'"),
        ("dry_run", "yes", "true or false"),
        ("platform", "jackal", "a200 or a300"),
        ("namespace", "a200-0000", "no ROS name"),
        ("params", "absent.yaml", "no such file"),
        ("model", ".", "not a model folder"),
        ("record", ".", "exists"),
        ("record", "No", "true or false"),
        ("robot.max_speed", "0.2", "go in the params:= file"),
    ],
)
def test_a_bad_argument_starts_nothing(tmp_path, name, value, complaint):
    with pytest.raises(InputError, match=complaint):
        plan_launch({name: value}, tmp_path)


@pytest.mark.parametrize("name", ["max_speed", "dry", "simulation", "params_file"])
def test_an_unknown_argument_is_refused_unless_an_including_file_may_own_it(tmp_path, name):
    with pytest.raises(InputError, match=f"no argument '{name}'"):
        plan_launch({name: "1"}, tmp_path, typed=[name])
    assert plan_launch({name: "1"}, tmp_path) == plan_launch({}, tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        MINE.replace("\n", "\r\n").encode("utf-16"),
        MINE.replace("/**/povnav", "povnav").replace("0.2", "2e-1").encode("utf-8-sig"),
        b"a200_0000: {povnav: {ros__parameters: {camera: {z: 1}, robot: {max_speed: 0.2}}}}",
        MINE.replace("/povnav", "").encode(),
        f"{MINE}/other/povnav: {{ros__parameters: {{camera.z: 2}}}}".encode(),
    ],
)
def test_a_file_as_users_write_it_reads_the_same(tmp_path, text):
    (tmp_path / "mine.yaml").write_bytes(text)
    found = read_parameters(tmp_path / "mine.yaml", "a200_0000")
    assert found == {"segmentation": {}, "povnav": {"camera.z": 1, "robot.max_speed": 0.2}}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (MINE.replace("povnav", "povnv"), "Is it 'povnav'"),
        (MINE.replace("ros__", "ros_"), "not under"),
        (MINE.replace("/**", "/a200_0001"), "sets no parameter"),
        (MINE.replace("max_speed", "maxspeed"), "unknown parameter robot.maxspeed"),
        (MINE.replace("0.2", "0,2"), "must be a number"),
        (MINE.replace(" 1\n", "\n"), "camera.z needs a number"),
        (f"{MINE}    robot: {{max_speed: 1}}", "given twice"),
        (SEEING % "navigable: [gras]", r"navigable names \['gras'\]"),
        (SEEING % "navigable: grass", "navigable: Input should be a valid list"),
        (SEEING % "threads: 999", "threads: .* 256"),
        (SEEING % "backend: cuda", "unknown back end 'cuda'"),
        (SEEING % "model: nowhere", "not a model folder"),
        ("a: &a {b: *a, c: *a}", "limit"),
    ],
)
def test_a_file_that_ros_would_misread_is_refused(tmp_path, text, complaint):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=complaint):
        planned(tmp_path, params=str(tmp_path / "mine.yaml"))


@given(st.integers(0, len(MINE)), st.binary(max_size=6))
def test_a_damaged_file_reads_or_is_refused_cleanly(tmp_path_factory, position, damage):
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_bytes(MINE[:position].encode() + damage + MINE[position:].encode())
    try:
        assert "povnav" in planned(path.parent, params=str(path))
    except InputError as error:
        assert str(path) in str(error)


def test_rviz_shows_topics_that_exist_and_sets_goals():
    manager = yaml.safe_load(stack.RVIZ_CONFIGURATION.read_text())["Visualization Manager"]
    shown = {one["Topic"]["Value"] for one in manager["Displays"] if "Topic" in one}
    assert shown - set(TOPICS) == {"overlay", "route", stack.HUSKY_TOPICS["odom"]}
    assert {"plan_image", "memory", "path"} <= shown
    assert yaml.safe_load(stack.RVIZ_CONFIGURATION.read_text())["Window Geometry"]["Width"] > 0
    assert manager["Tools"][-1]["Topic"]["Value"] == "goal_pose"


def test_a_camera_that_hangs_is_told_to_segmentation(tmp_path):
    (file := tmp_path / "mine.yaml").write_text(f"{MINE}    camera.roll: -3.14\n")
    assert "upside_down:=true" in planned(tmp_path, params=str(file))["segmentation"]
    file.write_text(MINE + SEEING % "upside_down: true")
    with pytest.raises(InputError, match=r"contradicts camera\.roll"):
        planned(tmp_path, params=str(file))


def test_odometry_and_the_clock_are_arguments(tmp_path):
    nodes = planned(tmp_path, odom="/lio", use_sim_time="True", record="true", rviz="true")
    assert all("use_sim_time:=true" in arguments for arguments in nodes.values())
    assert "odom:=/lio" in nodes["povnav"] and "odom:=/lio" in nodes["recorder"]


@pytest.mark.parametrize(
    "source", ["odom", "platform/odom/filtered", "/a200_0000/platform/odom/filtered"]
)
def test_an_including_files_remapping_wins(tmp_path, source):
    arguments = planned(tmp_path, ros_remaps=[[source, "/lio"], [source, "/later"]])["povnav"]
    assert [one for one in arguments if one.startswith("odom:=")] == ["odom:=/lio"]


@pytest.mark.parametrize(
    ("own", "whole"), [("", "/fleet"), ("fleet", "/fleet"), ("a", "/fleet/a"), ("/a", "/a")]
)
def test_an_including_files_namespace_is_kept(tmp_path, own, whole):
    assert f"__ns:={whole}" in planned(tmp_path, ros_namespace="/fleet", namespace=own)["povnav"]


@pytest.mark.parametrize("name", ["segmentation", "povnav", "recorder", "odometry"])
def test_ctrl_c_before_a_node_is_up_ends_it_quietly(tmp_path, name):
    nodes = stack.simulated_nodes({}, tmp_path, tmp_path / "bag")
    (command,) = [node.command("early") for node in nodes if node.executable == name]
    interrupt_first = f"import os, sys; os.kill(os.getpid(), {signal.SIGINT:d}); "
    interrupt_first += "os.execv(sys.argv[1], sys.argv[1:])"
    command = [*shlex.split(HOLD_CTRL_C), sys.executable, "-c", interrupt_first, *command]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr


@pytest.mark.parametrize(
    ("depth", "calibration"),
    [
        ("true", "sensors/camera_0/depth/camera_info"),
        ("sensors/camera_1/depth/compressedDepth", "sensors/camera_1/depth/camera_info"),
        ("/zed/depth/depth_registered/compressedDepth", "/zed/depth/camera_info"),
        ("/cam/aligned_depth_to_color/image_raw", "/cam/aligned_depth_to_color/camera_info"),
    ],
)
def test_depth_brings_the_calibration_beside_it(tmp_path, depth, calibration):
    arguments = set(planned(tmp_path, depth=depth, tf="/tf")["povnav"])
    assert {"use_depth:=true", f"depth_info:={calibration}", "tf_static:=/tf_static"} <= arguments


def test_a_fence_is_read_and_checked_before_anything_starts(tmp_path):
    (file := tmp_path / "fence.csv").write_text("lat,lon\n47,8\n47,8.1\n47.1,8.1\n")
    (fence,) = [one for one in planned(tmp_path, fence=str(file))["povnav"] if "fence" in one]
    assert corners_of(fence.split('"')[1]) == [(47, 8), (47, 8.1), (47.1, 8.1)]
    file.write_text("lat,lon\n47,8\n47.1,8.1\n47,8.1\n47.1,8\n")
    with pytest.raises(InputError, match="crosses itself"):
        planned(tmp_path, fence=str(file))
    with pytest.raises(ValueError, match="A file goes in"):
        NodeSettings.from_parameters({"fence": str(file)})
