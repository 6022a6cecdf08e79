"""Video files, and video streams in bags."""

import subprocess
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags import rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from afrda_bringup.commands.replay.bag_script import BagScript
from afrda_bringup.commands.replay.cues import FramesOnly
from afrda_segmentation import InputError
from afrda_segmentation.folders import in_recorded_order
from afrda_segmentation.recordings import find_recording, read_recording
from afrda_segmentation.recordings.messages import PACKET_DEFINITION, PACKET_TYPE
from support.films import view, which_view, write_film

TENTHS = range(0, 2000, 100)


def played(script):
    return [(round(cue.stamp, 3), which_view(cue.frame())) for cue in script.cues()]


def remuxed(source, name, *options):
    command = ["ffmpeg", "-v", "error", *options, "-i", source, "-c", "copy", source.parent / name]
    subprocess.run(command, check=True)
    return source.parent / name


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_frames_keep_their_own_times(tmp_path, suffix, capsys):
    times = [0, 30, 60, 260, 900, 1000]
    film = find_recording(write_film(tmp_path / f"a.{suffix}", times))
    assert played(FramesOnly(film, 10)) == [(time / 1000, at) for at, time in enumerate(times)]
    assert not capsys.readouterr().err


@pytest.mark.parametrize(("name", "codec"), [("a.avi", "libx264"), ("a.wmv", "wmv2")])
def test_a_time_lapse_in_an_older_container_is_sound_and_in_step(tmp_path, name, codec, capsys):
    pattern = "-f", "lavfi", "-i", "testsrc=d=6:r=1:s=64x48"
    subprocess.run(["ffmpeg", "-v", "error", *pattern, "-c:v", codec, tmp_path / name], check=True)
    assert [cue.stamp for cue in FramesOnly(find_recording(tmp_path), 10).cues()] == [*range(6)]
    assert not capsys.readouterr().err


def test_a_bare_stream_plays_at_the_given_rate(tmp_path):
    script = FramesOnly(find_recording(write_film(tmp_path / "a.h264", TENTHS[:3])), 2)
    assert played(script) == [(0, 0), (0.5, 1), (1, 2)] and "--fps" in script.notes[0]


def test_a_gopros_chapters_play_in_order_without_a_gap(tmp_path):
    for place, name in enumerate(["GX010007", "GX020007", "GX010008"]):
        write_film(tmp_path / f"{name}.MP4", TENTHS[:2], first=2 * place)
    assert played(FramesOnly(find_recording(tmp_path), 1)) == [(n / 10, n) for n in range(6)]


@given(st.randoms())
def test_parts_are_put_in_order(tmp_path_factory, random):
    for names in (
        ["GOPR0007", "GP010007", "GP100007", "GOPR0008"],
        ["walk", "walk (2)", "walk (10)"],
        ["day/part9", "day/part10", "day 2/part1"],
    ):
        paths = [tmp_path_factory.getbasetemp() / f"{name}.mp4" for name in names]
        assert in_recorded_order(random.sample(paths, len(paths))) == paths


def test_a_trimmed_film_is_sound_and_a_turned_one_is_upright(tmp_path, capsys):
    whole = write_film(tmp_path / "whole.mp4", TENTHS)
    trimmed = read_recording(remuxed(whole, "trimmed.mp4", "-ss", "1.2"))
    assert [which_view(rgb) for rgb in trimmed] == list(range(12, 20))
    turned = next(read_recording(remuxed(whole, "turned.mov", "-display_rotation", "90")))
    assert np.abs(turned.astype(int) - np.rot90(view(0))).mean() < 6
    assert not capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_a_film_cut_short_is_named(tmp_path, suffix, capsys):
    film = remuxed(write_film(tmp_path / "a.mp4", TENTHS), f"cut.{suffix}")
    film = tmp_path / "a.mp4" if suffix == "mp4" else film
    assert len(list(read_recording(film))) == 20 and not capsys.readouterr().err
    film.write_bytes(film.read_bytes()[: film.stat().st_size * 2 // 3])
    assert 5 < len(list(read_recording(film))) < 20
    assert f"{film.name} is cut short" in capsys.readouterr().err


def stream_bag(path, encoder, description, kind, lost=0):
    """Twelve frames, with a key frame in every four, and reordered by the encoder."""
    codec = av.CodecContext.create(encoder, "w")
    codec.width, codec.height, codec.pix_fmt = 192, 144, "yuv420p"
    codec.time_base = Fraction(1, 10)
    order = "keyint=4:min-keyint=4:scenecut=0:bframes=2:b-adapt=0:open-gop=0:repeat-headers=1"
    codec.options = {f"{encoder[3:]}-params": order}
    frames = [av.VideoFrame.from_ndarray(view(index), "rgb24") for index in range(12)]
    for index, frame in enumerate(frames):
        frame.pts = index
    packets = [packet for frame in (*frames, None) for packet in codec.encode(frame)]
    assert [packet.pts for packet in packets] != list(range(12))
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(get_types_from_msg(PACKET_DEFINITION, PACKET_TYPE))
    with rosbag2.Writer(path, version=9) as bag:
        connection = bag.add_connection("/color/stream", kind, typestore=store)
        for place, packet in enumerate(packets[lost:]):
            stamp = store.types["builtin_interfaces/msg/Time"](100, packet.pts * 10**7)
            header = store.types["std_msgs/msg/Header"](stamp, "optical")
            fields = (192, 144, description, 0, 0, False) if kind == PACKET_TYPE else (description,)
            message = store.types[kind](header, *fields, np.frombuffer(bytes(packet), np.uint8))
            bag.write(connection, 100 * 10**9 + place * 10**7, store.serialize_cdr(message, kind))
    return find_recording(path).bags


@pytest.mark.parametrize(
    "stream",
    [
        ("libx264", "h264", "sensor_msgs/msg/CompressedImage"),
        ("libx264", "h264_nvenc", PACKET_TYPE),
        ("libx265", "hevc;yuv420p;bgr8;rgb8", PACKET_TYPE),
    ],
)
def test_a_bags_video_stream_gives_each_frame_its_own_stamp(tmp_path, stream):
    script = BagScript(stream_bag(tmp_path / "bag", *stream), {"image": None})
    assert played(script) == [(100 + index / 100, index) for index in range(12)]


def test_a_stream_that_was_joined_late_begins_at_a_key_frame(tmp_path, capsys):
    stream_bag(tmp_path / "late", "libx264", "libx264", PACKET_TYPE, lost=1)
    assert [which_view(rgb) for rgb in read_recording(tmp_path / "late")] == list(range(4, 12))
    assert "skipped 3 frame(s)" in capsys.readouterr().err
    stream_bag(tmp_path / "keyless", "libx264", "libx264", PACKET_TYPE, lost=9)
    with pytest.raises(InputError, match="key frame"):
        list(read_recording(tmp_path / "keyless"))
