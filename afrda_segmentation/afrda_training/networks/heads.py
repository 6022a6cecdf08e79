"""Decoders over a four-level feature pyramid, finest level first."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from afrda_training.networks.gdaar import GdaarHead
from afrda_training.networks.layers import Branch, BranchConv, resize
from afrda_training.recipe import NetworkSettings

DAFORMER_DILATIONS = (6, 12, 18)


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


class DaformerHead(nn.Module):
    """All levels at the finest stride, fused by separable convolutions of several dilations."""

    def __init__(self, channels: list[int], class_count: int, width: int) -> None:
        super().__init__()
        joined = len(channels) * width
        self.projections = nn.ModuleList(nn.Conv2d(count, width, 1) for count in channels)
        self.local = BranchConv(joined, width)
        self.spatial = nn.ModuleList(
            BranchConv(joined, joined, 3, joined, dilation) for dilation in DAFORMER_DILATIONS
        )
        self.pointwise = nn.ModuleList(BranchConv(joined, width) for _ in DAFORMER_DILATIONS)
        self.bottleneck = BranchConv((1 + len(DAFORMER_DILATIONS)) * width, width, 3)
        self.dropout = nn.Dropout2d(0.1)
        self.classifier = nn.Conv2d(width, class_count, 1)
        nn.init.normal_(self.classifier.weight, std=0.01)

    def forward(self, pyramid: list[Tensor], branch: Branch) -> Tensor:
        size, levels = pyramid[0].shape[-2:], zip(self.projections, pyramid, strict=True)
        joined = torch.cat([resize(project(level), size) for project, level in levels], dim=1)
        views = [self.local(joined, branch)] + [
            pointwise(relu(spatial(joined, branch)), branch)
            for spatial, pointwise in zip(self.spatial, self.pointwise, strict=True)
        ]
        fused = relu(self.bottleneck(relu(torch.cat(views, dim=1)), branch))
        return self.classifier(self.dropout(fused))


def build_head(settings: NetworkSettings, channels: list[int], class_count: int) -> nn.Module:
    if settings.head == "gdaar":
        return GdaarHead(channels, class_count, settings.head_width, settings.gdaar_parts)
    kind = LightHead if settings.head == "light" else DaformerHead
    return kind(channels, class_count, settings.head_width)


class ScaleAttention(nn.Module):
    """HRDA's per-class trust in the detail branch, from 0 to 1, read from context features."""

    def __init__(self, channels: list[int], class_count: int, width: int) -> None:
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
