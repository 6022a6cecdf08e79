import contextlib
import csv
import json
import math
import shutil
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from gz.msgs11.twist_pb2 import Twist

from afrda_bringup import stack
from afrda_bringup.commands.mission import Mission
from afrda_segmentation.model_folder import write_manifest
from afrda_simulation.forest import Forest, generate_forest
from afrda_simulation.gazebo import husky
from afrda_simulation.gazebo.pedestrian import Pedestrian
from afrda_simulation.gazebo.referee import Referee
from afrda_simulation.gazebo.server import Lockstep, pixels_of, server_command
from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from afrda_simulation.scenery.looks import Look
from afrda_training.datasets.ycor import CLASSES, open_split
from povnav_planner import Pose, State
from povnav_planner.mapping.observation import scan_of
from povnav_planner.povnav.horizon import find_horizon
from povnav_planner.povnav.steering import GIVING_WAY

TRAIL = generate_forest(5).trail


def test_no_node_is_bridged_to_the_truth():
    assert "/truth" not in stack.server.TOPIC_TABLE.read_text()


def test_the_husky_turns_as_commanded_and_the_referee_counts_what_it_meets(tmp_path):
    tree = Obstacle(Kind.TREE, 1.5 * math.cos(0.5), 1.5 * math.sin(0.5), 0.3)
    beside = Pose(0, 0, 0.5).to_world((1.0, 0.8))
    ditch = Obstacle(Kind.DITCH, *beside, 0.1, 1.2, 0.5 + math.pi / 2, depth=0.4)
    limbs = [replace(ditch, kind=Kind.LIMB, radius=0.04, elevation=z) for z in (0.6, 1.1)]
    forest = Forest(0, (5, 0), TRAIL, Obstacles([tree, ditch, *limbs]), look=Look.WINTER)
    folder = tmp_path / "a <b> & c"
    with contextlib.closing(Lockstep()) as gazebo:
        gazebo.watch_camera("/husky/camera/image")
        gazebo.serve(server_command(stack.husky_world(forest, folder)))
        assert ElementTree.parse(folder / "forest.sdf").findtext(".//uri").startswith(str(folder))
        referee = Referee(forest)
        wheels = gazebo.node.advertise("/husky/cmd_vel", Twist)

        def hold(frames, linear=0.0, angular=0.0):
            for _ in range(frames):
                wheels.publish(Twist(linear={"x": linear}, angular={"z": angular}))
                (frame,) = gazebo.step().values()
            return frame.data

        assert hold(8) != hold(1), "without sensor noise a standing robot's camera looks frozen"
        hold(10, angular=0.5)
        hold(6)
        assert referee.latest_pose.yaw == pytest.approx(0.5, abs=0.06)
        assert referee.contacts == 0
        hold(14, linear=1.0)  # it touches in the 13th, and would slew round the trunk later
        assert math.hypot(*referee.latest_pose[:2]) == pytest.approx(1.2 - 0.495, abs=0.05)
        hold(3, linear=1.0)
        assert referee.touched == ["ditch_1", "limb_2", "tree_0"]
        referee.close()


@pytest.mark.parametrize(
    ("reason", "walker", "counted"),
    [(GIVING_WAY, False, True), (GIVING_WAY, True, False), ("following the path", False, False)],
)
def test_giving_way_counts_against_a_mission_only_with_no_walker_about(
    monkeypatch, reason, walker, counted
):
    observer = SimpleNamespace(state=State.DRIVING, reason=reason, frames=[], send_goal=max)
    referee = SimpleNamespace(time=1.0, contacts=0, standing=True, walker_is_about=walker)
    mission = Mission(generate_forest(5), observer, referee, None)
    monkeypatch.setattr(mission, "_listen", lambda: setattr(observer, "state", State.ARRIVED))
    assert not list(mission.drive())
    assert mission.gave_way_to_nothing is counted


def test_the_shipped_model_reads_a_forest_that_it_never_saw(afrda, segmenter, tmp_path):
    afrda("render", "--out", tmp_path / "new", "--first-seed", 77, "--forests", 1, "--frames", 6)
    for rgb, labels in open_split(tmp_path, "new"):
        truth = np.isin(labels, CLASSES.navigable_ids)
        assert 0.05 < truth.mean() < 0.99
        assert ((segmenter.segment(rgb).navigability > 0) == truth).mean() > 0.93


