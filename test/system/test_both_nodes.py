"""Real frames through the shipped model and the planner, in separate processes."""

import array
import signal

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage, Image

from afrda_segmentation.images import read_rgb
from afrda_simulation.gazebo.husky import CAMERA
from povnav_planner import Pose
from support.rig import Rig, running

TRAIL_FRAME = "0181"  # a trail that leads off to the left, between thickets


def noisy(rgb):
    rng = np.random.default_rng(0)
    return lambda: cv2.add(rgb, rng.integers(0, 3, rgb.shape, np.uint8))


@pytest.fixture(scope="module")
def frame(ycor):
    return cv2.resize(read_rgb(ycor / "frames" / TRAIL_FRAME / "rgb.jpg"), (640, 340))


def start_nodes(rig):
    rig.camera, rig.image_topic = CAMERA.resized(640, 340), "image"
    rig.start("afrda_segmentation", "segmentation")
    rig.start_planner()


@pytest.fixture(scope="module")
def shared(colcon, tmp_path_factory):
    with running(Rig, colcon, tmp_path_factory.mktemp("nodes")) as rig:
        start_nodes(rig)
        rig.listen("navigability", Image)
        yield rig


@pytest.fixture
def stack(shared, frame):
    shared.image = noisy(frame)
    shared.start_afresh()
    return shared


@pytest.mark.parametrize("leftwards", [1, -1])
def test_the_robot_turns_towards_the_trail(stack, frame, leftwards):
    stack.image = noisy(frame if leftwards > 0 else cv2.flip(frame, 1))
    stack.start_afresh()
    stack.drive(12, 0)  # dead ahead, so only the image can choose the side
    stack.run(1.0)
    linear, angular = np.mean(stack.commands[-5:], axis=0)
    assert linear > 0, stack.status()
    assert angular * leftwards > 0.1
    mask = stack.received["navigability"][-1]
    assert (mask.encoding, mask.width, mask.header.frame_id) == ("mono8", 640, "optical")


def test_a_best_effort_compressed_camera_is_matched_and_a_dead_segmenter_stops_it(rig, frame):
    start_nodes(rig)
    camera = noisy(frame[..., ::-1].copy())
    rig.best_effort.add("image")
    rig.image = lambda: CompressedImage(
        format="jpeg", data=array.array("B", cv2.imencode(".jpg", camera())[1].tobytes())
    )
    rig.drive()
    assert rig.status("segmentation") == "segmenting"
    rig.processes.running["segmentation"].kill()
    rig.assert_stops("navigability stopped")


@pytest.mark.parametrize("fault", ["frozen", "dark", "dead"])
def test_a_failed_camera_stops_the_robot(stack, frame, fault):
    stack.drive()
    stack.received["diagnostics"].clear()
    if fault == "dead":
        stack.silent = {"image"}
    else:
        stack.image = (lambda: stack.last_image) if fault == "frozen" else noisy(0 * frame)
    stack.assert_stops("navigability stopped")
    reason = "no frames" if fault == "dead" else fault
    stack.wait_until(lambda: stack.ever_said(reason))


def test_a_hung_segmenter_stops_the_robot(stack):
    stack.drive()
    segmentation = stack.processes.running["segmentation"]
    segmentation.send_signal(signal.SIGSTOP)
    try:
        stack.assert_stops("navigability stopped")
    finally:
        segmentation.send_signal(signal.SIGCONT)


def test_turning_wheels_before_a_still_picture_are_stuck(stack, frame):
    # All ground, so that the mask shows nothing and only the picture can tell.
    stack.image = noisy(cv2.resize(frame[250:320, 150:400], (640, 340)))
    stack.start_afresh()
    stack.drive()
    for _ in range(30):
        stack.pose = Pose(stack.pose.x + 0.04, 0.0, 0.0)
        stack.tick()
    stack.assert_stops("stuck")
