"""Decoders over a four-level feature pyramid, finest level first."""

from torch import Tensor, nn
from torch.nn.functional import relu

from afrda_training.networks.layers import Branch, BranchConv, resize


class _MergeStage(nn.Module):
    """Adds a finer level to the coarser stage's result and mixes the two."""

    def __init__(self, level_channels: int, width: int, outputs: int) -> None:
        super().__init__()
        self.lateral = BranchConv(level_channels, width)
        self.spatial = BranchConv(width, width, kernel=3, groups=width)
        self.pointwise = BranchConv(width, outputs)

    def forward(self, coarser: Tensor, level: Tensor, branch: Branch) -> Tensor:
        merged = relu(self.lateral(level, branch) + resize(coarser, level.shape[-2:]))
        return self.pointwise(relu(self.spatial(merged, branch)), branch)


class LightHead(nn.Module):
    """A top-down decoder that narrows as resolution grows. Logits have the finest stride."""

    def __init__(self, channels: list[int], class_count: int, width: int) -> None:
        super().__init__()
        self.deepest = BranchConv(channels[3], 2 * width)
        self.stages = nn.ModuleList(
            [
                _MergeStage(channels[2], 2 * width, width),
                _MergeStage(channels[1], width, width // 2),
                _MergeStage(channels[0], width // 2, width // 2),
            ]
        )
        self.classifier = nn.Conv2d(width // 2, class_count, 1)

    def forward(self, pyramid: list[Tensor], branch: Branch) -> Tensor:
        decoded = self.deepest(pyramid[3], branch)
        for stage, level in zip(self.stages, pyramid[2::-1], strict=True):
            decoded = stage(decoded, level, branch)
        return self.classifier(relu(decoded))


class ScaleAttention(nn.Module):
    """HRDA's per-class trust in the detail branch, from 0 to 1, read from context features."""

    def __init__(self, channels: list[int], class_count: int, width: int = 16) -> None:
        super().__init__()
        self.projections = nn.ModuleList(nn.Conv2d(count, width, 1) for count in channels)
        self.output = nn.Sequential(
            nn.BatchNorm2d(width), nn.ReLU(), nn.Conv2d(width, class_count, 1), nn.Sigmoid()
        )

    def forward(self, pyramid: list[Tensor]) -> Tensor:
        merged = self.projections[-1](pyramid[-1])
        for index in reversed(range(len(pyramid) - 1)):
            level = pyramid[index]
            merged = self.projections[index](level) + resize(merged, level.shape[-2:])
        return self.output(merged)
