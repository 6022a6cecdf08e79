import contextlib
import sqlite3
import tracemalloc
from pathlib import Path

import cv2
import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from rosbags import rosbag1, rosbag2

from afrda_segmentation import InputError
from afrda_segmentation.images import read_rgb, write_image
from afrda_segmentation.recordings import read_recording
from afrda_segmentation.recordings.bag_files import READERS, Bag
from afrda_training.datasets.target import collect, moving
from support.bags import ROS1, ROS2
from support.films import view

COUNT = 40  # enough to fill several of a bag's chunks
KINDS = ("mcap", "db3", "bag")


def message(store, kind, rgb):
    stamp = store.types["builtin_interfaces/msg/Time"](0, 0)
    header = store.types["std_msgs/msg/Header"](*([0] if store is ROS1 else []), stamp, "camera")
    if kind == "png":
        data = cv2.imencode(".png", rgb[..., ::-1])[1].ravel()
        return store.types["sensor_msgs/msg/CompressedImage"](header, "png", data)
    data = np.ascontiguousarray(rgb[..., ::-1]).ravel()
    return store.types["sensor_msgs/msg/Image"](header, 144, 192, kind, 0, 3 * 192, data)


def write_bag(folder, kind, topics, compression=None):
    """Returns the file that holds the messages."""
    if kind == "bag":
        store, writer = ROS1, rosbag1.Writer(folder / "drive.bag")
        serialize = store.serialize_ros1
    else:
        plugin = rosbag2.StoragePlugin["MCAP" if kind == "mcap" else "SQLITE3"]
        store, writer = ROS2, rosbag2.Writer(folder / "drive", version=9, storage_plugin=plugin)
        serialize = store.serialize_cdr
    if compression:
        writer.set_compression(*compression)
    with writer:
        for topic, encoding in topics.items():
            name = message(store, encoding, view(0)).__msgtype__
            connection = writer.add_connection(topic, name, typestore=store)
            for index in range(COUNT):
                data = serialize(message(store, encoding, view(index)), name)
                writer.write(connection, index + 1, data)
    return next(folder.rglob(f"*.{kind}"))


def assert_is_the_drive(frames, count=COUNT):
    np.testing.assert_array_equal(list(frames), [view(index) for index in range(count)])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("encoding", ["bgr8", "png"])
def test_a_bag_reads_without_metadata_or_type_definitions(tmp_path, kind, encoding):
    path = write_bag(tmp_path, kind, {"/depth": "16UC1", "/rgb": encoding})
    (path.parent / "metadata.yaml").unlink(missing_ok=True)
    if kind == "db3":
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute("DROP TABLE message_definitions")
    assert_is_the_drive(read_recording(path.parent))
    assert_is_the_drive(read_recording(path, "rgb"))


@pytest.mark.parametrize(
    ("kind", "compression"),
    [
        ("bag", [rosbag1.Writer.CompressionFormat.LZ4]),
        ("bag", [rosbag1.Writer.CompressionFormat.BZ2]),
        ("mcap", [rosbag2.CompressionMode.STORAGE, rosbag2.CompressionFormat.ZSTD]),
        ("db3", [rosbag2.CompressionMode.MESSAGE, rosbag2.CompressionFormat.ZSTD]),
    ],
)
def test_a_compressed_bag_reads(tmp_path, kind, compression):
    assert_is_the_drive(read_recording(write_bag(tmp_path, kind, {"/rgb": "bgr8"}, compression)))


@pytest.fixture(scope="module", params=KINDS)
def bag(request, tmp_path_factory):
    return write_bag(tmp_path_factory.mktemp("bag"), request.param, {"/rgb": "bgr8"})


