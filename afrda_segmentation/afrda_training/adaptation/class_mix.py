"""ClassMix: half of a source frame's classes are pasted onto a target frame."""

import math

import numpy as np
import torch
from torch import Tensor

from afrda_training.datasets.labelled import IGNORED


def pasted_pixels(source_labels: Tensor, rng: np.random.Generator) -> Tensor:
    """N×H×W, true where the source is to cover the target."""
    masks = []
    for labels in source_labels:
        present = labels.flatten().bincount()[:IGNORED].nonzero().flatten().tolist()
        chosen = rng.permutation(present)[: math.ceil(len(present) / 2)]
        masks.append(torch.isin(labels, labels.new_tensor(chosen)))
    return torch.stack(masks)
