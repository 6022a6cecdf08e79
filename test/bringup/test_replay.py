"""Replaying recordings that were not made by this stack."""

import csv
import json
import tracemalloc
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from afrda_bringup.commands.replay.bag_script import BagScript
from afrda_bringup.commands.replay.command import replay
from afrda_bringup.commands.replay.cues import Cue
from afrda_bringup.commands.replay.perception import Perception
from afrda_bringup.commands.video import VideoWriter
from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.images import write_image
from afrda_segmentation.model_folder import SETTINGS_TOPIC
from afrda_segmentation.recordings import read_recording
from povnav_planner.steps import Step
from support.drives import MOUNT, START, frames, link, write_bag


def commands(out):
    with (out / "commands.csv").open() as stream:
        return list(csv.DictReader(stream))


@pytest.mark.parametrize("ros1", [False, True])
def test_a_bags_calibration_odometry_and_goal_are_used(tmp_path, capsys, ros1):
    (tmp_path / "mount.yaml").write_text("povnav: {ros__parameters: {camera.pitch: 0.6}}")
    bag = write_bag(tmp_path / "drive.bag", 15, ros1)
    replay(bag, tmp_path / "out", params=tmp_path / "mount.yaml")
    said, rows = capsys.readouterr().out, commands(tmp_path / "out")
    assert "Assumed the mount camera.x 0.4, camera.z 0.7 (" in said
    assert not any(f"Assumed {what}" in said for what in ("a lens", "no odometry", "a goal"))
    assert [row["state"] for row in rows[:3]] == ["idle"] * 3 and len(rows) == 15
    assert float(rows[3]["stamp"]) == START + 0.3
    assert all(float(row["linear"]) > 0 < float(row["angular"]) for row in rows[4:8])


def test_a_video_and_a_folder_say_what_was_assumed(tmp_path, capsys):
    with VideoWriter(tmp_path / "drive.mp4") as film:
        for index, rgb in enumerate(frames(12)):
            film.write(rgb, index / 10)
            write_image(tmp_path / "frames" / f"{index}.png", rgb if index != 9 else 0 * rgb)
    (tmp_path / "frames/10.png").write_text("damaged")
    for recording in ("drive.mp4", "frames"):
        replay(tmp_path / recording, out := tmp_path / f"{recording} out")
        said, rows = capsys.readouterr().out, commands(out)
        for what in ("the mount", "a lens 69°", "no odometry", "a goal"):
            assert f"Assumed {what}" in said
        assert float(rows[8]["linear"]) > 0.2 and float(rows[8]["stamp"]) == pytest.approx(
            0.8, abs=0.1
        )
        film = cv2.VideoCapture(str(out / "replay.mp4"))
        assert (film.get(cv2.CAP_PROP_FRAME_COUNT), film.read()[1].shape) == (12, (720, 960, 3))
    assert "covered" in rows[9]["reason"] and "10.png is damaged" in rows[10]["reason"]
    assert {row["linear"] for row in rows[9:11]} == {"0.0000"}
    with pytest.raises(InputError, match="not empty"):
        replay(tmp_path / "frames", out)


@pytest.mark.parametrize(("skew", "said"), [(-86_400, "86400.0 s behind"), (2, "2.0 s ahead of")])
def test_a_camera_on_another_clock_is_named_and_gives_the_same_commands(
    tmp_path, capsys, skew, said
):
    replay(write_bag(tmp_path / "sound", 7), tmp_path / "wanted")
    assert "clock" not in capsys.readouterr().out.replace(str(tmp_path), "")
    replay(write_bag(tmp_path / "skewed", 7, skew=skew), tmp_path / "out")
    assert f"another clock, stamped {said}" in capsys.readouterr().out
    assert commands(tmp_path / "out") == commands(tmp_path / "wanted")


def test_an_uncalibrated_bag_gets_the_assumed_lens(tmp_path, capsys):
    replay(write_bag(tmp_path / "drive", 8, focal=0), tmp_path / "out", fov=70)
    assert "Assumed a lens 70°" in capsys.readouterr().out
    assert float(commands(tmp_path / "out")[-1]["linear"]) > 0


def test_a_dry_run_stays_one_whatever_the_parameter_file_says(tmp_path):
    (tmp_path / "mine.yaml").write_text("povnav: {ros__parameters: {dry_run: false}}")
    bag = write_bag(tmp_path / "drive", 10, settings=MOUNT | {"dry_run": True})
    replay(bag, tmp_path / "out", params=tmp_path / "mine.yaml")
    assert float(commands(tmp_path / "out")[-1]["linear"]) > 0


