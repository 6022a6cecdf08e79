"""Frames from a folder of images, a video or a bag, one at a time and without ROS."""

import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from afrda_segmentation.errors import InputError
from afrda_segmentation.images import IMAGE_SUFFIXES, find_files, read_rgb
from afrda_segmentation.recordings.bag_files import BAG_READERS
from afrda_segmentation.recordings.bags import bag_frames

VIDEO_SUFFIXES = {".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mts"}
PACKED_BAGS = (".mcap.zstd", ".db3.zstd")
LABEL_FOLDERS = {"masks", "labels", "annotations"}
NOT_FRAMES = ("labels.png", "_mask.png", "_overlay.png")
RESULT_FOLDERS = ({"replay.mp4", "commands.csv"}, {"demo.mp4", "result.json"})  # by their files


class Recording(NamedTuple):
    bags: list[Path]
    videos: list[Path]
    images: list[Path]


def _in_recorded_order(paths: list[Path]) -> list[Path]:
    """Part 10 of a split bag comes after part 9."""
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def frame_rate(video: Path) -> float:
    return cv2.VideoCapture(str(video.absolute()), cv2.CAP_FFMPEG).get(cv2.CAP_PROP_FPS)


def video_frames(path: Path) -> Iterator[np.ndarray]:
    video, count = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG), 0
    while (frame := video.read())[0]:
        count += 1
        yield cv2.cvtColor(frame[1], cv2.COLOR_BGR2RGB)
    if not count:
        raise InputError(f"{path} is damaged, or is neither a video nor a bag")
    if count < 0.9 * video.get(cv2.CAP_PROP_FRAME_COUNT):
        print(f"warning: {path} is cut short or damaged after frame {count}", file=sys.stderr)


def _is_frame(image: Path, folder: Path) -> bool:
    folders = {name.lower() for name in image.relative_to(folder).parent.parts}
    is_ours = image.name.endswith(NOT_FRAMES) or image.match("ground_grid_*.png")
    return folders.isdisjoint(LABEL_FOLDERS) and not is_ours


def _without_results(files: list[Path]) -> list[Path]:
    """What replay and the demo have drawn is no camera's view."""
    present = set(files)
    drawn = {
        folder
        for folder in {file.parent for file in files}
        if any({folder / name for name in names} <= present for names in RESULT_FOLDERS)
    }
    return [file for file in files if file.parent not in drawn or file.suffix in BAG_READERS]


def find_recording(path: Path, topic: str | None = None) -> Recording:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    files = _in_recorded_order(_without_results(find_files(path))) if path.is_dir() else [path]
    for file in files:
        if file.name.endswith(PACKED_BAGS) and not file.with_suffix("").exists():
            raise InputError(f"{file} is compressed as a whole: unpack it with 'zstd -d' first")
    bags, videos, images = (
        [file for file in files if file.suffix.lower() in suffixes]
        for suffixes in (BAG_READERS, VIDEO_SUFFIXES, IMAGE_SUFFIXES)
    )
    if topic and not bags:
        raise InputError(f"{path} holds no bag, so it has no topic '{topic}'")
    if path.is_file() and not bags:
        if images:
            raise InputError(f"{path} is one image: give the folder that holds the frames")
        videos = [path]
    images = [image for image in images if _is_frame(image, path)]
    if not (bags or videos or images):
        raise InputError(f"{path} holds no image, video or bag")
    return Recording(bags, videos, images)


def read_recording(path: Path, topic: str | None = None) -> Iterator[np.ndarray]:
    """RGB frames: of a folder's bags, then its videos, then its images."""
    bags, videos, images = find_recording(path, topic)
    recorded = bag_frames(bags, topic) if bags else ()
    return itertools.chain(recorded, *map(video_frames, videos), map(read_rgb, images))
