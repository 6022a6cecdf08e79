"""AFRDA at test time as released, which departs from the paper: see docs/papers.md."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from afrda_training.networks.afr import GAUSSIAN_DEVIATION, GAUSSIAN_RADIUS
from afrda_training.networks.afrda import IMAGENET_MEAN, IMAGENET_STD
from afrda_training.networks.heads import DaformerHead
from afrda_training.networks.layers import Branch, class_probabilities, fuse_scales, resize
from afrda_training.networks.mit import MixTransformer
from afrda_training.networks.windows import Windows

WIDTH = 256


def _doubt(maps: Tensor) -> Tensor:
    return 1 - class_probabilities(maps).amin(dim=1, keepdim=True)


def _edges(maps: Tensor) -> Tensor:
    offsets = np.arange(-GAUSSIAN_RADIUS, GAUSSIAN_RADIUS + 1)
    bell = np.exp(-(offsets**2) / (2 * GAUSSIAN_DEVIATION**2))
    kernel = maps.new_tensor(np.outer(bell, bell)[None, None] / bell.sum() ** 2)
    return (maps - functional.conv2d(maps, kernel, padding=GAUSSIAN_RADIUS)).abs()


class _Refinement(nn.Module):
    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.class_reduction = nn.Conv2d(class_count, 1, 1, bias=False)
        self.spatial_attention = nn.Conv2d(1, 1, 3, padding=1, bias=False)
        self.balance = nn.Parameter(torch.tensor(0.5))

    def forward(self, level: Tensor, context: Tensor) -> Tensor:
        """Every crop is guided by the whole of its window's context, squeezed to fit."""
        size, crops = level.shape[-2:], len(level) // len(context)
        reduced, context_doubt = (
            resize(maps, size).repeat(crops, 1, 1, 1)
            for maps in (self.class_reduction(context), _doubt(context))
        )
        by_class = (reduced.sigmoid() * _doubt(level).sigmoid() + _edges(reduced)).sigmoid()
        mean = level.mean(dim=1, keepdim=True)
        by_feature = (
            self.spatial_attention(mean + _edges(mean)) * (-context_doubt).exp()
        ).sigmoid()
        alpha = self.balance.sigmoid()
        return level * (1 + alpha * by_class + (1 - alpha) * by_feature)


class _ScaleAttention(nn.Module):
    def __init__(self, channels: list[int], class_count: int) -> None:
        super().__init__()
        self.projections = nn.ModuleList(nn.Conv2d(count, WIDTH, 1) for count in channels)
        self.fusion = nn.Conv2d(len(channels) * WIDTH, WIDTH, 1, bias=False)
        self.norm = nn.BatchNorm2d(WIDTH)
        self.classifier = nn.Conv2d(WIDTH, class_count, 1)

    def forward(self, pyramid: list[Tensor]) -> Tensor:
        size, levels = pyramid[0].shape[-2:], zip(self.projections, pyramid, strict=True)
        joined = torch.cat([resize(project(level), size) for project, level in levels], dim=1)
        return self.classifier(self.norm(self.fusion(joined)).relu()).sigmoid()


class PublishedAfrda(nn.Module):
    """N×H×W×3 bytes in, class probabilities at that resolution out.

    Without a window, each branch takes the whole frame in one pass.
    """

    def __init__(self, encoder: str, class_count: int, window: int | None, afr: bool) -> None:
        super().__init__()
        self.window = window
        self.encoder = MixTransformer(encoder)
        self.head = DaformerHead(self.encoder.channels, class_count, WIDTH)
        self.scale_attention = _ScaleAttention(self.encoder.channels, class_count)
        self.refinement = _Refinement(class_count) if afr else None

    def forward(self, rgb: Tensor) -> Tensor:
        return class_probabilities(self.logits(rgb))

    def logits(self, rgb: Tensor) -> Tensor:
        values = rgb.float()
        values = (values - values.new_tensor(IMAGENET_MEAN)) / values.new_tensor(IMAGENET_STD)
        size = rgb.shape[1:3]
        windows = Windows(size, (self.window,) * 2 if self.window else size)
        images = windows.cut(values.permute(0, 3, 1, 2))
        crops = Windows(windows.window, (self.window // 2,) * 2 if self.window else size)
        context_pyramid = self.encoder(functional.avg_pool2d(images, 2))
        context = self.head(context_pyramid, Branch.CONTEXT)
        detail_pyramid = self.encoder(crops.cut(images))
        if self.refinement:
            detail_pyramid = [self.refinement(level, context) for level in detail_pyramid]
        detail = crops.average(self.head(detail_pyramid, Branch.DETAIL))
        fused = fuse_scales(context, detail, self.scale_attention(context_pyramid))
        return windows.average(resize(fused, windows.window))
