import os
import time
import uuid

import cv2
import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from afrda_segmentation.ros import middleware
from afrda_segmentation.ros.messages import image_message
from afrda_segmentation.ros.node import SegmentationNode


def test_a_back_end_that_fails_in_mid_drive_publishes_no_mask():
    rclpy.init(args=["--ros-args", "-r", f"__ns:=/t{uuid.uuid4().hex}"])
    try:
        node, masks, reports = SegmentationNode(), [], []
        node.create_subscription(Image, "navigability", masks.append, 10)
        node.create_subscription(DiagnosticArray, "diagnostics", reports.append, 10)
        camera, rng = node.create_publisher(Image, "image", 1), np.random.default_rng(0)

        def film_until(condition, frame_id):
            deadline = time.monotonic() + 60
            while not condition():
                assert time.monotonic() < deadline
                rgb = cv2.resize(rng.integers(0, 256, (24, 32, 3), np.uint8), (160, 120))
                camera.publish(image_message(rgb, Header(frame_id=frame_id)))
                for _ in range(5):
                    rclpy.spin_once(node, timeout_sec=0.02)

        film_until(lambda: masks, "before")
        node._segmenter.backend._session = None
        film_until(
            lambda: sum("Runtime failed" in one.status[0].message for one in reports) > 5, "after"
        )
        assert {mask.header.frame_id for mask in masks} == {"before"}
    finally:
        rclpy.shutdown()


@pytest.mark.parametrize("own", [None, *middleware.PROFILE_VARIABLES, *middleware.LOCAL_PROFILES])
def test_a_users_own_middleware_profile_is_left_alone(own, tmp_path, monkeypatch):
    users = {own: "mine.xml"} if own in middleware.PROFILE_VARIABLES else {}
    monkeypatch.setattr(os, "environ", dict(users))
    monkeypatch.chdir(tmp_path)
    if own in middleware.LOCAL_PROFILES:
        (tmp_path / own).touch()
    middleware.offer_fast_dds_profile()
    offered = {name: value for name, value in os.environ.items() if users.get(name) != value}
    assert [os.path.isfile(path) for path in offered.values()] == ([] if own else [True])
