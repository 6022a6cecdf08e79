"""Drivable needs evidence: ground must also resemble ground that is known to be drivable."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from afrda_segmentation.model_folder import UNFAMILIAR
from afrda_training.datasets.labelled import ClassSet
from afrda_training.networks.layers import as_ground, class_mask, resize, unsuspected
from afrda_training.recipe import FamiliaritySettings
from afrda_training.taxonomy import HAZARDS

SOFTNESS = 0.02  # of cosine similarity


def directions(features: Tensor) -> Tensor:
    """N×C×H×W features as N×H×W×C unit vectors."""
    features = features.movedim(1, 3)
    return features / features.square().sum(dim=3, keepdim=True).sqrt().clamp_min(1e-3)


def _similarity(patches: Tensor, bank: Tensor) -> Tensor:
    """Each patch's greatest cosine similarity to the bank, as N×1×H×W."""
    return functional.linear(patches, bank).amax(dim=3)[:, None]


class Familiarity(nn.Module):
    bank: Tensor  # patches × features. While it is empty, nothing is familiar.
    driven: Tensor | None  # the same, of ground that the robot has crossed

    def __init__(self, settings: FamiliaritySettings, width: int) -> None:
        super().__init__()
        self._settings = settings
        self.register_buffer("bank", torch.zeros(settings.patches, width))
        driven = torch.zeros(settings.driven_patches, width) if settings.driven_patches else None
        self.register_buffer("driven", driven)

    def forward(self, probabilities: Tensor, features: Tensor, classes: ClassSet) -> Tensor:
        """Move the navigable classes' probability to 'unfamiliar' where similarity falls short."""
        navigable = class_mask(classes.navigable, classes, probabilities)
        unfamiliar = class_mask([UNFAMILIAR], classes, probabilities)
        size, settings = probabilities.shape[-2:], self._settings
        patches = directions(features)
        shortfall = settings.threshold - resize(_similarity(patches, self.bank), size)
        moved = probabilities * navigable * (shortfall / SOFTNESS).sigmoid()
        gated = probabilities - moved + unfamiliar * moved.sum(dim=1, keepdim=True)
        if self.driven is None:
            return gated
        # A close match with driven ground is better evidence than the head's guess at a class.
        excess = resize(_similarity(patches, self.driven), size) - settings.driven_threshold
        ground = as_ground(probabilities, classes)
        harmless = unsuspected(gated, HAZARDS, classes)
        return gated + (excess / SOFTNESS).sigmoid() * harmless * (ground - gated)
