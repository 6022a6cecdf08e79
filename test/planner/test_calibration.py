"""CameraInfo as drivers publish it."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import CameraInfo, RegionOfInterest
from std_msgs.msg import Header

from afrda_simulation.gazebo.husky import CAMERA, ROBOT
from povnav_planner import Planner
from povnav_planner.calibration import camera_of
from povnav_planner.inputs import Inputs
from povnav_planner.node_settings import NodeSettings
from support.rig import MOUNT
from support.views import ORIGIN, view

PLACE = {"x": 0.4, "y": 0.0, "z": 0.7, "pitch": 0.35}
GROUND = np.random.default_rng(0).uniform((1.5, -0.8), (5, 0.8), (50, 2))
MATRIX = np.array([(400, 0, 322), (0, 402, 236), (0, 0, 1.0)])
BARREL = [-0.2, 0.05, 0.003, -0.002, 0.01, 0.02, 0.001, 0.002, 0.003, -0.001, 0.002, 0.001]
BARREL += [0.02, -0.01]
FISH = [0.05, -0.02, 0.004, 0.001]
PROJECTION = [300.0, 0, 310, -36, 0, 301, 240, 0, 0, 0, 1, 0]


def info(model="plumb_bob", d=(), k=MATRIX, size=(640, 480), **rest):
    k = np.ravel(k).astype(float)
    return CameraInfo(width=size[0], height=size[1], distortion_model=model, d=d, k=k, **rest)


def matrix(fx, fy, cx, cy):
    return [fx, 0, cx, 0, fy, cy, 0, 0, 1]


def assert_projects_as(camera, project, coefficients):
    optical = (np.insert(GROUND, 2, 0, axis=1) - camera.position) @ camera.optical_axes.T
    expected, _ = project(optical[None], np.zeros(3), np.zeros(3), MATRIX, np.array(coefficients))
    np.testing.assert_allclose(camera.project(GROUND), expected.reshape(-1, 2), atol=1e-6)


@pytest.mark.parametrize("count", [1, 2, 4, 5, 6, 8, 12, 14])
@pytest.mark.parametrize(
    "model", ["plumb_bob", "rational_polynomial", "radtan", "Inverse Brown Conrady", "Plumb Bob"]
)
def test_a_pinholes_distortion_is_opencvs_under_any_name_and_length(model, count):
    camera = camera_of(info(model, BARREL[:count]), PLACE)
    assert_projects_as(camera, cv2.projectPoints, BARREL[:count] + [0] * (14 - count))


@pytest.mark.parametrize("d", [[], [0.0] * 4, FISH, [*FISH, 0.0], FISH + [0.0] * 4])
@pytest.mark.parametrize("model", ["equidistant", "fisheye", "Kannala Brandt4"])
def test_a_fisheye_is_opencvs_even_without_coefficients(model, d):
    camera = camera_of(info(model, d), PLACE)
    assert_projects_as(camera, cv2.fisheye.projectPoints, (d + [0.0] * 4)[:4])


@pytest.mark.parametrize(
    ("topic", "setting", "focal"),
    [
        ("/camera/image_rect_color/compressed", "auto", 300),
        ("/zed/zed_node/rgb/color/rect/image", "auto", 300),
        ("/direct/color_corrected/image_raw", "auto", 400),
        ("/camera_0/color/image", "rectified", 300),
        ("/camera/color/image_rect_raw", "raw", 400),
    ],
)
def test_rectified_frames_go_by_p(topic, setting, focal):
    inputs = Inputs(NodeSettings.from_parameters(MOUNT | {"camera_image": setting}), topic)
    inputs.receive("camera_info", info("equidistant", FISH, p=PROJECTION), 0.0)
    camera = inputs.supervised.planner.camera
    assert (camera.fx, camera.fisheye, any(camera.distortion)) == (focal, *[focal == 400] * 2)


def test_a_crop_and_uneven_binning_move_the_pixels():
    roi = RegionOfInterest(x_offset=200, y_offset=80, width=400, height=400)
    cropped = camera_of(info(roi=roi, binning_x=2), PLACE)
    whole = camera_of(info(), PLACE).project(GROUND)
    assert (cropped.width, cropped.height) == (200, 400)
    np.testing.assert_allclose(cropped.project(GROUND), (whole - (200.5, 80)) / (2, 1))


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        (info(size=(1280, 960)), "principal point"),
        (info(size=(320, 240)), "principal point"),
        (info(k=matrix(600, 600, 424, 240)), "principal point"),
        (info(k=np.eye(3)), "principal point"),
        (info(k=matrix(1.93, 1.93, 320, 240)), "is it in pixels"),
        (info(k=matrix(40_000, 40_000, 320, 240)), "is it in pixels"),
        (info(k=matrix(400, 40, 320, 240)), "differs too much"),
        (info(k=matrix(400, 400, 320, math.nan)), "finite"),
        (info(size=(0, 0)), "width"),
        (info(d=[-9.0, 0.0, 0.0, 0.0]), "distortion .* cannot be"),
        (info(d=[900.0, 0.0, 0.0, 0.0]), "distortion .* cannot be"),
        (info("equidistant", BARREL[:5]), "4 coefficients, not 5"),
        (info("double_sphere", [0.1, 0.5]), "'double_sphere' is not supported"),
        (info("", FISH), "not supported"),
        (info(roi=RegionOfInterest(x_offset=400, width=400, height=400)), "roi"),
    ],
)
def test_a_calibration_that_cannot_be_true_is_refused_by_name(message, complaint):
    with pytest.raises(ValueError, match=complaint):
        camera_of(message, PLACE)


def test_rectified_frames_of_a_distorting_lens_need_p():
    assert camera_of(info(), PLACE, rectified=True).fx == 400
    with pytest.raises(ValueError, match="P, which"):
        camera_of(info(d=BARREL[:5]), PLACE, rectified=True)


@pytest.mark.parametrize(
    ("frame", "refused"), [("color_optical_frame", True), ("/depth_optical_frame", 0), ("1", 0)]
)
def test_another_cameras_calibration_is_refused(frame, refused):
    inputs = Inputs(NodeSettings.from_parameters(MOUNT))
    inputs.receive("camera_info", info(header=Header(frame_id="depth_optical_frame")), 0.0)
    assert ("another camera's" in inputs.plan(0.0, view(), 0.0, frame).reason) == refused


@given(st.floats(-0.5, 0.5), st.sampled_from([(), tuple(BARREL)]))
def test_half_a_turn_mirrors_every_pixel(roll, distortion):
    hanging = replace(CAMERA, cx=300.0, cy=250.0, roll=math.pi + roll, distortion=distortion)
    upright = hanging.half_turned()
    assert hanging.upside_down and not upright.upside_down
    np.testing.assert_allclose(upright.project(GROUND), (639, 479) - hanging.project(GROUND))


def first_plan(camera, mask):
    planner = Planner(camera, ROBOT)
    planner.set_goal(9, 1)
    return planner.step(mask, ORIGIN, 0.0)


def test_a_camera_that_hangs_plans_as_an_upright_one():
    mask = view((3, 0.4, 0.3))
    upright = first_plan(CAMERA, mask)
    hanging = first_plan(CAMERA.half_turned(), mask[::-1, ::-1])
    assert upright.linear > 0
    assert (hanging.linear, hanging.angular) == pytest.approx((upright.linear, upright.angular))
    for ours, theirs in ((hanging.pog, upright.pog), (hanging.hog, upright.hog)):
        np.testing.assert_allclose(np.add(ours, theirs), (639, 479), atol=1)


def test_a_camera_on_its_side_is_refused():
    with pytest.raises(ValueError, match="on its side"):
        NodeSettings.from_parameters({"camera.roll": 1.57})
