"""Scores over all labelled pixels, at the labels' resolution."""

import math
from collections.abc import Iterator
from typing import Protocol, Self

import cv2
import numpy as np

from afrda_segmentation import Segmentation
from afrda_segmentation.console import progress
from afrda_segmentation.model_folder import Manifest
from afrda_segmentation.parallel import in_order
from afrda_training.datasets.labelled import ClassSet
from afrda_training.scoring.frames import Frames


class Model(Protocol):
    manifest: Manifest

    def segment(self, rgb: np.ndarray) -> Segmentation: ...


def segmented(
    model: Model, frames: Frames, threads: int = 1
) -> Iterator[tuple[np.ndarray, np.ndarray, Segmentation]]:
    """Each frame, its labels and the model's result. Only a thread-safe model may have threads."""
    indices = progress(range(len(frames)), "Scoring")
    decoded = in_order(frames.__getitem__, indices, threads)
    return in_order(lambda frame: (*frame, model.segment(frame[0])), decoded, threads)


def _confusion(truth: np.ndarray, predicted: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Unlabelled pixels lie outside the histogram's range, and so are left out."""
    images = [image.astype(np.uint8, copy=False) for image in (truth, predicted)]
    counts = cv2.calcHist(images, [0, 1], None, shape, [0, shape[0], 0, shape[1]])
    return counts.astype(np.int64)


def percent(part: float, whole: float) -> float:
    return 100 * float(part) / float(whole) if whole else float("nan")


def _iou(confusion: np.ndarray, index: int) -> float:
    both = confusion[index, index]
    return percent(both, confusion[index].sum() + confusion[:, index].sum() - both)


def navigable_classes(truth: ClassSet, model: Manifest) -> np.ndarray:
    """Which of the labels' classes are ground. A model that knows them all has the last word."""
    return np.isin(truth.names, (model if _knows(model, truth) else truth).navigable)


def _knows(model: Manifest, truth: ClassSet) -> bool:
    return set(truth.names) <= set(model.class_names)


def rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in scores.items() if not math.isnan(value)}


class Scores:
    """Percentages. A score is NaN where no pixel bears on it.

    Classes are matched by name. A model that lacks one is scored on navigability alone.
    """

    def __init__(self, truth: ClassSet, model: Manifest) -> None:
        self._names, self._unscored = truth.names, model.unscored
        self.by_class = _knows(model, truth)
        self._navigable = navigable_classes(truth, model)
        # The labels' classes first, so that the confusion's diagonal holds the hits.
        known = [model.class_names.index(name) for name in truth.names if self.by_class]
        self._order = known + sorted(set(range(len(model.classes))) - set(known))
        columns = len(model.classes if self.by_class else truth.names)
        self._classes = np.zeros((len(truth.names), columns), np.int64)
        self._decisions = np.zeros((len(truth.names), 2), np.int64)  # not navigable, navigable

    @classmethod
    def of(cls, model: Model, frames: Frames) -> Self:
        scores = cls(frames.classes, model.manifest)
        for _, labels, result in segmented(model, frames):
            scores.add(result, labels)
        return scores

    def add(self, result: Segmentation, labels: np.ndarray) -> None:
        self._decisions += _confusion(labels, result.navigability > 0, self._decisions.shape)
        if self.by_class:
            self._classes += _confusion(labels, result.classes, self._classes.shape)[:, self._order]

    def class_iou(self) -> dict[str, float]:
        ious = {name: _iou(self._classes, index) for index, name in enumerate(self._names)}
        return {name: iou for name, iou in ious.items() if name not in self._unscored}

    def false_navigable_by_class(self) -> dict[str, float]:
        rows = zip(self._names, self._decisions, self._navigable, strict=True)
        return {name: percent(row[1], row.sum()) for name, row, navigable in rows if not navigable}

    def ground_kept(self) -> float:
        ground = self._decisions[self._navigable]
        return percent(ground[:, 1].sum(), ground.sum())

    def summary(self) -> dict[str, float]:
        sides = (~self._navigable, self._navigable)
        confusion = np.array([self._decisions[side].sum(axis=0) for side in sides])
        present = [iou for iou in self.class_iou().values() if not math.isnan(iou)]
        return {
            "miou": float(np.mean(present)) if present else math.nan,
            "navigable_iou": _iou(confusion, 1),
            "false_navigable": percent(confusion[0, 1], confusion[0].sum()),
        }
