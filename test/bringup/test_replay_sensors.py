"""TF, GPS and depth in bags that were not made by this stack."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from afrda_bringup.commands.replay.command import replay
from afrda_segmentation import InputError
from support.drives import link, mounted, write_bag
from support.mock_husky import LENS
from support.pages import Page

DEPTH = "/camera/depth/image_rect_raw"


def commands(out):
    with (out / "commands.csv").open() as stream:
        return np.array([(row["linear"], row["angular"]) for row in csv.DictReader(stream)], float)


def with_depth(frame, joined=True):
    """A wall that the colour frames do not show, 0.8 m from the lens."""
    lens = LENS.resized(96, 72)
    matrix = np.array([lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1])

    def extras(make, index):
        yield from mounted(LENS)(make, index)
        if index == 2 and joined:
            yield link(make, "optical", "depth", (0.02, 0, 0))
        rows = (np.arange(72)[:, None] - lens.cy) / lens.fy
        _, (ahead, _, up), (along, _, rise) = lens.optical_axes
        metres = np.minimum(0.8 / (rows * ahead + along), lens.z / -(rows * up + rise))
        data = np.tile(1000 * metres, 96).astype("<u2").view(np.uint8).ravel()
        size = {"width": 96, "height": 72}
        yield (
            DEPTH,
            make("sensor_msgs/msg/Image", **size, step=192, encoding="16UC1", data=data),
            frame,
        )
        yield "/camera/depth/info", make("sensor_msgs/msg/CameraInfo", **size, k=matrix), frame

    return extras


def test_the_mount_comes_from_tf_under_the_parameters(tmp_path, capsys):
    bag = write_bag(tmp_path / "drive", 8, extras=mounted(replace(LENS, z=0.9)))
    mount = f"camera.x: {LENS.x}, camera.pitch: {LENS.pitch}, camera.z: 0.7"
    for name, given in (("all", mount), ("height", "camera.z: 0.7")):
        (tmp_path / "mine.yaml").write_text(f"povnav: {{ros__parameters: {{{given}}}}}")
        replay(bag, tmp_path / name, params=tmp_path / "mine.yaml")
    assert commands(tmp_path / "all").any()
    assert commands(tmp_path / "height") == pytest.approx(commands(tmp_path / "all"), abs=1e-3)
    assert "camera.z" not in (said := capsys.readouterr().out) and "camera.pitch 0.6" in said
    replay(bag, tmp_path / "none")
    assert "camera.z 0.9," in (said := capsys.readouterr().out) and "the mount camera.x 0.4" in said
    assert "Assumed the mount" not in said


def test_a_camera_that_tf_does_not_reach_gets_the_assumed_mount(tmp_path, capsys):
    replay(write_bag(tmp_path / "drive", 5, extras=mounted(LENS)), tmp_path / "out")
    said = capsys.readouterr().out
    assert "TF gives no mount: 'optical'" in said and "Assumed the mount" in said


@pytest.mark.parametrize(("frame", "skew"), [("optical", 0), ("depth", 0), ("depth", 3600)])
def test_depth_stops_for_what_colour_does_not_show(tmp_path, capsys, frame, skew):
    bag = write_bag(tmp_path / "drive", 12, skew=skew, extras=with_depth(frame))
    replay(bag, tmp_path / "out")
    assert f"Read depth from {DEPTH}." in capsys.readouterr().out
    assert "waiting" not in (tmp_path / "out/commands.csv").read_text().splitlines()[-1]
    replay(bag, tmp_path / "colour", depth="none")
    assert commands(tmp_path / "out")[-1, 0] <= 0 < commands(tmp_path / "colour")[-1, 0]


def test_depth_that_cannot_be_placed_is_left_out_unless_it_is_asked_for(tmp_path, capsys):
    bag = write_bag(tmp_path / "drive", 7, extras=with_depth("depth", joined=False))
    replay(bag, tmp_path / "out")
    assert f"Left out {DEPTH}: depth refused: 'depth' cannot" in capsys.readouterr().out
    assert commands(tmp_path / "out")[-1, 0] > 0
    for topic, words in ((DEPTH, "no TF joins them"), ("/dpeth", f"--depth {DEPTH}")):
        with pytest.raises(InputError, match=words):
            replay(bag, tmp_path / "asked", depth=topic)


def test_a_stop_is_marked_on_the_track_with_the_latest_good_fix(tmp_path):
    def extras(make, index):
        fix = make("sensor_msgs/msg/NavSatFix", latitude=47 + index / 1e6, longitude=8.5)
        fix.status.status = -(index > 7)
        yield "/fix", fix, "gps"
        yield "/emergency_stop", make("std_msgs/msg/Bool", data=index > 9), None

    replay(write_bag(tmp_path / "drive", 13, extras=extras), tmp_path / "out")
    page = Page(tmp_path / "out")
    ((_, lasted, reason),) = page.stops
    assert lasted == "to the end" and "emergency stop" in reason
    assert "x 0.3 m, y 0.0 m; latest fix 47.000007, 8.500000" in page.text
    assert [one["href"] for one in page.all("a")] == ["#stop-1"] * 2 and page.all("polyline")
