"""The ground that the robot went on to cross."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afrda_segmentation.images import write_image
from afrda_simulation.gazebo.husky import CAMERA
from afrda_training.drive.driven_ground import without_hazards
from afrda_training.drive.stored import StoredDrive
from afrda_training.drive.track import Reading, later_path, track_mask
from afrda_training.recipe import Target
from afrda_training.taxonomy import FOREST
from povnav_planner import Pose
from povnav_planner.geometry import Velocity
from support.drives import MOUNT, frames, mounted, write_bag
from support.mock_husky import LENS

RATE = 20


def driven(*legs, start=(0, 0, 0)):
    """Each leg is a speed, a turn rate and seconds."""
    readings = [Reading(0.0, Pose(*start))]
    for speed, turn, seconds in legs:
        for _ in range(round(seconds * RATE)):
            stamp, pose, _ = readings[-1]
            readings.append(
                Reading(stamp + 1 / RATE, pose.advanced(Velocity(speed, turn), 1 / RATE))
            )
    return readings


def is_marked(mask, point, camera=CAMERA):
    column, row = camera.project(point).round().astype(int)
    return mask[row, column]


@given(st.floats(-0.12, 0.12), st.tuples(*[st.floats(-3, 3)] * 3), st.floats(0, 0.049))
def test_the_track_lies_where_the_robot_went_and_not_beside_it(turn, start, stamp):
    readings = driven((0.5, turn, 10), start=start)
    path = later_path(stamp, readings)
    mask = track_mask(path, CAMERA)
    for reading in readings[70:130:20]:
        under, *beside = path[0].to_body(reading.pose.to_world([(0, 0), (0, 0.4), (0, -0.4)]))
        assert is_marked(mask, under) and not any(is_marked(mask, one) for one in beside)


def jumping(readings):
    return [one._replace(pose=one.pose._replace(y=0.5)) for one in readings]


MISHAPS = {
    "the drive ends": lambda rest: [],
    "reversing": lambda rest: [one._replace(pose=Pose(4 - one.pose.x, 0, 0)) for one in rest],
    "a jump": jumping,
    "a gap": lambda rest: rest[RATE:],
    "another clock": lambda rest: [one._replace(stamp=one.stamp - 60) for one in rest],
    "spinning wheels": lambda rest: [one._replace(slipping=True) for one in rest],
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_track_ends_where_the_odometry_stops_vouching_for_it(mishap):
    readings = driven((0.5, 0, 10))
    assert later_path(0, readings)[-1].x > 3.8
    path = later_path(0, readings[:81] + MISHAPS[mishap](readings[81:]))
    assert path[-1].x == pytest.approx(2, abs=0.11)


def test_a_pause_is_driven_through_but_a_turn_on_the_spot_is_not():
    assert later_path(0, driven((0.5, 0, 2), (0, 0, 5), (0.5, 0, 4)))[-1].x > 2.8
    assert later_path(0, driven((0.5, 0, 2), (0, 0.5, 3), (0.5, 0, 4)))[-1].y == 0


@pytest.mark.parametrize("name", ["person", "obstacle", "low_vegetation", "high_vegetation"])
def test_whatever_hides_the_track_is_left_out_with_a_margin(name):
    probabilities = np.zeros((len(FOREST.names), 50, 100), np.float32)
    probabilities[FOREST.names.index(name), 10:30, 45:55] = 0.4
    clear = without_hazards(np.ones((100, 200), bool), probabilities, FOREST.names)
    assert not clear[16:64, 86:114].any() and clear[75:].all()


def stored(tmp_path, path, **target):
    return StoredDrive.write(Target(path=path, **target), tmp_path, 384, tmp_path / "run")


@pytest.mark.parametrize("skew", [0, 1000])
def test_a_recorded_bag_gives_each_frame_its_track(tmp_path, skew):
    drive = stored(tmp_path, write_bag(tmp_path / "bag", 70, settings=MOUNT, skew=skew))
    track = drive.read(drive.tracked[0])[1]
    assert is_marked(track, (1.8, 0), LENS) and not is_marked(track, (2.3, 0), LENS)
    assert not is_marked(track, (1.5, 0.35), LENS)
    assert drive.frames[-1] not in drive.tracked


def test_a_strangers_bag_needs_the_mount(tmp_path):
    bag = write_bag(tmp_path / "bag", 50)
    assert "skipped: the camera's mount is unknown" in stored(tmp_path / "a", bag).summary
    (params := tmp_path / "mount.yaml").write_text(f"povnav: {{ros__parameters: {MOUNT}}}")
    assert stored(tmp_path / "b", bag, params=params).tracked


def test_a_mount_from_tf_gives_the_same_track_as_one_from_parameters(tmp_path):
    by_tf, given = (
        stored(tmp_path / name, write_bag(tmp_path / f"{name}-bag", 50, **how))
        for name, how in (("tf", {"extras": mounted(LENS)}), ("given", {"settings": MOUNT}))
    )
    one, other = (drive.read(drive.tracked[0])[1] for drive in (by_tf, given))
    assert (one & other).sum() > 0.98 * (one | other).sum()


def test_without_odometry_it_says_that_the_track_was_skipped(tmp_path):
    bag = write_bag(tmp_path / "bag", 9, odometry=(), settings=MOUNT)
    assert "skipped: the bag has no odom" in stored(tmp_path / "a", bag).summary
    for index, rgb in enumerate(frames(9)):
        write_image(tmp_path / "frames" / f"{index}.png", rgb)
    assert "skipped: the target is no bag" in stored(tmp_path / "b", tmp_path / "frames").summary
