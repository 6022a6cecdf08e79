"""The AFRDA network: HRDA's two branches and scale attention, with AFR between them."""

from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from afrda_training.networks.afr import FeatureRefinement, Refinement
from afrda_training.networks.crops import DetailCrops
from afrda_training.networks.encoders import TokenPyramid, build_encoder
from afrda_training.networks.frozen import FeatureCache
from afrda_training.networks.heads import HEADS, ScaleAttention
from afrda_training.networks.layers import Branch, resize
from afrda_training.recipe import NetworkSettings

IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_STD = (58.395, 57.12, 57.375)


class Logits(NamedTuple):
    fused: Tensor  # the whole input, stride 4
    context: Tensor  # the whole input, stride 8
    detail: Tensor  # the detail crop, stride 4
    deepest_features: Tensor  # of the context
    deepest_detail: Tensor  # features, before refinement
    refinement: Refinement | None


class Afrda(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(
        self, settings: NetworkSettings, class_count: int, weights_root: Path | None = None
    ) -> None:
        super().__init__()
        self._frozen = settings.frozen
        self.encoder, channels = build_encoder(settings.encoder, settings.pretrained, weights_root)
        if settings.frozen:
            self.encoder.requires_grad_(False).eval()
        self.cache: FeatureCache | None = None
        self.neck: nn.Module = nn.Identity()
        if len(channels) == 1:
            self.neck = TokenPyramid(channels[0], settings.head_width)
            channels = self.neck.channels
        self.head = HEADS[settings.head](channels, class_count, settings.head_width)
        self.scale_attention = ScaleAttention(channels, class_count)
        self.refinement = FeatureRefinement(channels, class_count) if settings.afr else None
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN).view(1, 3, 1, 1))
        self.register_buffer("std", torch.tensor(IMAGENET_STD).view(1, 3, 1, 1))

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.encoder.train(mode and not self._frozen)
        return self

    def forward(self, rgb: Tensor, crops: DetailCrops | None = None) -> Logits:
        """Segment N×3×H×W values from 0 to 255. Without crops, the detail is the whole frame."""
        features = self._encode((rgb - self.mean) / self.std, crops)
        context_pyramid, detail_pyramid = map(self.neck, features)
        context = self.head(context_pyramid, Branch.CONTEXT)
        refinement = None
        if self.refinement:
            guide = crops.cut(context) if crops else context
            detail_pyramid, refinement = self.refinement(detail_pyramid, guide)
        detail = self.head(detail_pyramid, Branch.DETAIL)

        attention = self.scale_attention(context_pyramid)
        placed_detail = detail
        if crops:
            attention = crops.paste(crops.cut(attention))
            placed_detail = crops.paste(detail)
        size = placed_detail.shape[-2:]
        fused = resize((1 - attention) * context, size) + resize(attention, size) * placed_detail
        return Logits(fused, context, detail, features[0][-1], features[1][-1], refinement)

    def deepest_features(self, rgb: Tensor) -> Tensor:
        return self.encoder(functional.avg_pool2d((rgb - self.mean) / self.std, 2))[-1]

    def _encode(
        self, images: Tensor, crops: DetailCrops | None
    ) -> tuple[list[Tensor], list[Tensor]]:
        halved = functional.avg_pool2d(images, 2)
        if crops is None and self.cache:
            return self.cache.encode(self.encoder, halved), self.cache.encode(self.encoder, images)
        if crops is None:
            return self.encoder(halved), self.encoder(images)
        # One pass gives both branches the batch statistics that they will share when deployed.
        both = torch.cat([halved, crops.cut(images)]).contiguous(memory_format=torch.channels_last)
        halves = [level.chunk(2) for level in self.encoder(both)]
        return [context for context, _ in halves], [detail for _, detail in halves]
