"""Leaves and tufts on new ground, which stand out so much that a network takes them for things."""

import torch
from torch import Tensor
from torch.nn import functional

from afrda_training.networks.layers import ramp, resize

# A square's side in cells of 4 input pixels, and the share of the rows that it stays below.
# With their margins, the specks that fit are up to about 20 cm across in a Husky's view.
SQUARES = {7: 0.3, 11: 0.45, 17: 0.6}
CLEAR, UNSURE = (0.6, 0.7), (0.03, 0.06)  # probabilities of ground
NEWLY_OPENED = 0.4, 0.6  # gains in that probability


def _highest_on_rim(maps: Tensor, side: int) -> Tensor:
    """Round the square about each cell. Beyond the frame the maps count as zero."""
    rows, columns = maps.shape[-2:]
    padded = functional.pad(maps, (side // 2 + 1,) * 4)
    across = functional.max_pool2d(padded, (1, side + 2), 1)
    down = functional.max_pool2d(padded, (side + 2, 1), 1)
    above_or_below = across[..., :rows, :].maximum(across[..., -rows:, :])
    return above_or_below.maximum(down[..., :columns].maximum(down[..., -columns:]))


def _over_square(maps: Tensor, side: int) -> Tensor:
    across = functional.max_pool2d(maps, (1, side), 1, (0, side // 2))
    return functional.max_pool2d(across, (side, 1), 1, (side // 2, 0))


def litter(ground: Tensor, gain: Tensor, adapted: Tensor) -> Tensor:
    """Near 1 inside each small square whose rim is all ground, and some of it newly opened.

    A stake, a limb or a trunk crosses the rim. Squares that could hold a rock count only if the
    adapter is sure of no thing in them. `ground` and `adapted` are probabilities of ground.
    """
    cells = functional.avg_pool2d(torch.cat([1 - ground, gain], dim=1), 2)
    doubt = functional.avg_pool2d(1 - adapted, 2)
    rows, found = cells.shape[-2], []
    for side, far_share in SQUARES.items():
        far = min(int(far_share * rows) + side // 2, rows - 1)
        blocked, gained = _highest_on_rim(cells, side)[..., far:, :].chunk(2, dim=1)
        middles = ramp(1 - blocked, *CLEAR) * ramp(gained, *NEWLY_OPENED)
        if side > min(SQUARES):
            middles = middles * ramp(1 - _over_square(doubt, side)[..., far:, :], *UNSURE)
        found.append(_over_square(functional.pad(middles, (0, 0, far, 0)), side))
    return resize(torch.cat(found, dim=1).amax(dim=1, keepdim=True), ground.shape[-2:])
