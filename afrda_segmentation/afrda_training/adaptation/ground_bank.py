"""Filling a network's bank of familiar ground."""

from collections.abc import Iterable

import torch
from torch.nn import functional

from afrda_segmentation import InputError
from afrda_training.losses import Batch
from afrda_training.networks.afrda import Afrda
from afrda_training.networks.familiarity import directions
from afrda_training.taxonomy import Taxonomy

PATCHES_A_VIEW = 4  # neighbours look alike, so many views say more than many patches
SURE = 0.9


@torch.no_grad()
def fill_bank(network: Afrda, batches: Iterable[Batch], taxonomy: Taxonomy) -> None:
    """Take patches that are wholly labelled ground, and that the head is sure of too."""
    assert network.familiarity
    bank, found = network.familiarity.bank, []
    is_ground = torch.from_numpy(taxonomy.is_ground).to(bank.device)
    generator = torch.Generator().manual_seed(0)
    network.eval()
    for batch in batches:
        logits = network(batch.rgb)
        patches = directions(logits.deepest_detail.float())
        believed = logits.fused.softmax(dim=1)[:, taxonomy.classes.navigable_ids].sum(dim=1)
        least_labelled, least_believed = (
            -functional.adaptive_max_pool2d(-maps, (patches.shape[1], patches.shape[2]))
            for maps in (is_ground[batch.labels].float(), believed)
        )
        for view, sure in zip(patches, least_labelled * least_believed >= SURE, strict=True):
            chosen = torch.randperm(int(sure.sum()), generator=generator)[:PATCHES_A_VIEW]
            found.extend(view[sure][chosen])
        if len(found) >= len(bank):
            break
    if not found:
        raise InputError("the network is sure of no ground, so none is familiar: train it longer")
    bank[: len(found)] = torch.stack(found[: len(bank)])
