"""Scores over all labelled pixels, at the labels' resolution."""

import math
from typing import Protocol, Self

import numpy as np

from afrda_segmentation import Segmentation
from afrda_segmentation.console import progress
from afrda_segmentation.model_folder import Manifest
from afrda_training.datasets.labelled import IGNORED, ClassSet, LabelledFrames


class Model(Protocol):
    manifest: Manifest

    def segment(self, rgb: np.ndarray) -> Segmentation: ...


def _confusion(truth: np.ndarray, predicted: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    pairs = truth.astype(np.int64) * shape[1] + predicted
    return np.bincount(pairs, minlength=math.prod(shape)).reshape(shape)


def _percent(part: float, whole: float) -> float:
    return 100 * float(part) / float(whole) if whole else float("nan")


def _iou(confusion: np.ndarray, index: int) -> float:
    both = confusion[index, index]
    return _percent(both, confusion[index].sum() + confusion[:, index].sum() - both)


def rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in scores.items() if not math.isnan(value)}


class Scores:
    """Percentages. A score is NaN where no pixel bears on it.

    A model with other classes than the labels' is scored on navigability alone.
    """

    def __init__(self, truth: ClassSet, model: Manifest) -> None:
        self._names, self._unscored = truth.names, model.unscored
        self._same_classes = model.class_names == truth.names
        self._navigable = np.isin(truth.names, (model if self._same_classes else truth).navigable)
        self._classes = np.zeros((len(truth.names),) * 2, np.int64)
        self._decisions = np.zeros((len(truth.names), 2), np.int64)  # not navigable, navigable

    @classmethod
    def of(cls, model: Model, frames: LabelledFrames) -> Self:
        scores = cls(frames.classes, model.manifest)
        for index in progress(range(len(frames)), "Scoring"):
            rgb, labels = frames[index]
            scores.add(model.segment(rgb), labels)
        return scores

    def add(self, result: Segmentation, labels: np.ndarray) -> None:
        labelled = labels != IGNORED
        truth, decided = labels[labelled], result.navigability[labelled] > 0
        self._decisions += _confusion(truth, decided, self._decisions.shape)
        if self._same_classes:
            self._classes += _confusion(truth, result.classes[labelled], self._classes.shape)

    def class_iou(self) -> dict[str, float]:
        ious = {name: _iou(self._classes, index) for index, name in enumerate(self._names)}
        return {name: iou for name, iou in ious.items() if name not in self._unscored}

    def false_navigable_by_class(self) -> dict[str, float]:
        rows = zip(self._names, self._decisions, self._navigable, strict=True)
        return {name: _percent(row[1], row.sum()) for name, row, navigable in rows if not navigable}

    def summary(self) -> dict[str, float]:
        sides = (~self._navigable, self._navigable)
        confusion = np.array([self._decisions[side].sum(axis=0) for side in sides])
        present = [iou for iou in self.class_iou().values() if not math.isnan(iou)]
        return {
            "miou": float(np.mean(present)) if present else math.nan,
            "navigable_iou": _iou(confusion, 1),
            "false_navigable": _percent(confusion[0, 1], confusion[0].sum()),
        }
