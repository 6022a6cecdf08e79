"""Masked image consistency (MIC): hide most of a frame, so that context has to fill it in."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from afrda_training.networks.afrda import IMAGENET_MEAN


def masked(rgb: Tensor, share: float, patch: int, rng: np.random.Generator) -> Tensor:
    """Hidden patches take the mean colour, which the network normalises to zero."""
    count, _, height, width = rgb.shape
    grid = (count, 1, max(round(height / patch), 1), max(round(width / patch), 1))
    hidden = functional.interpolate(rgb.new_tensor(rng.random(grid) < share), (height, width)) > 0
    return torch.where(hidden, rgb.new_tensor(IMAGENET_MEAN).view(1, 3, 1, 1), rgb)
