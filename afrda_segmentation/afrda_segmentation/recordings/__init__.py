"""Frames from a folder of images, a video or a bag, one at a time and without ROS."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from afrda_segmentation.errors import InputError, warn
from afrda_segmentation.folders import in_recorded_order, is_photograph, left_out
from afrda_segmentation.images import IMAGE_SUFFIXES, find_files, read_rgb
from afrda_segmentation.recordings.bag_files import PACKED, Bag, is_bag
from afrda_segmentation.recordings.bag_frames import Listener, bag_frames
from afrda_segmentation.recordings.videos import VIDEO_SUFFIXES, video_frames

RESULT_FOLDERS = ({"replay.mp4", "commands.csv"}, {"demo.mp4", "result.json"})  # by their files
BAG_METADATA = "metadata.yaml"


class Recording(NamedTuple):
    bags: list[Path]
    videos: list[Path]
    images: list[Path]
    notes: list[str]  # on the files that are none of these


def _without_by_products(files: list[Path]) -> list[Path]:
    """What replay and the demo have drawn is no camera's view, and no bag is read twice."""
    present = set(files)
    drawn = {
        folder
        for folder in {file.parent for file in files}
        if any({folder / name for name in names} <= present for names in RESULT_FOLDERS)
    }
    return [
        file
        for file in files
        if (file.parent not in drawn or is_bag(file))
        and file.name != BAG_METADATA
        and not (file.suffix in PACKED and file.with_suffix("") in present)
    ]


def _in_folder(folder: Path) -> Recording:
    files = in_recorded_order(_without_by_products(find_files(folder)))
    bags = [file for file in files if is_bag(file)]
    videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
    images = [file for file in files if is_photograph(file, folder)]
    notes = [*left_out(files, bags + videos + images, folder)]
    if not (bags or videos or images):
        raise InputError(" ".join([f"{folder} holds no image, video or bag.", *notes]))
    return Recording(bags, videos, images, notes)


def find_recording(path: Path, topic: str | None = None) -> Recording:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_dir():
        found = _in_folder(path)
    elif path.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f"{path} is one image: give the folder that holds the frames")
    else:
        found = Recording([path], [], [], []) if is_bag(path) else Recording([], [path], [], [])
    if topic and not found.bags:
        raise InputError(f"{path} holds no bag, so it has no topic '{topic}'")
    return found


def read_recording(
    path: Path, topic: str | None = None, listener: Listener | None = None
) -> Iterator[np.ndarray]:
    """RGB frames: of a folder's bags, then its videos, then its images."""
    bags, videos, images, notes = find_recording(path, topic)
    for note in notes:
        warn(note)
    recorded = bag_frames(Bag(bags), topic, listener or Listener()) if bags else ()
    filmed = (frame.rgb for video in videos for frame in video_frames(video))
    return itertools.chain(recorded, filmed, map(read_rgb, images))
