"""From depth messages to metres in the colour camera's view, and the mount from TF."""

import struct
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace as Message

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from afrda_simulation.gazebo.husky import CAMERA
from povnav_planner import Pose
from povnav_planner.depth import DepthFrames, metres_of
from povnav_planner.inputs import Inputs
from povnav_planner.mounting import mount_in_use
from povnav_planner.navigation.frames import Transforms
from povnav_planner.node_settings import NodeSettings
from support.views import ground_depth

METRES = np.float32([[0, 0.5, 1.25], [4, 0, 9.5]])
MILLIMETRES = (1000 * METRES).astype("<u2")
WIDER = replace(CAMERA, y=0.06, pitch=0.4, fx=0.7 * CAMERA.fx, fy=0.7 * CAMERA.fy)


def header(frame="colour", time=10.0):
    return Message(frame_id=frame, stamp=Message(sec=int(time), nanosec=round(time % 1 * 1e9)))


def raw(samples, encoding="32FC1", padding=0, **where):
    rows = np.pad(samples.view(np.uint8), [(0, 0), (0, padding)])
    return Message(
        header=header(**where), encoding=encoding, data=rows.tobytes(), step=rows.shape[1],
        height=len(samples), width=samples.shape[1], is_bigendian=samples.dtype.byteorder == ">",
    )  # fmt: skip


def compressed(samples, encoding, scale=0.0, offset=0.0):
    data = struct.pack("<iff", 0, scale, offset) + cv2.imencode(".png", samples)[1].tobytes()
    return Message(format=f"{encoding}; compressedDepth png", data=data)


def calibration(lens, frame="colour"):
    return Message(
        header=header(frame), width=lens.width, height=lens.height, distortion_model="plumb_bob",
        k=[lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1], d=[], binning_x=0, binning_y=0,
        roi=Message(x_offset=0, y_offset=0, width=0, height=0),
    )  # fmt: skip


def aligned(*messages, lens=None, stamp=10.0, camera=CAMERA, has_tf=True, **options):
    frames, transforms = DepthFrames(), Transforms()
    frames.calibration = lens and calibration(lens, "depth")
    for name, one in {"colour": camera, "depth": lens}.items() if lens and has_tf else ():
        turn = Rotation.from_matrix(one.optical_axes.T).as_quat()
        transforms.add("base_link", name, one.position, turn)
    for message in messages:
        frames.add(message)
    return frames.aligned(stamp, camera, calibration(camera), transforms, stamp, **options)


def assert_shows(depth, wall, camera=CAMERA):
    truth = ground_depth(camera.resized(*depth.shape[::-1]), wall)
    assert depth.dtype == np.float32 and depth.shape[1] <= 320 and (depth > 0).mean() > 0.9
    assert np.quantile(np.abs(depth / truth - 1)[depth > 0], 0.99) < 0.025


INVERSE = np.where(METRES > 0, 10100 / METRES.clip(0.1) - 1009, 0).round().astype("<u2")


@pytest.mark.parametrize(
    "message",
    [
        raw(MILLIMETRES, "16UC1"),
        raw(MILLIMETRES.astype(">u2"), "16UC1", padding=3),
        raw(np.where(METRES > 0, METRES, np.float32([[np.nan], [np.inf]])), padding=4),
        compressed(MILLIMETRES, "16UC1"),
        compressed(INVERSE, "32FC1", 10100, -1009),
    ],
)
def test_every_encoding_gives_the_same_metres(message):
    assert metres_of(message) == pytest.approx(METRES, abs=0.005)


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        (raw(MILLIMETRES, "rgb8"), "not 16UC1 or 32FC1"),
        (raw(MILLIMETRES, "32FC1"), "truncated"),
        (Message(format="16UC1; compressedDepth rvl", data=bytes(40)), "format to png"),
        (compressed(np.zeros((2, 2), np.uint8), "16UC1"), "16-bit"),
    ],
)
def test_what_is_no_depth_is_named(message, complaint):
    with pytest.raises(ValueError, match=complaint):
        metres_of(message)


@given(st.integers(0, 90), st.binary(max_size=4))
def test_a_damaged_message_reads_or_is_refused_cleanly(position, damage):
    message = compressed(INVERSE, "32FC1", 10100, -1009)
    message.data = message.data[:position] + damage + message.data[position + len(damage) :]
    with suppress(ValueError):
        assert np.isfinite(metres_of(message)).all()


def test_aligned_depth_is_decimated_and_the_nearest_in_time_is_taken():
    frames = [raw(ground_depth(CAMERA, wall), time=9.9 + wall / 30) for wall in (2, 3, 4)]
    assert_shows(aligned(*frames, stamp=10.01), 3)


