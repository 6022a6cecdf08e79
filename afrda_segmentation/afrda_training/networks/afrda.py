"""The AFRDA network: HRDA's two branches and scale attention, with AFR between them."""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from afrda_segmentation import InputError
from afrda_training.networks.afr import FeatureRefinement
from afrda_training.networks.crops import DetailCrops
from afrda_training.networks.heads import LightHead, ScaleAttention
from afrda_training.networks.layers import Branch, resize

PYRAMID_STRIDES = [4, 8, 16, 32]
IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_STD = (58.395, 57.12, 57.375)


class Logits(NamedTuple):
    fused: Tensor  # the whole input, stride 4
    context: Tensor  # the whole input, stride 8
    detail: Tensor  # the detail crop, stride 4
    probe: Tensor  # the detail crop before refinement, stride 8


def timm_pyramid(name: str, pretrained: bool) -> tuple[nn.Module, list[int]]:
    if not timm.is_model(name):
        raise InputError(f"timm has no encoder called '{name}'")
    encoder = timm.create_model(
        name, pretrained=pretrained, features_only=True, out_indices=(-4, -3, -2, -1)
    )
    if (strides := encoder.feature_info.reduction()) != PYRAMID_STRIDES:
        raise InputError(f"encoder '{name}' has strides {strides}, not {PYRAMID_STRIDES}")
    return encoder, encoder.feature_info.channels()


class Afrda(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, encoder: str, class_count: int, head_width: int, pretrained: bool) -> None:
        super().__init__()
        self.encoder, channels = timm_pyramid(encoder, pretrained)
        self.head = LightHead(channels, class_count, head_width)
        self.scale_attention = ScaleAttention(channels, class_count)
        self.refinement = FeatureRefinement(channels, class_count)
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN).view(1, 3, 1, 1))
        self.register_buffer("std", torch.tensor(IMAGENET_STD).view(1, 3, 1, 1))

    def forward(self, rgb: Tensor, crops: DetailCrops | None = None) -> Logits:
        """Segment N×3×H×W values from 0 to 255. Without crops, the detail is the whole frame."""
        context_pyramid, detail_pyramid = self._encode((rgb - self.mean) / self.std, crops)
        context = self.head(context_pyramid, Branch.CONTEXT)
        refined, probe = self.refinement(detail_pyramid, crops.cut(context) if crops else context)
        detail = self.head(refined, Branch.DETAIL)

        attention = self.scale_attention(context_pyramid)
        placed_detail = detail
        if crops:
            attention = crops.paste(crops.cut(attention))
            placed_detail = crops.paste(detail)
        size = placed_detail.shape[-2:]
        fused = resize((1 - attention) * context, size) + resize(attention, size) * placed_detail
        return Logits(fused, context, detail, probe)

    def _encode(
        self, images: Tensor, crops: DetailCrops | None
    ) -> tuple[list[Tensor], list[Tensor]]:
        halved = functional.avg_pool2d(images, 2)
        if crops is None:
            return self.encoder(halved), self.encoder(images)
        # One pass gives both branches the batch statistics that they will share when deployed.
        both = torch.cat([halved, crops.cut(images)]).contiguous(memory_format=torch.channels_last)
        halves = [level.chunk(2) for level in self.encoder(both)]
        return [context for context, _ in halves], [detail for _, detail in halves]
