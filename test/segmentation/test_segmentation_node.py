import os
import time
import uuid
from collections import defaultdict

import cv2
import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String

from afrda_segmentation.images import read_rgb
from afrda_segmentation.model_folder import SHIPPED_MODEL
from afrda_segmentation.ros import middleware
from afrda_segmentation.ros.messages import image_message
from afrda_segmentation.ros.node import SegmentationNode


class Shoot:
    """The node, a camera, and what is heard on the node's topics."""

    def __init__(self):
        self.node, self.heard = SegmentationNode(), defaultdict(list)
        self._camera = self.node.create_publisher(Image, "image", 1)
        self._rng, self.stamp = np.random.default_rng(0), Header().stamp
        topics = dict.fromkeys(("navigability", "cost", "people"), Image)
        for topic, kind in (topics | {"doubt": String, "diagnostics": DiagnosticArray}).items():
            self.node.create_subscription(kind, topic, self.heard[topic].append, 10)

    def film_until(self, condition, frame_id, brightest=255, scene=0):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            rgb = cv2.resize(self._rng.integers(0, brightest, (24, 32, 3), np.uint8), (160, 120))
            self._camera.publish(
                image_message(rgb + scene, Header(stamp=self.stamp, frame_id=frame_id))
            )
            for _ in range(10):
                rclpy.spin_once(self.node, timeout_sec=0.01)

    def reports(self, words):
        return sum(words in one.status[0].message for one in self.heard["diagnostics"])

    def frames_on(self, topic):
        return {image.header.frame_id for image in self.heard[topic]}


@pytest.fixture
def shoot(request):
    options = getattr(request, "param", [])
    rclpy.init(args=["--ros-args", "-r", f"__ns:=/t{uuid.uuid4().hex}", *options])
    try:
        yield Shoot()
    finally:
        rclpy.shutdown()


def test_a_back_end_that_fails_in_mid_drive_publishes_no_mask(shoot):
    shoot.film_until(lambda: shoot.heard["navigability"], "before")
    shoot.node._segmenter.backend._session = None
    shoot.film_until(lambda: shoot.reports("Runtime failed") > 5, "after")
    assert shoot.frames_on("navigability") == {"before"}


def test_a_trusted_frame_gives_cost_and_people_and_a_dark_one_only_a_doubt(shoot):
    heard, topics = shoot.heard, ("navigability", "cost", "people")
    shoot.film_until(lambda: all(map(heard.get, topics)) and String() in heard["doubt"], "day")
    shoot.film_until(lambda: shoot.reports("dark") > 5 and heard["doubt"][-1].data, "night", 12)
    assert "dark" in heard["doubt"][-1].data
    for topic in topics:
        assert shoot.frames_on(topic) == {"day"} and heard[topic][-1].encoding == "mono8"
    mask, cost, people = (np.array(heard[topic][-1].data) for topic in topics)
    assert np.array_equal(cost == 255, mask == 0) and not (people & mask).any()


@pytest.mark.parametrize("shoot", [["-p", "upside_down:=true"]], indirect=True)
def test_a_hanging_cameras_frame_is_read_upright_and_its_mask_hangs_too(shoot, segmenter):
    upright = cv2.resize(read_rgb(SHIPPED_MODEL / "self_check.png"), (160, 120)).clip(0, 250)
    shoot.film_until(lambda: shoot.heard["navigability"], "", 2, upright[::-1, ::-1])
    mask = np.reshape(shoot.heard["navigability"][0].data, (120, 160))[::-1, ::-1]
    expected = segmenter.segment(upright).navigability
    assert 5 * (mask != expected).sum() < (mask[::-1, ::-1] != expected).sum()


@pytest.mark.parametrize("shoot", [["-p", "use_sim_time:=true"]], indirect=True)
def test_in_simulated_time_the_frames_are_the_clock(shoot):
    assert "/clock" not in [one.topic_name for one in shoot.node.subscriptions]
    shoot.stamp.sec = 42
    shoot.film_until(lambda: shoot.reports("segmenting"), "")
    assert shoot.heard["diagnostics"][-1].header.stamp.sec == 42


VARIABLES = (*middleware.PROFILE_VARIABLES, middleware.TRANSPORTS_VARIABLE)


@pytest.mark.parametrize("own", [None, *VARIABLES, *middleware.LOCAL_PROFILES])
def test_a_users_own_middleware_profile_is_left_alone(own, tmp_path, monkeypatch):
    users = {own: "mine.xml"} if own in VARIABLES else {}
    monkeypatch.setattr(os, "environ", dict(users))
    monkeypatch.chdir(tmp_path)
    if own in middleware.LOCAL_PROFILES:
        (tmp_path / own).touch()
    middleware.offer_fast_dds_profile()
    offered = {name: value for name, value in os.environ.items() if users.get(name) != value}
    assert [os.path.isfile(path) for path in offered.values()] == ([] if own else [True])
