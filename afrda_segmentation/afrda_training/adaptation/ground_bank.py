"""Showing a trained network what its ground looks like."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional

from afrda_segmentation import InputError
from afrda_training.losses import Batch
from afrda_training.networks.afrda import Afrda
from afrda_training.networks.familiarity import directions
from afrda_training.taxonomy import Taxonomy

PATCHES_A_VIEW = 4  # neighbours look alike, so many views say more than many patches
SURE = 0.9
NEW_GROUND_VIEWS = 160
LEAST_NEW = 0.25  # of the ground. Less is mostly verges and blots, which look like real things.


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
            _least(maps, patches.shape[1:3]) for maps in (is_ground[batch.labels].float(), believed)
        )
        for view, sure in zip(patches, least_labelled * least_believed >= SURE, strict=True):
            chosen = torch.randperm(int(sure.sum()), generator=generator)[:PATCHES_A_VIEW]
            found.extend(view[sure][chosen])
        if len(found) >= len(bank):
            break
    if not found:
        raise InputError("the network is sure of no ground, so none is familiar: train it longer")
    bank[: len(found)] = torch.stack(found[: len(bank)])


@torch.no_grad()
def fit_new_ground(network: Afrda, batches: Iterable[Batch], taxonomy: Taxonomy) -> None:
    """Take cells that are wholly labelled ground, but that the frozen network is not sure of."""
    assert network.adapter
    found, beliefs, views, ground, new = [], [], 0, 0.0, 0.0
    is_ground = torch.from_numpy(taxonomy.is_ground)
    network.eval()
    for batch in batches:
        logits = network(batch.rgb)
        probabilities = logits.unadapted.float().softmax(dim=1)
        believed = probabilities[:, taxonomy.classes.navigable_ids].sum(dim=1)
        labelled = is_ground.to(believed)[batch.labels]
        shares = functional.adaptive_avg_pool2d(labelled, believed.shape[-2:])
        ground, new = ground + float(shares.sum()), new + float((shares * (1 - believed)).sum())
        cells = logits.texture.shape[-2:]
        unsure = (_least(labelled, cells) == 1) & (_least(believed, cells) < SURE)
        found.append(logits.texture.float().movedim(1, 3)[unsure].cpu())
        beliefs.append(
            functional.adaptive_max_pool2d(probabilities, cells).movedim(1, 3)[unsure].cpu()
        )
        if (views := views + len(batch.rgb)) >= NEW_GROUND_VIEWS:
            break
    if new > LEAST_NEW * ground:
        network.adapter.new_ground.fit(torch.cat(found), torch.cat(beliefs))


def _least(maps: Tensor, cells: torch.Size) -> Tensor:
    return -functional.adaptive_max_pool2d(-maps, (cells[0], cells[1]))