def test_a_failed_server_is_replaced_and_shows_a_thin_trunk_a_ditch_and_a_walker(
    segmenter, tmp_path
):
    x = husky.CAMERA.x + 3
    trunk, ditch = Obstacle(Kind.TREE, x, 0, 0.05), Obstacle(Kind.DITCH, 3, -1.5, 0.5, 1, depth=0.5)
    forest = Forest(5, (8, 0), TRAIL, Obstacles([trunk, ditch]), has_walker=True)
    failing_once = ["sh", "-c", '[ -e "$0" ] && exec "$@"; touch "$0"', str(tmp_path / "tried")]
    with contextlib.closing(Lockstep()) as gazebo:
        gazebo.watch_camera(husky.IMAGE_TOPIC)
        gazebo.watch_camera(husky.DEPTH_TOPIC)
        gazebo.serve([*failing_once, *server_command(stack.husky_world(forest, tmp_path))])
        for _ in range(4):
            rgb, depth = map(pixels_of, gazebo.step().values())
        walker = Pedestrian(gazebo, forest.relief, np.random.default_rng(2))
        for _ in range(80):  # by when it has stopped in the robot's way
            walker.advance(Pose(0, 0, 0), 0.0)
        _, with_walker = map(pixels_of, gazebo.step().values())

    def beyond(point):
        column, row = husky.DEPTH_CAMERA.project(np.array(point)).round().astype(int)
        return depth[row, column] - (point - husky.CAMERA.position) @ husky.CAMERA.optical_axes[2]

    assert beyond((3, 1.2, 0)) == pytest.approx(0, abs=0.05)
    assert beyond((2.8, -1.3, 0)) > 0.4
    assert (with_walker < depth - 0.5).sum() > 500

    scan, clearance = scan_of(husky.CAMERA, husky.ROBOT), husky.ROBOT.ground_clearance
    horizon = find_horizon(scan, segmenter.segment(rgb).navigability, clearance)
    seen = horizon.ends[horizon.blocked & ~horizon.speck]
    in_the_lane = seen[np.abs(seen[:, 1]) < husky.ROBOT.width / 2]
    assert in_the_lane[:, 0].min() == pytest.approx(x, abs=0.6)


def test_a_short_mission_round_a_tree_replays_to_the_same_commands(afrda, tmp_path):
    afrda("demo", "--seed", 11, "--distance", 7, "--out", tmp_path, "--record")
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["arrived"], result["contacts"]) == (True, 0)
    assert result["metres"] > 6.8
    film = cv2.VideoCapture(str(tmp_path / "demo.mp4"))
    assert film.get(cv2.CAP_PROP_FRAME_COUNT) > 5 * result["seconds"]
    assert film.read()[1].shape == (720, 1360, 3)
    assert "exists" in afrda("demo", "--out", tmp_path, status=1)

    assert "Assumed" not in afrda("replay", tmp_path / "bag", "--out", tmp_path / "replay")
    with (tmp_path / "replay/commands.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    replayed, recorded = (
        np.array([(row[f"{when}linear"], row[f"{when}angular"]) for row in rows], float)
        for when in ("", "recorded_")
    )
    assert (recorded[:, 0] > 0.5).sum() > 20 and rows[-1]["state"] == "arrived"
    assert replayed == pytest.approx(recorded, abs=1e-3)


@pytest.fixture
def blind(segmenter, tmp_path):
    model = shutil.copytree(segmenter.folder, tmp_path / "blind")
    changes = {"navigable": segmenter.manifest.class_names[:-1], "people": [], "threshold": 0.01}
    write_manifest(model, segmenter.manifest.model_copy(update=changes))
    return model


def test_a_failed_gazebo_trial_is_reported_and_not_run_twice(afrda, blind, tmp_path):
    arguments = ["trials", "--gazebo", "--seeds", 1, "--distance", 5, "--out", tmp_path, "--json"]
    arguments += ["--look", "winter"]  # which has no shadows, and so renders in half the time
    summary = json.loads(afrda(*arguments, "--model", blind))["all"]
    assert (summary["arrivals"], summary["contacts"]) == (0, 1)
    assert summary["sightings"]["tree"]["missed"] == summary["sightings"]["tree"]["sightings"] > 0
    page = (tmp_path / "gazebo-5m-winter/index.html").read_text()
    assert "touched tree" in page
    for image in ("0/map.png", "0/failure.png"):
        assert image in page and (tmp_path / "gazebo-5m-winter" / image).exists()
    assert json.loads(afrda(*arguments, "--model", blind))["all"] == summary
    assert "another version" in afrda(*arguments, status=1)


def test_with_depth_the_robot_avoids_the_tree_that_a_blind_model_misses(afrda, blind, tmp_path):
    options = ["--gazebo", "--seeds", 1, "--distance", 5, "--look", "winter", "--camera-flaws"]
    said = afrda("trials", *options, "--depth", "--model", blind, "--out", tmp_path, "--json")
    summary = json.loads(said)["winter"]
    assert (summary["arrivals"], summary["contacts"]) == (1, 0)
    assert summary["sightings"]["tree"]["missed"] > 0
