"""Attentive Feature Refinement: equations 8 to 18 of the AFRDA paper."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from afrda_training.networks.layers import class_probabilities, resize
from afrda_training.recipe import AfrParts

ALL_PARTS = AfrParts()
GAUSSIAN_DEVIATION = 2.0
GAUSSIAN_RADIUS = 6


class Refinement(NamedTuple):
    probe: Tensor  # class logits of the unrefined detail, stride 8, for the probe's own loss
    cala: Tensor | None
    uhfa: Tensor | None  # of the finest level


def uncertainty(logits: Tensor) -> Tensor:
    """One minus the likeliest class's probability. It steers attention and carries no gradient."""
    return 1 - class_probabilities(logits.detach()).amax(dim=1, keepdim=True)


def _smoothing_matrix(length: int, like: Tensor) -> Tensor:
    offsets = np.subtract.outer(np.arange(length), np.arange(length))
    weights = np.exp(-(offsets**2) / (2 * GAUSSIAN_DEVIATION**2))
    weights[np.abs(offsets) > GAUSSIAN_RADIUS] = 0
    return like.new_tensor(weights / weights.sum(axis=1, keepdims=True))


def high_frequencies(maps: Tensor) -> Tensor:
    """Equations 11, 12 and 14. The Gaussian is renormalised, so a border is not an edge."""
    rows, columns = (_smoothing_matrix(length, maps) for length in maps.shape[-2:])
    return maps - rows @ maps @ columns.T


class FeatureRefinement(nn.Module):
    """Gates every level of the detail pyramid, guided by the context logits of the same place."""

    def __init__(self, channels: list[int], class_count: int, parts: AfrParts = ALL_PARTS) -> None:
        super().__init__()
        self._parts = parts
        # The paper takes uncertainty from class probabilities, which features alone lack.
        self.probes = nn.ModuleList(nn.Conv2d(count, class_count, 1) for count in channels)
        self.class_reduction = nn.Conv2d(class_count, 1, 1).requires_grad_(parts.cala)
        self.spatial_attention = nn.Conv2d(1, 1, 3, padding=1).requires_grad_(parts.uhfa)
        self.balance = nn.Parameter(torch.zeros(()), parts.cala and parts.uhfa)

    def probe(self, pyramid: list[Tensor]) -> Tensor:
        """Class logits from the unrefined detail features, at the second level's stride."""
        size = pyramid[1].shape[-2:]
        pairs = zip(self.probes, pyramid, strict=True)
        logits = [resize(probe(level.detach()), size) for probe, level in pairs]
        return sum(logits[1:], logits[0])

    def cala(self, context_logits: Tensor, detail_uncertainty: Tensor) -> Tensor:
        """Class-aware logits-based attention, equations 8 to 13."""
        reduced = self.class_reduction(context_logits)
        attention = reduced.sigmoid()
        if self._parts.detail_uncertainty:
            attention = attention * detail_uncertainty.sigmoid()
        if self._parts.cala_boundary:
            attention = attention + high_frequencies(reduced)
        return attention.sigmoid()

    def uhfa(self, level: Tensor, context_uncertainty: Tensor) -> Tensor:
        """Uncertainty-suppressed high-resolution feature attention, equations 14 to 16."""
        pooled = level.mean(dim=1, keepdim=True)
        if self._parts.uhfa_boundary:
            pooled = pooled + high_frequencies(pooled)
        attention = self.spatial_attention(pooled)
        if self._parts.context_uncertainty:
            attention = attention * torch.exp(-context_uncertainty)
        return attention.sigmoid()

    def forward(
        self, pyramid: list[Tensor], context_logits: Tensor
    ) -> tuple[list[Tensor], Refinement]:
        parts, probe_logits = self._parts, self.probe(pyramid)
        detail_uncertainty = resize(uncertainty(probe_logits), context_logits.shape[-2:])
        class_attention = self.cala(context_logits, detail_uncertainty)
        context_uncertainty = uncertainty(context_logits)
        alpha = self.balance.sigmoid() if parts.cala and parts.uhfa else float(parts.cala)
        refined, feature_attentions = [], []
        for level in pyramid:
            size = level.shape[-2:]
            feature_attentions.append(self.uhfa(level, resize(context_uncertainty, size)))
            attention = alpha * resize(class_attention, size) + (1 - alpha) * feature_attentions[-1]
            refined.append(level * (1 + attention))
        maps = (
            class_attention if parts.cala else None,
            feature_attentions[0] if parts.uhfa else None,
        )
        return refined, Refinement(probe_logits, *maps)
