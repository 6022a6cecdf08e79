"""Each fault that the doctor names, provoked on running nodes."""

import itertools
import re
import signal
import sys
import time

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped, Twist
from sensor_msgs.msg import CameraInfo, Image, Imu

from afrda_bringup.commands.field.findings import buffer_advice
from afrda_segmentation.images import read_rgb
from povnav_planner import Robot
from povnav_planner.drawing import HOG
from support.mock_husky import LENS


def report(husky, seconds=3, meanwhile=None):
    husky.run_until(lambda: husky.status() and husky.status("segmentation"))
    picture = husky.folder / "grid.png"
    picture.unlink(missing_ok=True)
    doctor = husky.spawn("doctor", "--seconds", seconds, "--picture", picture)
    status, output = husky.finish(doctor, meanwhile)
    assert "Traceback" not in output
    assert status == ("\n- " in output)
    return output


def faults_in(output):
    return [line for line in output.splitlines() if line.startswith("- ")]


def consult(husky, seconds=3, meanwhile=None):
    return faults_in(report(husky, seconds, meanwhile))


def once_the_doctor_listens(husky, mishap):
    """A tick that causes the mishap ten frames after the doctor has subscribed to the camera."""
    camera, ticks = husky.publisher("image", Image), itertools.count()

    def tick():
        if camera.get_subscription_count() > 1 and next(ticks) == 10:
            mishap()
        husky.tick()

    return tick


def assert_names(faults, *expected):
    """Only this machine's load decides whether inference is slow."""
    for words in expected:
        assert any(words in fault for fault in faults), faults
    allowed = (*expected, "slow inference")
    assert [fault for fault in faults if not any(words in fault for words in allowed)] == []


def test_a_healthy_robot_has_no_fault_and_gets_its_grid(make_husky):
    husky = make_husky()
    husky.publish_tf()
    husky.launch()
    husky.await_ready()
    output = report(husky)
    assert_names(faults_in(output))
    assert "The mount comes from TF: x 0.400, y 0.000, z 0.700, pitch 0.600" in output
    assert "epth" not in output
    column, row = LENS.project((1.2, Robot().width / 2)).round().astype(int)
    near_lane = read_rgb(husky.folder / "grid.png")[row, column - 1 : column + 2]
    assert np.abs(near_lane - np.array(HOG)).sum(axis=1).min() < 120


def test_a_wrong_mount_is_shown_beside_tfs_and_what_unused_depth_measures(make_husky):
    husky = make_husky()
    husky.publish_tf()
    husky.has_depth = True
    husky.launch({"camera.z": 0.9})
    output = report(husky)
    assert_names(faults_in(output))
    assert f"depth:={husky.namespace}/sensors/camera_0/depth/image\n" in output
    assert re.search(r"differ from it in z:\n.*parameters: z 0.900\n.*TF: .* z 0.700", output)
    lines = yaml.safe_load("\n".join(re.findall(r"^ +camera\..*", output, re.MULTILINE)))
    truth = {"camera.z": LENS.z, "camera.pitch": LENS.pitch, "camera.roll": 0}
    assert lines == pytest.approx(truth, abs=0.01) and "uses z 0.900 instead" in output


def test_a_small_receive_buffer_is_remarked_on(tmp_path):
    for size, remarks in ((212_992, 1), (16_777_216, 0)):
        (tmp_path / "limit").write_text(f"{size}\n")
        assert sum("sysctl" in line for line in buffer_advice(tmp_path / "limit")) == remarks


def test_a_missing_camera_and_base_are_named(make_husky):
    husky = make_husky()
    husky.node.destroy_subscription(husky.command_subscription)
    husky.silent = {"image", "odom", "camera_info"}
    husky.node.create_publisher(Image, "camera/color/image_raw", 1)
    husky.launch(depth="true")
    faults = consult(husky)
    silent = "no frames", "no odometry", "no calibration", "no depth"
    assert_names(faults, *silent, "nobody is subscribed")
    (no_frames,) = (fault for fault in faults if "no frames" in fault)
    assert f"{husky.namespace}/camera/color/image_raw" in no_frames and "image:=" in no_frames


@pytest.mark.parametrize(
    ("dry_run", "lag", "side"), [("false", 5, "behind"), ("true", -5, "ahead")]
)
def test_mismatches_a_rival_and_a_bad_camera_are_named(make_husky, dry_run, lag, side):
    husky = make_husky(command_type=Twist)
    husky.calibrated, husky.image_lag = False, lag
    husky.best_effort.add("goal_pose")
    husky.publisher("goal_pose", PoseStamped)
    husky.publisher("cmd_vel", Twist)
    husky.publisher("waypoints", PoseStamped)
    husky.launch(dry_run=dry_run)
    faults = consult(husky)
    mismatches = "QoS mismatch", "Twist-type", "takes nav_msgs/msg/Path"
    assert_names(faults, *mismatches, "second publisher", "uncalibrated", "skew")
    assert "stamped:=false" in "".join(faults) and f" s {side}" in "".join(faults)


