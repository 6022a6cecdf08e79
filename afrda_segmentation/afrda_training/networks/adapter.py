"""What a drive adds to a network whose own weights stay frozen."""

import numpy as np
from torch import Tensor, nn

from afrda_training.datasets.labelled import ClassSet
from afrda_training.networks.heads import LightHead
from afrda_training.networks.layers import Branch
from afrda_training.taxonomy import HAZARDS

SUSPICION = 1 / 3  # the hazards' summed probability at which an earlier answer stands whole


class Adapter(nn.Module):
    """A second head, whose logits are added to the network's. It starts by adding nothing."""

    def __init__(self, channels: list[int], class_count: int, width: int) -> None:
        super().__init__()
        self.head = LightHead(channels, class_count, width)
        for parameter in self.head.classifier.parameters():
            nn.init.zeros_(parameter)

    def forward(self, logits: Tensor, pyramid: list[Tensor]) -> Tensor:
        return logits + self.head(pyramid, Branch.DETAIL)


def class_mask(names: list[str] | tuple[str, ...], classes: ClassSet, like: Tensor) -> Tensor:
    return like.new_tensor(np.isin(classes.names, names)).view(1, -1, 1, 1)


def keeping_hazards(earlier: Tensor, adapted: Tensor, classes: ClassSet) -> Tensor:
    """The adapted probabilities, but the earlier ones wherever those suspect a hazard.

    One drive shows few people, animals or ponds, so training on it alone would forget them.
    """
    suspected = (earlier * class_mask(HAZARDS, classes, earlier)).sum(dim=1, keepdim=True)
    return adapted + (suspected / SUSPICION).clamp(max=1) * (earlier - adapted)
