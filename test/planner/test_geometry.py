import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afrda_simulation.gazebo.husky import CAMERA, ROBOT
from povnav_planner import Planner, Pose, Tilt
from povnav_planner.geometry import STOP, Velocity
from povnav_planner.odometry import PoseHistory, attitude
from povnav_planner.povnav.hog import pareto_front
from povnav_planner.povnav.pog import peripheral_goal


def test_the_optical_axis_meets_the_ground_where_trigonometry_says():
    ahead = CAMERA.x + CAMERA.z / math.tan(CAMERA.pitch)
    np.testing.assert_allclose(CAMERA.project([ahead, 0]), (CAMERA.cx, CAMERA.cy))
    assert CAMERA.project([ahead, 0.5])[0] < CAMERA.cx
    assert np.isnan(CAMERA.project([-3, 0])).all()
    halfway = np.add(CAMERA.position, (ahead, 0.5, 0)) / 2
    np.testing.assert_allclose(CAMERA.project(halfway), CAMERA.project([ahead, 0.5]))


def test_a_lowered_nose_lifts_the_ground_in_the_image_and_roll_lifts_its_right_side():
    sides = [(4, 1), (4, -1)]
    assert (replace(CAMERA, tilt=Tilt(0, 0.1)).project(sides) < CAMERA.project(sides))[:, 1].all()
    left, right = replace(CAMERA, tilt=Tilt(0.1, 0)).project(sides)[:, 1]
    assert right < left


def test_a_mount_can_be_turned_and_rolled():
    turned, ahead = replace(CAMERA, x=0.0, yaw=0.2), 3 * np.array([math.cos(0.2), math.sin(0.2)])
    assert turned.project(ahead)[0] == pytest.approx(CAMERA.cx)
    left, right = replace(CAMERA, roll=0.1).project([(4, 1), (4, -1)])[:, 1]
    assert right < left


def test_distortion_is_opencvs():
    camera = replace(CAMERA, distortion=(-0.2, 0.05, 0.003, -0.002, 0.01, 0.02, 0.001, 0.002))
    ground = np.random.default_rng(0).uniform((1.5, -0.8), (5, 0.8), (50, 2))
    optical = (np.insert(ground, 2, 0, axis=1) - camera.position) @ camera.optical_axes.T
    matrix = np.array([(camera.fx, 0, camera.cx), (0, camera.fy, camera.cy), (0, 0, 1)])
    expected, _ = cv2.projectPoints(optical, np.zeros(3), np.zeros(3), matrix, camera.distortion)
    np.testing.assert_allclose(camera.project(ground), expected.reshape(-1, 2), atol=1e-6)


def test_ground_far_to_the_side_is_not_folded_into_the_image():
    camera = replace(CAMERA, distortion=(-0.3, 0, 0, 0))
    assert not camera.contains(camera.project([2.0, 3.0]))


@pytest.mark.parametrize(
    ("degrees", "pixel"),
    [(0, (319.5, 0)), (90, (0, 479)), (-90, (639, 479)), (135, (159.75, 479)), (180, (319.5, 479))],
)
def test_pog_landmarks(degrees, pixel):
    assert peripheral_goal(math.radians(degrees), CAMERA) == pytest.approx(pixel)


@given(st.floats(-math.pi, math.pi))
def test_the_pog_is_on_the_border_on_the_goals_side(bearing):
    column, row = peripheral_goal(bearing, CAMERA)
    assert min(column, row, 639 - column, 479 - row) == pytest.approx(0, abs=1e-6)
    assert (319.5 - column) * bearing >= 0


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, unique=True))
def test_the_pareto_front_is_what_nothing_dominates(candidates):
    undominated = {
        index
        for index, one in enumerate(candidates)
        if not any(
            other != one and other[0] <= one[0] and other[1] <= one[1] for other in candidates
        )
    }
    assert set(pareto_front(*np.transpose(candidates))) == undominated


def test_poses_are_interpolated_across_the_yaw_seam_and_not_invented():
    history = PoseHistory()
    history.add(1.0, Pose(0, 0, 3.1), STOP)
    history.add(1.1, Pose(-0.1, 0, -3.1), Velocity(1.0, 0.0))
    assert history.at(1.05) == pytest.approx((-0.05, 0, math.pi))
    assert history.at(1.2).x == pytest.approx(-0.2, abs=0.001)
    assert history.at(0.9) is None
    assert history.at(1.5) is None


def test_attitude_follows_rep_103():
    from scipy.spatial.transform import Rotation

    tilt, yaw = attitude(*Rotation.from_euler("xyz", [0.1, -0.2, 2.0]).as_quat())
    assert (*tilt, yaw) == pytest.approx((0.1, -0.2, 2.0))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"fx": 0}, "fx must be a positive"),
        ({"z": math.nan}, "z must be"),
        ({"pitch": 20}, "in radians"),
        ({"pitch": -0.5}, "sees no ground"),
    ],
)
def test_an_impossible_camera_is_refused(change, complaint):
    with pytest.raises(ValueError, match=complaint):
        Planner(replace(CAMERA, **change), ROBOT)
