"""Small pieces shared by the network's parts."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from afrda_training.datasets.labelled import ClassSet

SUSPICION = 1 / 3  # the summed probability of hazards that nothing learnt from a drive overrules
DRIVEN_GROUND = "rough_trail"  # the class of new ground in which the head saw no ground


class Branch(IntEnum):
    CONTEXT = 0
    DETAIL = 1


def resize(maps: Tensor, size: tuple[int, ...]) -> Tensor:
    if tuple(maps.shape[-2:]) == tuple(size):
        return maps
    return functional.interpolate(maps, size=size, mode="bilinear", align_corners=False)


def class_probabilities(logits: Tensor) -> Tensor:
    """Softmax over classes, spelt out: ONNX Runtime's own is ten times slower on this axis."""
    odds = (logits - logits.amax(dim=1, keepdim=True)).exp()
    return odds / odds.sum(dim=1, keepdim=True)


def class_mask(names: Sequence[str], classes: ClassSet, like: Tensor) -> Tensor:
    return like.new_tensor(np.isin(classes.names, names)).view(1, -1, 1, 1)


def ramp(values: Tensor, zero: float, one: float) -> Tensor:
    return ((values - zero) / (one - zero)).clamp(0, 1)


def summed(probabilities: Tensor, names: Sequence[str], classes: ClassSet) -> Tensor:
    return (probabilities * class_mask(names, classes, probabilities)).sum(dim=1, keepdim=True)


def as_ground(probabilities: Tensor, classes: ClassSet) -> Tensor:
    """With all that blocks moved to a navigable class."""
    ground = probabilities * class_mask(classes.navigable, classes, probabilities)
    rest = 1 - ground.sum(dim=1, keepdim=True)
    return ground + class_mask([DRIVEN_GROUND], classes, probabilities) * rest


def unsuspected(probabilities: Tensor, hazards: Sequence[str], classes: ClassSet) -> Tensor:
    """From 1 where these classes have no probability, to 0 where they reach SUSPICION."""
    return ramp(summed(probabilities, hazards, classes), SUSPICION, 0)


class BranchConv(nn.Module):
    """A convolution shared by both branches, with batch statistics kept per branch.

    AFR scales detail features by up to two, so one running average would fit neither branch.
    """

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, groups: int = 1, dilation: int = 1
    ) -> None:
        super().__init__()
        padding = dilation * (kernel // 2)
        self.conv = nn.Conv2d(inputs, outputs, kernel, 1, padding, dilation, groups, bias=False)
        self.norms = nn.ModuleList(nn.BatchNorm2d(outputs) for _ in Branch)

    def forward(self, features: Tensor, branch: Branch) -> Tensor:
        return self.norms[int(branch)](self.conv(features))


def batch_norms(network: nn.Module) -> list[nn.BatchNorm2d]:
    return [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]


def fix_statistics(network: nn.Module) -> None:
    """Normalise by the running statistics, and leave them as they are, until the next train()."""
    for norm in batch_norms(network):
        norm.eval()


def fuse_scales(context: Tensor, detail: Tensor, attention: Tensor) -> Tensor:
    """HRDA's blend, at the detail's resolution."""
    size = detail.shape[-2:]
    return resize((1 - attention) * context, size) + resize(attention, size) * detail
