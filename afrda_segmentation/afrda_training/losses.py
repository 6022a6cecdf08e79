"""The supervised objective."""

import torch
from torch import Tensor
from torch.nn import functional

from afrda_training.datasets.ycor import IGNORED
from afrda_training.networks.afrda import Logits
from afrda_training.networks.crops import DetailCrops
from afrda_training.networks.layers import resize

DETAIL_WEIGHT = 0.1
PROBE_WEIGHT = 0.1
NAVIGABILITY_WEIGHT = 2.0


def _cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Ignored pixels count in the denominator, so a crop without labels stays finite."""
    losses = functional.cross_entropy(logits, labels, ignore_index=IGNORED, reduction="none")
    return losses.mean()


def _sampled(labels: Tensor, like: Tensor) -> Tensor:
    stride = labels.shape[-1] // like.shape[-1]
    return labels[:, stride // 2 :: stride, stride // 2 :: stride]


def _navigability_loss(logits: Tensor, labels: Tensor, navigable_ids: list[int]) -> Tensor:
    """Cross-entropy of the one decision that the robot acts on."""
    probability = logits.softmax(dim=1)[:, navigable_ids].sum(dim=1)
    truth = torch.isin(labels, labels.new_tensor(navigable_ids))
    likelihood = torch.where(truth, probability, 1 - probability).clamp_min(1e-6)
    return -(likelihood.log() * (labels != IGNORED)).mean()


def supervised_loss(
    logits: Logits, labels: Tensor, crops: DetailCrops | None, navigable_ids: list[int]
) -> Tensor:
    fused = resize(logits.fused, (labels.shape[-2] // 2, labels.shape[-1] // 2)).contiguous()
    fused_labels = _sampled(labels, fused)
    detail_labels = crops.cut(labels) if crops else labels
    return (
        (1 - DETAIL_WEIGHT) * _cross_entropy(fused, fused_labels)
        + DETAIL_WEIGHT * _cross_entropy(logits.detail, _sampled(detail_labels, logits.detail))
        + PROBE_WEIGHT * _cross_entropy(logits.probe, _sampled(detail_labels, logits.probe))
        + NAVIGABILITY_WEIGHT * _navigability_loss(fused, fused_labels, navigable_ids)
    )
