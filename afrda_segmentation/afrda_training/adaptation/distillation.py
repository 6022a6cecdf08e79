"""Distillation: the large network labels the target once, and the small one trains on that."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from afrda_segmentation.console import progress
from afrda_segmentation.files import new_folder
from afrda_segmentation.images import read_rgb, write_image
from afrda_training.datasets.labelled import ClassSet, LabelledFrames, read_mask
from afrda_training.predictor import Predictor

RIM = 0.02  # of the width


def taught_labels(
    probabilities: np.ndarray, navigable_ids: list[int], threshold: float
) -> np.ndarray:
    """The likeliest class on the side, navigable or not, that the threshold decides for."""
    is_navigable = np.isin(np.arange(len(probabilities)), navigable_ids)
    navigable = probabilities[is_navigable].sum(axis=0) >= threshold
    agreeing = is_navigable[:, None, None] == navigable
    return np.where(agreeing, probabilities, -1).argmax(axis=0).astype(np.uint8)


def _full_size(plane: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The outermost columns repeat their neighbours, since padding puts them in doubt."""
    rim = max(round(RIM * plane.shape[1]), 1)
    return cv2.resize(np.pad(plane[:, rim:-rim], ((0, 0), (rim, rim)), mode="edge"), size)


def write_labels(
    teacher: Predictor, frames: Sequence[Path], threshold: float, folder: Path
) -> None:
    with new_folder(folder) as scratch:
        for frame in progress(frames, "The teacher is labelling"):
            rgb = read_rgb(frame)
            mirrored = teacher.probabilities(cv2.flip(rgb, 1))[..., ::-1]
            planes = (teacher.probabilities(rgb) + mirrored) / 2
            full = np.stack([_full_size(plane, (rgb.shape[1], rgb.shape[0])) for plane in planes])
            labels = taught_labels(full, teacher.manifest.navigable_ids, threshold)
            write_image(scratch / f"{frame.stem}.png", labels)


def taught_frames(classes: ClassSet, frames: Sequence[Path], folder: Path) -> LabelledFrames:
    pairs = [(frame, folder / f"{frame.stem}.png") for frame in frames]
    return LabelledFrames(classes, pairs, partial(read_mask, colours=False))
