"""Drivable needs evidence: ground must also resemble ground that is known to be drivable."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from afrda_segmentation.model_folder import UNFAMILIAR
from afrda_training.datasets.labelled import ClassSet
from afrda_training.networks.layers import resize
from afrda_training.recipe import FamiliaritySettings

SOFTNESS = 0.02  # of cosine similarity


def directions(features: Tensor) -> Tensor:
    """N×C×H×W features as N×H×W×C unit vectors."""
    features = features.movedim(1, 3)
    return features / features.square().sum(dim=3, keepdim=True).sqrt().clamp_min(1e-3)


class Familiarity(nn.Module):
    bank: Tensor  # patches × features. While it is empty, nothing is familiar.

    def __init__(self, settings: FamiliaritySettings, width: int) -> None:
        super().__init__()
        self._threshold = settings.threshold
        self.register_buffer("bank", torch.zeros(settings.patches, width))

    def similarity(self, features: Tensor) -> Tensor:
        """Each patch's greatest cosine similarity to the bank, as N×1×H×W."""
        return functional.linear(directions(features), self.bank).amax(dim=3)[:, None]

    def forward(self, probabilities: Tensor, features: Tensor, classes: ClassSet) -> Tensor:
        """Move the navigable classes' probability to 'unfamiliar' where similarity falls short."""
        navigable, unfamiliar = (
            probabilities.new_tensor(np.isin(classes.names, names)).view(1, -1, 1, 1)
            for names in (classes.navigable, [UNFAMILIAR])
        )
        similarity = resize(self.similarity(features), probabilities.shape[-2:])
        moved = probabilities * navigable * ((self._threshold - similarity) / SOFTNESS).sigmoid()
        return probabilities - moved + unfamiliar * moved.sum(dim=1, keepdim=True)
