"""A drive by GPS, TF and depth: its bag, its replay and the layout that shows it."""

import csv
import json
import re
import signal

import numpy as np
import pytest
from rosbags.interfaces import QosDurability
from rosbags.rosbag2 import Reader
from sensor_msgs.msg import Image

from povnav_planner import Pose
from support.checkout import ROOT
from support.mock_husky import LENS, START
from support.pages import Page


def assert_layout_fits(husky):
    text = (ROOT / "afrda_bringup/config/foxglove.json").read_text()
    layout, node = json.loads(text), husky.node
    assert sorted(re.findall(r'"(\w+!\w+)"', json.dumps(layout["layout"]))) == sorted(
        layout["configById"]
    )
    named = {husky.namespace + name for name in re.findall(r"/a200_0000([\w/]+)", text)}
    offered = dict(node.get_topic_names_and_types() + node.get_service_names_and_types())
    assert len(named) > 10 and not named - offered.keys()


def test_a_recorded_survey_replays_to_the_same_commands_and_shows_its_stops(
    make_husky, afrda, tmp_path
):
    husky, bag = make_husky(), tmp_path / "bag"
    husky.publish_tf()
    husky.has_gps = husky.has_depth = True
    datum = {f"localisation.datum_{name}": one for name, one in START._asdict().items()}
    # The planner starts before the recorder, so trust in its first ground would lapse sooner.
    husky.launch(datum | {"free_lifetime": 60.0}, depth="true", record=str(bag))
    depth = husky.publisher("depth", Image)
    husky.run_until(lambda: husky.is_ready() and depth.get_subscription_count() == 2)
    husky.run(1.0)
    assert_layout_fits(husky)

    def drift():
        husky.odometry_in_map = Pose(0.0, husky.pose.x / 10, 0.0)
        husky.wall = 3.5 - husky.pose.x
        if husky.pose.x > 0.8 and husky.status().startswith(("driving", "creeping")):
            husky.image = lambda: np.zeros((LENS.height, LENS.width, 3), np.uint8)
        husky.tick()

    latitude, longitude = START.to_place(12, 1)
    husky.finish(husky.spawn("goal", "--lat", latitude, "--lon", longitude), drift)
    husky.processes.running["recorder"].send_signal(signal.SIGINT)
    assert husky.processes.running["recorder"].wait(30) == 0

    with Reader(bag) as reader:
        topics = {one.topic.removeprefix(husky.namespace): one for one in reader.connections}
    assert {"/tf", "/route", "/sensors/gps_0/fix", "/diagnostics"} < topics.keys()
    (static,) = topics["/tf_static"].ext.offered_qos_profiles
    assert static.durability == QosDurability.TRANSIENT_LOCAL

    said = afrda("replay", bag, "--out", tmp_path / "replay")
    assert "Assumed" not in said and "Read depth from" in said and "TF gives the mount" in said
    with (tmp_path / "replay/commands.csv").open() as stream:
        commands = np.array([row[1:5] for row in csv.reader(stream)][1:], float)
    assert (commands[:, 2] > 0).sum() > 5 and commands[:, 3].any()
    assert commands[:, :2] == pytest.approx(commands[:, 2:], abs=1e-3)
    page = Page(tmp_path / "replay")
    assert "the lens is covered" in page.text.rpartition("Stop ")[2]
    assert "latest fix 47.5" in page.text and page.pictures[-1][50:].max() < 10