THROTTLE = """
import os, signal, sys, time
while True:
    for number, seconds in ((signal.SIGSTOP, 0.1), (signal.SIGCONT, 0.001)):
        os.kill(int(sys.argv[1]), number)
        time.sleep(seconds)
"""


def test_slow_inference_is_named(make_husky):
    husky = make_husky()
    husky.launch()
    husky.await_ready()
    segmentation = husky.processes.running["segmentation"]
    husky.processes.start("throttle", [sys.executable, "-c", THROTTLE, str(segmentation.pid)])
    husky.run_until(lambda: "stopped" in husky.status() or "stale" in husky.status())
    assert "slow inference" in "".join(consult(husky))
    segmentation.kill()


@pytest.mark.parametrize(
    ("stream", "words"), [("image", "frames are too rare"), ("odom", "times: odometry stopped")]
)
def test_an_input_that_comes_and_goes_is_named(make_husky, stream, words):
    husky = make_husky()
    husky.best_effort.add(stream)
    husky.launch()
    husky.await_ready()
    silences = itertools.cycle([{stream}] * 5 + [set()] * 5)

    def stutter():
        husky.silent = next(silences)
        husky.tick()

    output = report(husky, 10, stutter)
    assert words in output or "slow inference" in output, output


def test_a_camera_that_dies_is_not_blamed_on_segmentation(make_husky):
    husky = make_husky()
    husky.launch()
    husky.await_ready()
    faults = consult(husky, 8, once_the_doctor_listens(husky, lambda: husky.silent.add("image")))
    assert_names(faults, "some came a moment ago")


def test_an_ended_segmentation_and_a_mute_publisher_are_named(make_husky):
    husky = make_husky()
    husky.launch()
    husky.await_ready()
    husky.silent = {"camera_info"}
    husky.processes.running["segmentation"].send_signal(signal.SIGINT)
    husky.processes.running["segmentation"].wait()
    assert_names(consult(husky), "no segmentation node runs", "but nothing arrives")


@pytest.mark.parametrize(
    ("number", "words"), [(signal.SIGINT, "has stopped"), (signal.SIGSTOP, "has hung")]
)
def test_a_planner_that_ends_or_hangs_meanwhile_is_named(make_husky, number, words):
    husky = make_husky()
    husky.launch()
    husky.await_ready()
    planner = husky.processes.running["povnav"]
    faults = consult(husky, 9, once_the_doctor_listens(husky, lambda: planner.send_signal(number)))
    planner.kill()
    assert words in "".join(faults), faults


def test_a_short_consultation_waits_for_a_stream_that_is_slow_to_start(make_husky):
    husky = make_husky()
    husky.launch()
    husky.await_ready()
    calibration, subscribed_at = husky.publisher("camera_info", CameraInfo), time.monotonic()

    def answer_late():
        nonlocal subscribed_at
        if calibration.get_subscription_count() < 2:
            subscribed_at = time.monotonic()
        husky.silent = {"camera_info"} if time.monotonic() < subscribed_at + 1.5 else set()
        husky.tick()

    assert_names(consult(husky, 1, answer_late))


def test_a_covered_lens_and_a_missing_mount_are_named(make_husky):
    husky = make_husky()
    husky.image = lambda: np.zeros((LENS.height, LENS.width, 3), np.uint8)
    husky.launch(params="")
    assert_names(consult(husky), "the lens is covered", "mount is unknown")
    assert not (husky.folder / "grid.png").exists()


def test_an_unheard_emergency_stop_and_a_mistyped_imu_are_named(make_husky):
    husky = make_husky()
    husky.has_emergency_stop = False
    husky.node.create_publisher(Imu, "sensors/imu_0/data", 1)
    husky.launch(imu="sensors/imu_0/dta")
    faults = consult(husky)
    assert_names(faults, "no emergency stop", "no IMU")
    assert "sensors/imu_0/data. Name one with imu:=" in "".join(faults)


def test_the_verdict_is_on_the_robot_now_and_not_on_its_last_goal(make_husky):
    husky = make_husky()
    husky.launch()
    husky.await_ready()
    husky.connect("goal_pose", PoseStamped)
    husky.send("goal_pose", husky.goal(5, 0, "map"))
    husky.run_until(lambda: "refused" in husky.status())
    assert_names(consult(husky))
    husky.send("goal_pose", husky.goal(9, 0))
    husky.run_until(lambda: husky.velocity.linear > 0)
    husky.pressed = True
    faults = consult(husky)
    assert any(word in "".join(faults) for word in ("stop is pressed", "slow inference"))
