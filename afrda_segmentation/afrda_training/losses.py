"""The loss of one batch, whether its labels are classes, sets of classes or pseudo-labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from afrda_training.datasets.labelled import IGNORED
from afrda_training.datasets.sources import CheckedSource
from afrda_training.networks.afrda import Logits
from afrda_training.networks.crops import DetailCrops
from afrda_training.networks.layers import resize
from afrda_training.recipe import Stage
from afrda_training.taxonomy import Taxonomy

PROBE_WEIGHT = 0.1
RAREST = 0.001  # no class is weighted as if it were rarer
LEAST_LIKELIHOOD = 1e-30


@dataclass(frozen=True)
class Batch:
    rgb: Tensor  # N×3×H×W, from 0 to 255
    labels: Tensor  # N×H×W
    weights: Tensor  # N×H×W

    @classmethod
    def weighing(cls, weight: float, rgb: Tensor, labels: Tensor) -> Self:
        return cls(rgb, labels, rgb.new_full(labels.shape, weight))

    def to(self, device: torch.device) -> "Batch":
        return Batch(self.rgb.to(device), self.labels.to(device), self.weights.to(device))


def _sampled(maps: Tensor, like: Tensor) -> Tensor:
    stride = maps.shape[-1] // like.shape[-1]
    return maps[:, stride // 2 :: stride, stride // 2 :: stride]


def label_weights(sources: Sequence[CheckedSource], taxonomy: Taxonomy, balance: float) -> Tensor:
    """The frequency of a label's classes to the power of -balance. The average pixel weighs 1."""
    shares = np.sum([one.weight * one.label_shares.mean(axis=0) for one in sources], axis=0)
    shares, members = shares / shares.sum(), taxonomy.members
    frequencies = shares @ (members / members.sum(axis=1, keepdims=True))[:IGNORED]
    weights = np.maximum(members @ frequencies, RAREST) ** -balance
    return torch.tensor(weights / (weights[:IGNORED] @ shares), dtype=torch.float32)


class SegmentationLoss(nn.Module):
    """Minus the logarithm of the summed probability of the classes that a label allows.

    That is cross-entropy for one class, and zero for an ignored pixel, which allows them all.
    """

    members: Tensor  # classes × labels
    sides: Tensor
    label_weights: Tensor

    def __init__(self, stage: Stage, taxonomy: Taxonomy, weights: Tensor | None = None) -> None:
        super().__init__()
        self._stage = stage
        self.register_buffer("members", torch.tensor(taxonomy.members.T).float().contiguous())
        self.register_buffer("sides", torch.tensor(taxonomy.sides.T).float().contiguous())
        self.register_buffer(
            "label_weights", torch.ones(IGNORED + 1) if weights is None else weights
        )

    def forward(self, logits: Logits, batch: Batch, crops: DetailCrops | None) -> Tensor:
        stage, (height, width) = self._stage, batch.labels.shape[-2:]
        fused = _probabilities(resize(logits.fused, (height // 2, width // 2)))
        whole = batch.labels, batch.weights
        in_crop = [crops.cut(maps) if crops else maps for maps in whole]
        loss = (
            (1 - stage.detail_weight) * self._of_classes(fused, *whole)
            + stage.detail_weight * self._of_classes(_probabilities(logits.detail), *in_crop)
            # The one decision that the robot acts on.
            + stage.navigability_weight * _set_loss(fused, self.sides, *whole).mean()
        )
        if logits.refinement:
            probe = _probabilities(logits.refinement.probe)
            loss = loss + PROBE_WEIGHT * self._of_classes(probe, *in_crop)
        return loss

    def _of_classes(self, probabilities: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
        losses = _set_loss(probabilities, self.members, labels, weights)
        return (losses * self.label_weights[_sampled(labels, probabilities)]).mean()


def _probabilities(logits: Tensor) -> Tensor:
    """Classes × N×H×W."""
    return logits.float().movedim(1, 0).contiguous().softmax(dim=0)


def _set_loss(probabilities: Tensor, members: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    allowed = members.index_select(1, _sampled(labels, probabilities).flatten())
    likelihood = (probabilities * allowed.view_as(probabilities)).sum(dim=0)
    return -(likelihood + LEAST_LIKELIHOOD).log() * _sampled(weights, probabilities)