@pytest.mark.parametrize("distortion", [(), (-0.1, 0.02, 0.0, 0.0)])
def test_depth_from_another_lens_is_registered_through_tf(distortion):
    camera = replace(CAMERA, distortion=distortion)
    depth = aligned(raw(ground_depth(WIDER, 3), frame="depth"), lens=WIDER, camera=camera)
    points = np.array([(1.4, 0.4, 0), (2, -0.8, 0), (3, 1, 0.5), (3, -1.2, 0.2)])
    columns, rows = np.rint(camera.resized(*depth.shape[::-1]).project(points)).astype(int).T
    truth = (points - camera.position) @ camera.optical_axes[2]
    assert depth[rows, columns] == pytest.approx(truth, rel=0.02)
    if not distortion:
        assert_shows(depth, 3)


def test_older_depth_is_moved_to_the_masks_instant():
    earlier = replace(CAMERA, x=0.4 * np.cos(0.04) - 0.15, y=0.4 * np.sin(0.04), yaw=0.04)
    poses = {9.875: Pose(-0.15, 0, 0.04), 10.0: Pose(0, 0, 0)}
    assert_shows(aligned(raw(ground_depth(earlier, 2), time=9.875), pose_at=poses.get), 2)


def test_a_frame_that_repeats_while_the_robot_moves_is_refused_unless_it_is_blank():
    frames, ground = DepthFrames(), ground_depth(CAMERA.resized(64, 48))

    def see(depth, time, metres):
        frames.add(raw(depth, time=time))
        view = CAMERA, calibration(CAMERA), Transforms()
        return frames.aligned(time, *view, time, lambda _: Pose(metres, 0, 0))

    assert see(ground, 1, 0).any() and see(ground, 2, 0.4).any()
    with pytest.raises(ValueError, match="repeats one frame"):
        see(ground, 3, 0.6)
    assert see(ground + np.float32(0.001), 4, 0.6).any()
    assert not (see(np.zeros_like(ground), 5, 1) + see(np.zeros_like(ground), 6, 2)).any()


def test_depth_that_cannot_be_placed_says_why():
    depth = ground_depth(CAMERA)
    for complaint, messages, options in (
        ("no depth yet", [], {}),
        ("depth stopped", [raw(depth, time=9.7)], {}),
        ("not the shape", [raw(depth[:360])], {}),
        ("depth_info has not come", [raw(depth, frame="depth")], {}),
        ("'depth' cannot be resolved to 'colour'", [raw(depth, frame="depth")], {"lens": WIDER}),
    ):
        with pytest.raises(ValueError, match=complaint):
            aligned(*messages, has_tf=False, **options)


def test_parameters_lie_over_tf_and_a_measured_mount_ignores_it():
    by_tf = {"x": 0.3, "y": 0.1, "z": 0.6, "pitch": 0.2, "yaw": 0.0, "roll": 0.0}

    def mount(changes=(), **given):
        settings = NodeSettings.from_parameters({f"camera.{key}": given[key] for key in given})
        return mount_in_use(settings, lambda: by_tf | dict(changes))

    assert mount(pitch=0.3) == by_tf | {"pitch": 0.3}
    assert mount(x=0.3, z=0.6, pitch=0.2) == by_tf | {"y": 0.0}
    assert mount({"roll": -3.1416}, roll=3.14)["roll"] == 3.14
    with pytest.raises(ValueError, match=r"upside down: set camera\.roll"):
        mount({"roll": -3.1416})
    with pytest.raises(ValueError, match=r"mend TF: parameter camera\.z must be"):
        mount({"z": 0.0})


def test_an_imu_that_tf_lacks_is_refused_with_the_remedy():
    inputs, level = Inputs(NodeSettings()), Message(x=0, y=0, z=0, w=1)
    inputs.supervised.transforms.add("odom", "base_link", (0, 0, 0), (0, 0, 0, 1))
    place = Message(pose=Message(position=Message(x=0, y=0), orientation=level))
    rest = Message(twist=Message(linear=Message(x=0), angular=Message(z=0)))
    odometry = Message(header=header("odom"), child_frame_id="base_link", pose=place, twist=rest)
    inputs.receive("odom", odometry, 10)
    imu = Message(header=header("imu"), orientation=level, orientation_covariance=[0])
    inputs.receive("imu", imu, 10)
    assert "set localisation.imu_is_aligned" in inputs.supervised.supervisor.problem(10)
