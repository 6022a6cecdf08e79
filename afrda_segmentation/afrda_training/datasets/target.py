"""Choosing the frames to adapt to, from a recording of any length."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.console import progress
from afrda_segmentation.files import new_folder
from afrda_segmentation.frame_check import thumbnail
from afrda_segmentation.images import read_rgb, write_image
from afrda_segmentation.recordings import read_recording
from afrda_segmentation.recordings.bag_frames import Listener
from afrda_training.datasets.sources import READERS, listed_frames
from afrda_training.recipe import Source, Target

VIEW_CHANGE = 0.2  # of the scene's own contrast
NOISE = 1.0  # grey levels


def target_frames(
    target: Target, data_root: Path, listener: Listener | None = None
) -> Iterator[np.ndarray]:
    """Of a labelled dataset, only the images are read."""
    assert target.path
    path = data_root / target.path.expanduser()
    listed = (reader for name, reader in READERS.items() if name not in ("ycor", "export"))
    if target.split or any(reader.is_at(path) for reader in listed):
        frames = listed_frames(Source(root=path, split=target.split or "train"), path)
        return (read_rgb(image) for image, _ in frames.pairs)
    return read_recording(path, target.topic, listener)


def moving(frames: Iterable[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
    """Number the frames, and drop each that shows what the last one kept did, at any exposure."""
    kept = None
    for number, rgb in enumerate(frames):
        grey = thumbnail(rgb).astype(np.float32)
        view = (grey - grey.mean()) / (grey.std() + NOISE)
        if kept is None or np.abs(view - kept).mean() > VIEW_CHANGE:
            kept = view
            yield number, rgb


def _shrunk(rgb: np.ndarray, side: int) -> np.ndarray:
    height, width = rgb.shape[:2]
    size = min(width, 2 * side), min(height, 2 * side)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


def collect(frames: Iterable[np.ndarray], limit: int, input_side: int, folder: Path) -> None:
    """Store at most `limit` frames, spread evenly over those in which the view changed.

    Each is named for its number in the recording.
    """
    with new_folder(folder) as scratch:
        kept: list[Path] = []
        stride = 1
        for index, (number, rgb) in enumerate(moving(progress(frames, "Reading the target"))):
            if index % stride == 0:
                kept.append(scratch / f"{number:09d}.jpg")
                write_image(kept[-1], _shrunk(rgb, input_side))
            if len(kept) == 2 * limit:
                kept, stride = _thinned(kept, range(0, len(kept), 2)), 2 * stride
        if len(kept) < 2:
            raise InputError("the target shows only one view: record while the robot drives")
        _thinned(kept, np.linspace(0, len(kept) - 1, limit).round().astype(int))


def _thinned(paths: list[Path], indices: Iterable[int]) -> list[Path]:
    chosen = {paths[index] for index in indices}
    for path in set(paths) - chosen:
        path.unlink()
    return sorted(chosen)
