"""The loss of one batch, whether its labels are true or pseudo-labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from afrda_training.datasets.labelled import IGNORED
from afrda_training.datasets.sources import CheckedSource
from afrda_training.networks.afrda import Logits
from afrda_training.networks.crops import DetailCrops
from afrda_training.networks.layers import resize
from afrda_training.recipe import Stage

PROBE_WEIGHT = 0.1
RAREST = 0.001  # no class is weighted as if it were rarer


@dataclass(frozen=True)
class Batch:
    rgb: Tensor  # N×3×H×W, from 0 to 255
    labels: Tensor  # N×H×W
    weights: Tensor  # N×H×W

    @classmethod
    def weighing(cls, weight: float, rgb: Tensor, labels: Tensor) -> "Batch":
        return cls(rgb, labels, rgb.new_full(labels.shape, weight))


def _sampled(maps: Tensor, like: Tensor) -> Tensor:
    stride = maps.shape[-1] // like.shape[-1]
    return maps[:, stride // 2 :: stride, stride // 2 :: stride]


def class_weights(sources: Sequence[CheckedSource], balance: float) -> Tensor:
    """Frequency to the power of -balance, scaled so that the average pixel weighs 1."""
    shares = np.sum(
        [source.weight * source.class_shares.mean(axis=0) for source in sources], axis=0
    )
    frequencies = shares / shares.sum()
    weights = np.maximum(frequencies, RAREST) ** -balance
    return torch.tensor(weights / (weights @ frequencies), dtype=torch.float32)


@dataclass(frozen=True)
class SegmentationLoss:
    """Ignored pixels count in the denominator, so a crop without labels stays finite."""

    stage: Stage
    navigable_ids: list[int]
    class_weights: Tensor | None = None

    def __call__(self, logits: Logits, batch: Batch, crops: DetailCrops | None) -> Tensor:
        height, width = batch.labels.shape[-2:]
        fused = resize(logits.fused, (height // 2, width // 2)).contiguous()
        in_crop = [crops.cut(maps) if crops else maps for maps in (batch.labels, batch.weights)]
        loss = (
            (1 - self.stage.detail_weight) * self._of_classes(fused, batch.labels, batch.weights)
            + self.stage.detail_weight * self._of_classes(logits.detail, *in_crop)
            + self.stage.navigability_weight * self._of_navigability(fused, batch)
        )
        if logits.refinement:
            loss = loss + PROBE_WEIGHT * self._of_classes(logits.refinement.probe, *in_crop)
        return loss

    def _of_classes(self, logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
        losses = functional.cross_entropy(
            logits,
            _sampled(labels, logits),
            self.class_weights,
            ignore_index=IGNORED,
            reduction="none",
        )
        return (losses * _sampled(weights, logits)).mean()

    def _of_navigability(self, logits: Tensor, batch: Batch) -> Tensor:
        """Cross-entropy of the one decision that the robot acts on."""
        labels, weights = _sampled(batch.labels, logits), _sampled(batch.weights, logits)
        probability = logits.softmax(dim=1)[:, self.navigable_ids].sum(dim=1)
        truth = torch.isin(labels, labels.new_tensor(self.navigable_ids))
        likelihood = torch.where(truth, probability, 1 - probability).clamp_min(1e-6)
        return -(likelihood.log() * weights * (labels != IGNORED)).mean()
