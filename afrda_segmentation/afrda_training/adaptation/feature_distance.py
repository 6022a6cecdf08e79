"""Keeping the encoder's view of chosen classes near what pretraining taught it."""

import torch
from torch import Tensor
from torch.nn import functional

from afrda_segmentation import InputError
from afrda_training.datasets.labelled import ClassSet
from afrda_training.networks.afrda import Afrda
from afrda_training.recipe import FeatureDistance

FILLED = 0.75


def anchored_ids(settings: FeatureDistance, classes: ClassSet) -> list[int]:
    if unknown := sorted(set(settings.classes) - set(classes.names)):
        raise InputError(f"feature_distance names {unknown}, but the classes are {classes.names}")
    return [classes.names.index(name) for name in settings.classes]


def feature_distance(
    features: Tensor, pretrained: Afrda, rgb: Tensor, labels: Tensor, class_ids: list[int]
) -> Tensor:
    """The mean distance over cells that one of these classes fills; zero if there is none."""
    with torch.no_grad():
        reference = pretrained.deepest_features(rgb)
    chosen = (labels[:, None] == labels.new_tensor(class_ids).view(1, -1, 1, 1)).float()
    rows, columns = features.shape[-2:]
    cells = functional.adaptive_avg_pool2d(chosen, (rows, columns)).amax(dim=1) >= FILLED
    distances = torch.linalg.vector_norm(features - reference, dim=1)
    return (distances * cells).sum() / cells.sum().clamp_min(1)
