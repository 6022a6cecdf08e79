"""Distillation: the large network labels frames once, and the small one trains on that."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from afrda_segmentation.console import progress
from afrda_segmentation.files import new_folder
from afrda_segmentation.images import write_image
from afrda_segmentation.segmentation import likeliest
from afrda_training.datasets.labelled import IGNORED, ClassSet, LabelledFrames, read_mask
from afrda_training.drive.driven_ground import without_hazards
from afrda_training.predictor import ExportedPredictor, Predictor
from afrda_training.recipe import Recipe
from afrda_training.taxonomy import GROUND, Taxonomy

RIM = 0.02  # of the width
SPECK = 0.01  # of the frame: about 13 cm square at its foot, in a Husky's view
FLOOR = 1e-6  # so that a class that the labels insist on is never impossible


class PupilFrame(NamedTuple):
    rgb: np.ndarray
    labels: np.ndarray | None = None
    track: np.ndarray | None = None
    is_driven: bool = False  # whether its drive has a track, which a turn puts out of view


def taught_labels(
    probabilities: np.ndarray, navigable_ids: list[int], threshold: float
) -> np.ndarray:
    """The likeliest class on the side, navigable or not, that the threshold decides for."""
    is_navigable = np.isin(np.arange(len(probabilities)), navigable_ids)
    navigable = probabilities[is_navigable].sum(axis=0) >= threshold * probabilities.sum(axis=0)
    agreeing = is_navigable[:, None, None] == navigable
    return likeliest(np.where(agreeing, probabilities, -1))


def _full_size(plane: np.ndarray, size: Sequence[int]) -> np.ndarray:
    """The outermost columns repeat their neighbours, since padding puts them in doubt."""
    rim = max(round(RIM * plane.shape[1]), 1)
    return cv2.resize(np.pad(plane[:, rim:-rim], ((0, 0), (rim, rim)), mode="edge"), size)


def completed(
    teacher: Predictor | ExportedPredictor, frame: PupilFrame, taxonomy: Taxonomy, recipe: Recipe
) -> np.ndarray:
    """A class for every pixel, chosen by the teacher among those that its label allows."""
    rgb, known, track, is_driven = frame
    planes = teacher.probabilities(rgb)
    if recipe.teacher_mirrors:
        planes = (planes + teacher.probabilities(cv2.flip(rgb, 1))[..., ::-1]) / 2
    if known is None:
        known = np.full(rgb.shape[:2], IGNORED, np.uint8)
    if track is not None:
        known[without_hazards(track, planes, taxonomy.classes.names)] = taxonomy.label([GROUND])
    full = np.stack([_full_size(plane, rgb.shape[1::-1]) for plane in planes])
    allowed = (full + FLOOR) * taxonomy.members.T.take(known, axis=1)
    labels = taught_labels(allowed, teacher.manifest.navigable_ids, recipe.teacher_threshold)
    if is_driven:
        labels[near_specks(~taxonomy.is_ground[labels])] = IGNORED
    return labels


def near_specks(blocked: np.ndarray) -> np.ndarray:
    """On new ground a leaf stands out like a stone. Only the track can tell that it is none."""
    _, regions, boxes, _ = cv2.connectedComponentsWithStats(blocked.view(np.uint8))
    is_near = boxes[:, cv2.CC_STAT_TOP] > len(blocked) / 2
    is_speck = is_near & (boxes[:, cv2.CC_STAT_AREA] < SPECK * blocked.size)
    return np.asarray(blocked & is_speck[regions.astype(int)])


def write_labels(labels: Iterable[np.ndarray], paths: Sequence[Path]) -> None:
    """The paths share a folder, which appears once it is full."""
    with new_folder(paths[0].parent) as scratch:
        for path, one in zip(progress(paths, "The teacher is labelling"), labels, strict=True):
            write_image(scratch / path.name, one)


def taught_frames(classes: ClassSet, pairs: list[tuple[Path, Path]]) -> LabelledFrames:
    return LabelledFrames(classes, pairs, partial(read_mask, colours=False))