@pytest.mark.parametrize("dry_run", [True, False])
def test_a_goal_recorded_before_any_odometry_waits_for_it(tmp_path, dry_run):
    bag = write_bag(tmp_path / "drive", 16, settings=MOUNT | {"dry_run": dry_run}, first_odometry=8)
    replay(bag, tmp_path / "out")
    rows = commands(tmp_path / "out")
    moved = [index for index, row in enumerate(rows) if float(row["linear"]) > 0]
    # The joystick, which comes after the goal and before odometry, ends all but a dry run.
    assert moved == (list(range(8, 16)) if dry_run else [])
    assert dry_run or "cancelled: a person is driving" in rows[-1]["reason"]


@pytest.mark.parametrize(("names_links", "known"), [(True, 1), (False, 2)])
def test_a_transform_that_came_during_a_step_is_left_for_the_next(tmp_path, names_links, known):
    def extras(make, index):
        _, links, _ = link(make, "map", "odom")
        stamp = links.transforms[0].header.stamp
        stamp.sec = 5 + index
        yield "/tf", links, None
        if index == 1:
            heard = {"tf:odom": 5.0} if names_links else {}
            step = Step(START + 0.1, START + 0.15, heard, False, 0.0, 0.0)
            yield "/povnav/steps", make("std_msgs/msg/String", data=step.to_json()), None

    bag = write_bag(tmp_path / "drive", 2, extras=extras)
    (cue,) = BagScript([*bag.glob("*.db3")], {"image": None}).cues()
    assert [name for name, _ in cue.inputs].count("tf") == known


def test_drives_with_other_mounts_are_not_replayed_as_one(tmp_path):
    (tmp_path / "bags").mkdir()
    for name, pitch in (("first", 0.3), ("second", 0.6)):
        write_bag(tmp_path / "bags" / name, 2, settings=MOUNT | {"camera.pitch": pitch})
    with pytest.raises(InputError, match=r"differ in camera\.pitch"):
        replay(tmp_path / "bags", tmp_path / "out")


def test_a_replay_that_never_moves_says_why(tmp_path, capsys):
    write_image(tmp_path / "frames" / "0.png", np.zeros((48, 64, 3), np.uint8))
    replay(tmp_path / "frames", tmp_path / "out")
    assert "never moved. The commonest reason: the frame is dark" in capsys.readouterr().out


def test_earlier_results_and_a_damaged_video_in_the_folder_are_left_out(tmp_path, capsys):
    for index, rgb in enumerate(frames(3)):
        write_image(tmp_path / f"{index}.png", rgb)
    write_image(tmp_path / "ground_grid_noon.png", rgb)
    replay(tmp_path, tmp_path / "first")
    assert len(list(read_recording(tmp_path))) == 3
    (tmp_path / "cut.mp4").write_text("damaged")
    replay(tmp_path, tmp_path / "second")
    assert len(commands(tmp_path / "second")) == 3
    assert "cut.mp4 is damaged" in capsys.readouterr().out


def test_an_ambiguous_or_wrong_topic_lists_the_choices_and_writes_nothing(tmp_path):
    bag = write_bag(tmp_path / "drive", 4, odometry=("/wheels", "/visual"))
    for named, choice in (({}, "--odom /visual"), ({"topic": "/rgb"}, "--topic /camera/color")):
        with pytest.raises(InputError, match=choice):
            replay(bag, tmp_path / "out", **named)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["drive"]


def test_memory_does_not_grow_with_the_bag(tmp_path):
    peaks = []
    for count in (20, 200):
        bags = list(write_bag(tmp_path / str(count), count).glob("*.db3"))
        script = BagScript(bags, {"image": None})
        tracemalloc.start()
        assert sum(cue.frame().size > 0 for cue in script.cues()) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_a_change_of_classes_takes_effect_at_its_own_frame():
    segmenter = Segmenter(None, "onnxruntime", 1)
    change = {"classes": segmenter.manifest.class_names, "navigable": ["sky"]}
    told = [(SETTINGS_TOPIC, SimpleNamespace(data=json.dumps(change)))]
    cues = [Cue(at, rgb.view, told if at == 4 else []) for at, rgb in enumerate(frames(8))]
    seen = Perception(segmenter, upside_down=False, fixed_classes=False).see(cues)
    free = [bool(one.segmentation and one.segmentation.navigability.mean() > 127) for one in seen]
    assert free == [True] * 4 + [False] * 4


def test_a_robot_that_stood_is_not_blamed_for_ignoring_the_replays_commands(tmp_path):
    def standing(make, index):
        odometry = make("nav_msgs/msg/Odometry", child_frame_id="base_link")
        odometry.pose.pose.position.x, odometry.pose.pose.orientation.w = 0.03 * min(index, 12), 1
        yield "/odom", odometry, "odom"

    replay(write_bag(tmp_path / "drive", 24, odometry=(), extras=standing), tmp_path / "out")
    assert {row["state"] for row in commands(tmp_path / "out")[4:]} <= {"driving", "creeping"}
