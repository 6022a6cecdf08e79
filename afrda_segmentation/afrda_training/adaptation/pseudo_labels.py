"""Pseudo-labels, and equation 3's estimate of their quality."""

import torch
from torch import Tensor

from afrda_training.networks.layers import resize


def pseudo_labels(logits: Tensor, size: torch.Size, confident: float) -> tuple[Tensor, float]:
    """The likeliest classes, and the share of the batch's pixels that are confident."""
    quality = (logits.softmax(dim=1).amax(dim=1) >= confident).float().mean()
    return resize(logits, size).max(dim=1).indices, float(quality)
