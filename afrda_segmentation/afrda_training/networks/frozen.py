"""Remembering a frozen encoder's answers, which makes every epoch after the first nearly free."""

import hashlib

import torch
from torch import Tensor, nn

CAPACITY_BYTES = 3_000_000_000


class FeatureCache:
    def __init__(self) -> None:
        self._features: dict[bytes, list[Tensor]] = {}  # least recently used first
        self._bytes = 0

    def encode(self, encoder: nn.Module, images: Tensor) -> list[Tensor]:
        """Images are encoded one by one, so that an answer is the same remembered or not."""
        levels = zip(*(self._of(encoder, image) for image in images), strict=True)
        return [torch.cat([one.float() for one in level]) for level in levels]

    def _of(self, encoder: nn.Module, image: Tensor) -> list[Tensor]:
        key = hashlib.sha256(image.contiguous().numpy().data).digest()
        if (features := self._features.pop(key, None)) is None:
            features = [level.half() for level in encoder(image[None].contiguous())]
            self._bytes += sum(level.nbytes for level in features)
        self._features[key] = features
        while self._bytes > CAPACITY_BYTES:
            oldest = self._features.pop(next(iter(self._features)))
            self._bytes -= sum(level.nbytes for level in oldest)
        return features
