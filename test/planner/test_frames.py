import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from povnav_planner.navigation.frames import TransformError, Transforms, camera_mount
from povnav_planner.navigation.localiser import Localiser
from povnav_planner.navigation.settings import Localisation

UNTURNED, OPTICAL = (0, 0, 0, 1), (-0.5, 0.5, -0.5, 0.5)


def turned(roll=0.0, pitch=0.0, yaw=0.0):
    return Rotation.from_euler("xyz", [roll, pitch, yaw])


@given(st.integers(0, 2**32 - 1))
def test_any_two_frames_of_a_tree_are_joined(seed):
    rng, transforms, poses = np.random.default_rng(seed), Transforms(), [np.eye(4)]
    for child in range(1, 7):
        parent, quaternion, link = rng.integers(child), rng.normal(size=4), np.eye(4)
        quaternion /= np.linalg.norm(quaternion)
        link[:3, :3], link[:3, 3] = Rotation.from_quat(quaternion).as_matrix(), rng.normal(size=3)
        transforms.add(f"/f{parent}", f"f{child}", link[:3, 3], quaternion)
        poses.append(poses[parent] @ link)
    target, source = rng.integers(7, size=2)
    found = transforms.lookup(f"f{target}", f"f{source}", 0.0)
    assert poses[target] @ found == pytest.approx(poses[source], abs=1e-9)


def test_only_a_stale_link_between_the_two_frames_matters():
    transforms = Transforms()
    transforms.add("map", "odom", (1, 0, 0), UNTURNED, stamp=10.0)
    transforms.add("odom", "base_link", (1, 0, 0), UNTURNED, stamp=0.0)
    transforms.add("base_link", "camera", (1, 0, 0), UNTURNED)
    assert transforms.lookup("map", "odom", 10.5)[0, 3] == 1
    assert transforms.lookup("base_link", "camera", 10.5)[0, 3] == 1
    with pytest.raises(TransformError, match=r"'camera' and 'map' is stale: 'odom' to 'base_link'"):
        transforms.lookup("map", "camera", 10.5)
    riding = [transforms.rides_on(one, "base_link") for one in ("camera", "odom", "map", "moon")]
    assert riding == [True, False, False, False]


def test_a_loop_or_a_broken_transform_does_no_harm():
    transforms = Transforms()
    transforms.add("a", "b", (0, 0, 0), UNTURNED)
    transforms.add("b", "a", (0, 0, 0), UNTURNED)
    with pytest.raises(ValueError, match="from 'a' to 'c'"):
        transforms.add("a", "c", (math.nan, 0, 0), UNTURNED)
    with pytest.raises(TransformError, match="'c' cannot be resolved to 'a'"):
        transforms.lookup("a", "c", 0.0)


@pytest.mark.parametrize("frame", ["link", "optical"])
@pytest.mark.parametrize(("roll", "pitch", "yaw"), [(0, 0.35, 0), (3.1, 1.2, -0.2)])
@pytest.mark.parametrize(("body", "z"), [("base_link", 0.7), ("base_footprint", 0.57)])
def test_the_mount_is_measured_from_the_ground(frame, roll, pitch, yaw, body, z):
    transforms = Transforms()
    transforms.add(body, "link", (0.4, 0.1, 0.57), turned(roll, pitch, yaw).as_quat())
    transforms.add("link", "optical", (0, 0, 0), OPTICAL)
    mount = {"x": 0.4, "y": 0.1, "z": z, "roll": roll, "pitch": pitch, "yaw": yaw}
    assert camera_mount(transforms, body, frame, 0.13, 0.0) == pytest.approx(mount)


def test_an_imu_mounted_any_way_gives_the_bodys_tilt():
    localiser, mount, body = Localiser(Localisation()), turned(3.1, 0, 1.6), turned(0.1, -0.2, 2)
    localiser.body_frame = "base_link"
    assert localiser.tilt_of("imu", body.as_quat()) == pytest.approx((0.1, -0.2))
    localiser.transforms.add("base_link", "imu", (0, 0, 0.2), mount.as_quat())
    assert localiser.tilt_of("imu", (body * mount).as_quat()) == pytest.approx((0.1, -0.2))
    with pytest.raises(TransformError, match="'other' cannot be resolved to 'base_link'"):
        localiser.tilt_of("other", body.as_quat())