@pytest.mark.parametrize("padding", [0, 100_000])
def test_a_bag_cut_short_gives_what_came_before(bag, tmp_path, capsys, padding):
    cut = tmp_path / bag.name
    cut.write_bytes(bag.read_bytes()[: bag.stat().st_size * 3 // 4] + bytes(padding))
    frames = list(read_recording(cut, "/rgb"))
    assert COUNT // 2 <= len(frames) < COUNT
    assert_is_the_drive(frames[: COUNT // 2], COUNT // 2)
    assert capsys.readouterr().err.count("cut short") == 1


@given(st.floats(0, 1), st.integers(0, 9000), st.binary(min_size=1, max_size=8))
def test_a_damaged_bag_reads_or_is_refused_cleanly(bag, kept, position, damage):
    whole, damaged = bag.read_bytes(), bag.with_stem("damaged")
    data = whole[:position] + damage + whole[position + len(damage) :]
    damaged.write_bytes(data[: int(kept * len(data))])
    try:
        assert 0 < len(list(read_recording(damaged))) <= COUNT
    except InputError as error:
        assert damaged.name in str(error)


@pytest.mark.parametrize("topic", [None, "/camera", "/depth"])
def test_a_wrong_topic_prints_the_usable_ones(tmp_path, topic):
    topics = {"/left": "bgr8", "/left/compressed": "png", "/right": "png", "/depth": "16UC1"}
    with pytest.raises(InputError, match=r"Usable topics:\n  --topic /left\n  --topic /right$"):
        list(read_recording(write_bag(tmp_path, "mcap", topics), topic))


@pytest.mark.parametrize(
    "others",
    [
        {"/color/compressed": "png", "/color/image/compressed": "png"},
        {"/depth/image": "mono16", "/infra1/image": "mono8"},
        {"/aligned_depth_to_color/image": "rgb8", "/stereo/disparity": "mono8"},
    ],
)
def test_twins_depth_and_infrared_leave_one_camera(tmp_path, others):
    assert_is_the_drive(
        read_recording(write_bag(tmp_path, "db3", others | {"/color/image": "bgr8"}))
    )


def test_depth_alone_is_no_camera_but_a_depth_cameras_colour_is(tmp_path):
    with pytest.raises(InputError, match="no usable image topic"):
        list(read_recording(write_bag(tmp_path, "db3", {"/Depth_0/image/data": "mono16"})))
    assert_is_the_drive(read_recording(write_bag(tmp_path, "bag", {"/depth_camera/image": "bgr8"})))


@pytest.mark.parametrize("kind", KINDS)
def test_an_index_spares_a_second_reading_and_finds_late_topics(tmp_path, kind, monkeypatch):
    path = write_bag(tmp_path, kind, {"/rgb": "bgr8", "/late": "png", "/last": "16UC1"})
    (whole, indexed), readings = READERS[path.suffix], []
    monkeypatch.setitem(
        READERS, path.suffix, (lambda at: readings.append(at) or whole(at), indexed)
    )
    firsts = {message.topic: message for message in reversed(list(whole(path)))}
    assert sorted(Bag([path]).openings) == sorted(firsts.values())
    assert_is_the_drive(read_recording(path, "/rgb"))
    assert readings == [path] and len(list(indexed(path))) < 3 * COUNT


def test_a_bag_packed_as_a_whole_reads_once_and_leaves_nothing(bag, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    packed = tmp_path / f"{bag.name}.zstd"
    packed.write_bytes(zstandard.compress(bag.read_bytes()))
    assert_is_the_drive(read_recording(packed))
    assert list(tmp_path.iterdir()) == [packed]
    packed.with_suffix("").write_bytes(bag.read_bytes())
    assert_is_the_drive(read_recording(tmp_path))


def test_realsenses_recorder_appends_a_field(tmp_path):
    with rosbag1.Writer(tmp_path / "viewer.bag") as writer:
        for stream, encoding in (("0/Depth_0", "mono16"), ("1/Color_0", "bgr8")):
            topic, kind = f"/device_0/sensor_{stream}/image/data", "sensor_msgs/msg/Image"
            connection = writer.add_connection(topic, kind, typestore=ROS1)
            for index in range(3):
                data = ROS1.serialize_ros1(message(ROS1, encoding, view(index)), kind)
                writer.write(connection, index + 1, bytes(data) + np.float32(0.001).tobytes())
    assert_is_the_drive(read_recording(tmp_path), 3)


def test_label_pictures_are_no_frames_and_what_is_left_out_is_named(tmp_path, capsys):
    strays = ["SegmentationClass/0.png", "SegmentationObject/0.png", "Visualization/0.jpg"]
    strays += ["0_json/label_viz.png", "task-1-annotation-1-by-1-tag-trail-0.png"]
    for name in ["JPEGImages/0.png", *strays]:
        write_image(tmp_path / name, view(0))
    Path(tmp_path, "IMG_1.DNG").touch()
    assert_is_the_drive(read_recording(tmp_path), 1)
    said = capsys.readouterr().err
    assert "IMG_1.DNG" in said and "0.jpg" in said and "3 more .png" in said


def test_a_video_reads_in_rgb(tmp_path):
    path = tmp_path / "forêt 100%d.AVI"
    writer = cv2.VideoWriter(
        str(tmp_path / "a.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (192, 144)
    )
    for index in range(5):
        writer.write(view(index)[..., ::-1].copy())
    writer.release()
    (tmp_path / "a.avi").rename(path)
    for given_path in (path, tmp_path):
        frames = np.array(list(read_recording(given_path)), int)
        assert np.abs(frames - [view(index) for index in range(5)]).mean() < 4
    write_image(tmp_path / "thumbnail.jpg", view(9))
    assert len(list(read_recording(tmp_path))) == 6
    path.write_bytes(b"not a video")
    with pytest.raises(InputError, match="is damaged"):
        list(read_recording(path))


def test_a_folder_of_images_as_users_keep_them(tmp_path):
    rgb, exif = view(0), Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(rgb)).save(tmp_path / "été 1.JPG", "JPEG", exif=exif, quality=98)
    Image.fromarray(rgb).convert("RGBA").save(tmp_path / "été 2.png")
    write_image(tmp_path / "été 9.png", rgb.astype(np.uint16) * 257)
    Image.new("L", (30, 20)).save(tmp_path / "été 10.bmp")
    for folder in ("masks", ".Trash"):
        (tmp_path / folder).mkdir()
    (tmp_path / "loop").symlink_to(tmp_path)
    for stray in (
        "masks/a.png",
        ".Trash/a.bag",
        "notes.zstd",
        "._été 2.png",
        "labels.png",
        "été 2_mask.png",
    ):
        (tmp_path / stray).write_bytes(b"stray")
    *same, grey = read_recording(tmp_path)
    assert len(same) == 3 and np.abs(np.array(same, int) - rgb).mean() < 2
    assert grey.shape == (20, 30, 3)


def test_standing_still_is_thinned_whatever_the_noise_and_exposure():
    rng = np.random.default_rng(0)
    standing = [view(0) * rng.uniform(0.7, 1) + rng.normal(0, 4, (144, 192, 3)) for _ in range(30)]
    frames = [frame.clip(0, 255).astype(np.uint8) for frame in standing] + [view(1), view(2)]
    assert len(list(moving(frames))) == 3


def test_a_long_recording_is_sampled_evenly_in_bounded_memory(tmp_path):
    tracemalloc.start()
    collect(map(view, range(1000)), 10, 48, tmp_path / "kept")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * view(0).nbytes
    kept = sorted((tmp_path / "kept").iterdir())
    assert len(kept) == 10 and read_rgb(kept[0]).shape == (96, 96, 3)
    assert np.diff([0, *(int(path.stem) for path in kept), 1000]).max() <= 130
    with pytest.raises(InputError, match="only one view"):
        collect([view(0)] * 5, 10, 48, tmp_path / "still")
