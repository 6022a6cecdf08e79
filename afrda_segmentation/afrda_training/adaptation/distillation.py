"""Distillation: the large network labels the target once, and the small one trains on that."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from afrda_segmentation.console import progress
from afrda_segmentation.files import new_folder
from afrda_segmentation.images import read_rgb, write_image
from afrda_training.adaptation import consensus
from afrda_training.datasets.labelled import ClassSet, LabelledFrames, read_mask
from afrda_training.predictor import ExportedPredictor, Predictor
from afrda_training.recipe import Consensus, Recipe

Teacher = Predictor | ExportedPredictor
RIM = 0.02  # of the width
GROUPED_FRAMES = 100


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


def _own_labels(teacher: Teacher, threshold: float, rgb: np.ndarray) -> np.ndarray:
    mirrored = teacher.probabilities(cv2.flip(rgb, 1))[..., ::-1]
    planes = (teacher.probabilities(rgb) + mirrored) / 2
    full = np.stack([_full_size(plane, (rgb.shape[1], rgb.shape[0])) for plane in planes])
    return taught_labels(full, teacher.manifest.navigable_ids, threshold)


def _consensus_labeller(
    teacher: Predictor, threshold: float, settings: Consensus, frames: Sequence[Path]
) -> Callable[[np.ndarray], np.ndarray]:
    navigable_ids = teacher.manifest.navigable_ids
    cells = partial(teacher.cells, width=settings.input_width, height=settings.input_height)
    sample = frames[:: math.ceil(len(frames) / GROUPED_FRAMES)]
    seen = (cells(read_rgb(frame)) for frame in progress(sample, "Grouping the target's patches"))
    groups = consensus.Groups(seen, settings.groups)
    verdicts = taught_labels(groups.probabilities.T[..., None], navigable_ids, threshold)[:, 0]

    def label(rgb: np.ndarray) -> np.ndarray:
        features, probabilities = cells(rgb)
        votes = groups.votes(features, verdicts)
        votes = consensus.without_doubted_specks(votes, probabilities.numpy(), navigable_ids)
        full = np.stack([cv2.resize(plane, (rgb.shape[1], rgb.shape[0])) for plane in votes])
        labels = taught_labels(full, navigable_ids, 0.5)
        return consensus.with_open_rims(labels, navigable_ids, rgb.shape[1] / votes.shape[2])

    return label


def write_labels(teacher: Teacher, frames: Sequence[Path], recipe: Recipe, folder: Path) -> None:
    threshold = recipe.teacher_threshold
    label = (
        _consensus_labeller(teacher, threshold, recipe.consensus, frames)
        if recipe.consensus and isinstance(teacher, Predictor)
        else partial(_own_labels, teacher, threshold)
    )
    with new_folder(folder) as scratch:
        for frame in progress(frames, "The teacher is labelling"):
            write_image(scratch / f"{frame.stem}.png", label(read_rgb(frame)))


def taught_frames(classes: ClassSet, frames: Sequence[Path], folder: Path) -> LabelledFrames:
    pairs = [(frame, folder / f"{frame.stem}.png") for frame in frames]
    return LabelledFrames(classes, pairs, partial(read_mask, colours=False))
