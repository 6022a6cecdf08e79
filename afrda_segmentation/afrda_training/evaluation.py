"""Scores over all labelled pixels, at the labels' resolution."""

import numpy as np

from afrda_segmentation import Segmentation
from afrda_segmentation.model_folder import Manifest
from afrda_training.datasets.ycor import IGNORED


def _confusion(truth: np.ndarray, predicted: np.ndarray, count: int) -> np.ndarray:
    pairs = truth.astype(np.int64) * count + predicted
    return np.bincount(pairs, minlength=count * count).reshape(count, count)


def _percent(part: float, whole: float) -> float:
    return 100 * float(part) / float(whole) if whole else float("nan")


def _iou(confusion: np.ndarray, index: int) -> float:
    both = confusion[index, index]
    return _percent(both, confusion[index].sum() + confusion[:, index].sum() - both)


class Scores:
    """Percentages. A score is NaN where no pixel bears on it."""

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._classes = np.zeros((len(manifest.classes),) * 2, np.int64)
        self._navigability = np.zeros((2, 2), np.int64)

    def add(self, result: Segmentation, labels: np.ndarray) -> None:
        labelled = labels != IGNORED
        truth = labels[labelled]
        self._classes += _confusion(truth, result.classes[labelled], len(self._classes))
        navigable = np.isin(truth, self._manifest.navigable_ids)
        self._navigability += _confusion(navigable, result.navigability[labelled] > 0, 2)

    def class_iou(self) -> dict[str, float]:
        names = self._manifest.class_names
        return {name: _iou(self._classes, index) for index, name in enumerate(names)}

    def summary(self) -> dict[str, float]:
        return {
            "miou": float(np.nanmean(list(self.class_iou().values()))),
            "navigable_iou": _iou(self._navigability, 1),
            "false_navigable": _percent(self._navigability[0, 1], self._navigability[0].sum()),
        }
