"""What a drive adds to a network whose own weights stay frozen."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from afrda_training.datasets.labelled import ClassSet
from afrda_training.networks.heads import LightHead
from afrda_training.networks.layers import Branch, ramp, resize, summed, unsuspected

TEXTURE_LEVEL = 1  # deeper features say what the network believes, not what the ground looks like
LEAST_CORRECTION = 3.0  # in the log-odds of ground. Smaller ones are mostly the teacher's noise.
SURE = 0.6, 0.8  # of ground, since the adapter has seen few of the things that are none
CERTAINTY = 0.999  # so that log-odds stay finite in float16
FARTHEST = 2.5  # mean square of the whitened features, which is 1 on the new ground itself
USUAL = 0.99  # a quantile
RIDGE = 1e-3  # of the mean variance
SURROUNDINGS, SURROUNDED = 17, (0.4, 0.5)  # cells across; the share of them that is new ground
WET = ("water", "puddle")  # which look like any smooth ground


class NewGround(nn.Module):
    """A Gaussian over the features of ground that the drive showed and the network refused."""

    usual: Tensor  # how likely the network finds each class on it, at most
    mean: Tensor
    whitening: Tensor
    farthest: Tensor  # until there is such ground, nothing resembles it

    def __init__(self, width: int, class_count: int) -> None:
        super().__init__()
        self.register_buffer("usual", torch.zeros(1, class_count, 1, 1))
        self.register_buffer("mean", torch.zeros(1, width, 1, 1))
        self.register_buffer("whitening", torch.zeros(width, width, 1, 1))
        self.register_buffer("farthest", torch.zeros(()))

    def fit(self, samples: Tensor, beliefs: Tensor) -> None:
        """Samples × features, and the network's probabilities for them."""
        if len(samples) <= samples.shape[1]:
            return
        variances, axes = torch.linalg.eigh(samples.double().T.cov())
        scaled = axes / (variances + RIDGE * variances.mean()).sqrt()
        self.mean.copy_(samples.mean(dim=0).view_as(self.mean))
        self.whitening.copy_(scaled.T[..., None, None])
        self.farthest.fill_(FARTHEST)
        self.usual.copy_(beliefs.quantile(USUAL, dim=0).view_as(self.usual))

    def forward(self, features: Tensor) -> Tensor:
        """How much each cell resembles it, from 0 to 1. So does a leaf or a tuft amid it."""
        whitened = functional.conv2d(features - self.mean, self.whitening)
        alike = (self.farthest - whitened.square().mean(dim=1, keepdim=True)).clamp(0, 1)
        around = functional.avg_pool2d(
            alike, SURROUNDINGS, 1, SURROUNDINGS // 2, count_include_pad=False
        )
        return alike.maximum(ramp(around, *SURROUNDED))


class Adapter(nn.Module):
    """A second head, whose logits are added to the network's. It starts by adding nothing."""

    def __init__(self, channels: list[int], class_count: int, width: int) -> None:
        super().__init__()
        self.head = LightHead(channels, class_count, width)
        self.new_ground = NewGround(channels[TEXTURE_LEVEL], class_count)
        for parameter in self.head.classifier.parameters():
            nn.init.zeros_(parameter)

    def begin_from(self, head: LightHead) -> None:
        """A few minutes are too short to learn anew how a stake differs from a shadow."""
        self.head.deepest.load_state_dict(head.deepest.state_dict())
        self.head.stages.load_state_dict(head.stages.state_dict())

    def forward(self, logits: Tensor, pyramid: list[Tensor]) -> Tensor:
        return logits + self.head(pyramid, Branch.DETAIL)

    def corrected(
        self, earlier: Tensor, adapted: Tensor, texture: Tensor, classes: ClassSet
    ) -> Tensor:
        """The earlier probabilities, but the adapted ones where those plainly contradict them.

        One drive shows few people, animals or ponds, so the adapter cannot be trusted to know
        them. It may block anything, but open only what looks like the drive's new ground.
        """
        before, after = (summed(one, classes.navigable, classes) for one in (earlier, adapted))
        change = _log_odds(after) - _log_odds(before)
        opened, blocked = ((side - LEAST_CORRECTION).clamp(0, 1) for side in (change, -change))
        resemblance = resize(self.new_ground(texture), earlier.shape[-2:])
        # Shadows on snow may all pass for puddles. Only what is wetter than the drive stays shut.
        dry = unsuspected((earlier - self.new_ground.usual).relu(), WET, classes)
        opened = opened * ramp(after, *SURE) * resemblance * dry
        return earlier + (opened + blocked) * (adapted - earlier)


def _log_odds(probability: Tensor) -> Tensor:
    probability = probability.clamp(1 - CERTAINTY, CERTAINTY)
    return (probability / (1 - probability)).log()
