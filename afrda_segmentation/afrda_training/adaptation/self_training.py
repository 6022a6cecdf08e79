"""The two target terms of equation 7: a mixed frame and a masked one, against pseudo-labels."""

import numpy as np
import torch

from afrda_training.adaptation.class_mix import pasted_pixels
from afrda_training.adaptation.masking import masked
from afrda_training.adaptation.photometric import distorted
from afrda_training.losses import Batch
from afrda_training.recipe import SelfTraining


def target_terms(
    source: Batch, target: Batch, settings: SelfTraining, rng: np.random.Generator
) -> dict[str, Batch]:
    mixed = target
    if settings.class_mix:
        pasted = pasted_pixels(source.labels, rng)
        mixed = Batch(
            torch.where(pasted[:, None], source.rgb, target.rgb),
            torch.where(pasted, source.labels, target.labels),
            torch.where(pasted, source.weights, target.weights),
        )
    rgb = distorted(mixed.rgb, settings.jitter, settings.blur, rng)
    terms = {"mixed": Batch(rgb, mixed.labels, mixed.weights)}
    if settings.masked_share:
        rgb = distorted(target.rgb, settings.jitter, settings.blur, rng)
        rgb = masked(rgb, settings.masked_share, settings.mask_patch, rng)
        terms["masked"] = Batch(rgb, target.labels, target.weights)
    return terms
