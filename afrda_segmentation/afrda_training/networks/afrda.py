"""The AFRDA network: HRDA's two branches and scale attention, with AFR between them."""

from pathlib import Path
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from afrda_training.networks.adapter import TEXTURE_LEVEL, Adapter
from afrda_training.networks.afr import FeatureRefinement, Refinement
from afrda_training.networks.crops import DetailCrops
from afrda_training.networks.encoders import TokenPyramid, build_encoder
from afrda_training.networks.familiarity import Familiarity
from afrda_training.networks.frozen import FeatureCache
from afrda_training.networks.heads import LightHead, ScaleAttention, build_head
from afrda_training.networks.layers import Branch, BranchConv, fix_statistics, fuse_scales, resize
from afrda_training.networks.windows import Windows
from afrda_training.recipe import NetworkSettings

IMAGENET_MEAN = (123.675, 116.28, 103.53)
IMAGENET_STD = (58.395, 57.12, 57.375)


class Logits(NamedTuple):
    fused: Tensor  # the whole input, stride 4
    context: Tensor  # the whole input, stride 8
    detail: Tensor  # the detail crop, stride 4; without HRDA, the other branch if there is one
    deepest_features: Tensor  # of the context
    deepest_detail: Tensor  # features, before refinement
    refinement: Refinement | None
    unadapted: Tensor | None = None  # `fused`, before an adapter added to it
    texture: Tensor | None = None  # the features by which an adapter knows its new ground


class Afrda(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(
        self, settings: NetworkSettings, class_count: int, weights_root: Path | None = None
    ) -> None:
        super().__init__()
        self._settings = settings
        self.encoder, channels = build_encoder(
            settings.encoder, settings.pretrained, weights_root, settings.output_stride
        )
        if settings.frozen:
            self.encoder.requires_grad_(False).eval()
        self.cache: FeatureCache | None = None
        self.familiarity = (
            Familiarity(settings.familiarity, channels[-1]) if settings.familiarity else None
        )
        self.neck: nn.Module = nn.Identity()
        if len(channels) == 1:
            self.neck = TokenPyramid(channels[0], settings.head_width)
            channels = self.neck.channels
        self.head = build_head(settings, channels, class_count)
        self.scale_attention = (
            ScaleAttention(channels, class_count, settings.attention_width)
            if settings.hrda
            else None
        )
        self.refinement = (
            FeatureRefinement(channels, class_count, settings.afr_parts) if settings.afr else None
        )
        self._has_context = settings.hrda or settings.afr
        # Training on several processes fails on a parameter that waits for a gradient in vain.
        for layer in self.head.modules():
            if isinstance(layer, BranchConv):
                layer.norms[Branch.CONTEXT].requires_grad_(self._has_context)
        self.adapter: Adapter | None = None
        if settings.adapter_width:
            self.requires_grad_(False)
            self.adapter = Adapter(channels, class_count, settings.adapter_width)
        self.register_buffer("mean", torch.tensor(IMAGENET_MEAN).view(1, 3, 1, 1))
        self.register_buffer("std", torch.tensor(IMAGENET_STD).view(1, 3, 1, 1))

    def load_earlier(self, weights: dict[str, Tensor]) -> None:
        """An adapter that these weights lack begins from their head, if it is of that shape."""
        new = self.adapter.state_dict(prefix="adapter.") if self.adapter else {}
        self.load_state_dict(new | weights)
        is_new = new.keys().isdisjoint(weights)
        is_alike = self._settings.adapter_width == self._settings.head_width
        if self.adapter and is_new and is_alike and isinstance(self.head, LightHead):
            self.adapter.begin_from(self.head)

    def train(self, mode: bool = True) -> Self:
        super().train(mode and not self.adapter)
        self.encoder.train(self.training and not self._settings.frozen)
        if self._settings.pretrained_statistics:
            fix_statistics(self.encoder)
        if self.adapter:
            self.adapter.train(mode)
        return self

    def forward(self, rgb: Tensor, crops: DetailCrops | None = None) -> Logits:
        """Segment N×3×H×W values from 0 to 255. Without crops, the detail is the whole frame."""
        images = (rgb - self.mean) / self.std
        if not self._has_context:
            levels = self._encode_whole(images)
            logits = self.head(self.neck(levels), Branch.DETAIL)
            return Logits(logits, logits, logits, levels[-1], levels[-1], None)
        features = self._encode(images, crops)
        context_pyramid, detail_pyramid = map(self.neck, features)
        context = self.head(context_pyramid, Branch.CONTEXT)
        detail, refinement = self._detail(detail_pyramid, crops.cut(context) if crops else context)
        deepest = features[0][-1], features[1][-1]
        if self.scale_attention is None:  # the context only guides AFR
            return Logits(detail, context, context, *deepest, refinement)
        attention, placed_detail = self.scale_attention(context_pyramid), detail
        if crops:
            attention, placed_detail = crops.paste(crops.cut(attention)), crops.paste(detail)
        fused = fuse_scales(context, placed_detail, attention)
        if self.adapter:
            adapted = self.adapter(fused, detail_pyramid)
            texture = detail_pyramid[TEXTURE_LEVEL]
            return Logits(adapted, context, detail, *deepest, refinement, fused, texture)
        return Logits(fused, context, detail, *deepest, refinement)

    def predict(self, rgb: Tensor) -> Tensor:
        """Logits as at test time, when windows slide over what is larger than training saw."""
        windows = Windows(rgb.shape[-2:], self._settings.input_size[::-1])
        if len(windows.corners) == 1:
            return self._predict_window(rgb)
        return windows.average(resize(self._predict_window(windows.cut(rgb)), windows.window))

    def deepest_features(self, rgb: Tensor) -> Tensor:
        images = (rgb - self.mean) / self.std
        return self.encoder(functional.avg_pool2d(images, 2) if self._has_context else images)[-1]

    def _predict_window(self, rgb: Tensor) -> Tensor:
        if not (self._settings.sliding_detail and self.scale_attention):
            return self(rgb).fused
        images, (height, width) = (rgb - self.mean) / self.std, rgb.shape[-2:]
        crops = Windows((height, width), (height // 2, width // 2))
        context_pyramid = self.neck(self.encoder(functional.avg_pool2d(images, 2)))
        context = self.head(context_pyramid, Branch.CONTEXT)
        # A crop may begin in the middle of a context cell.
        guides = functional.avg_pool2d(crops.cut(resize(context, (height // 4, width // 4))), 2)
        detail, _ = self._detail(self.neck(self.encoder(crops.cut(images))), guides)
        return fuse_scales(context, crops.average(detail), self.scale_attention(context_pyramid))

    def _detail(self, pyramid: list[Tensor], guide: Tensor) -> tuple[Tensor, Refinement | None]:
        refinement = None
        if self.refinement:
            pyramid, refinement = self.refinement(pyramid, guide)
        return self.head(pyramid, Branch.DETAIL), refinement

    def _encode_whole(self, images: Tensor) -> list[Tensor]:
        return self.cache.encode(self.encoder, images) if self.cache else self.encoder(images)

    def _encode(
        self, images: Tensor, crops: DetailCrops | None
    ) -> tuple[list[Tensor], list[Tensor]]:
        halved = functional.avg_pool2d(images, 2)
        if crops is None:
            return self._encode_whole(halved), self._encode_whole(images)
        # One pass gives both branches the batch statistics that they will share when deployed.
        both = torch.cat([halved, crops.cut(images)]).contiguous(memory_format=torch.channels_last)
        halves = [level.chunk(2) for level in self.encoder(both)]
        return [context for context, _ in halves], [detail for _, detail in halves]
