"""Where each image's detail crop lies, at any resolution."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

CONTEXT_STRIDE = 8


@dataclass(frozen=True)
class DetailCrops:
    """One half-size window per image, aligned to the context logits' cells."""

    corners: list[tuple[int, int]]  # top and left, in input pixels
    input_height: int

    @classmethod
    def random(cls, count: int, height: int, width: int, rng: np.random.Generator) -> "DetailCrops":
        limits = np.array([height, width]) // (2 * CONTEXT_STRIDE)
        cells = rng.integers(0, limits, (count, 2), endpoint=True)
        return cls([(top, left) for top, left in (cells * CONTEXT_STRIDE).tolist()], height)

    def cut(self, maps: Tensor) -> Tensor:
        """Take each image's own window out of maps that cover the whole input."""
        height, width = maps.shape[-2] // 2, maps.shape[-1] // 2
        windows = zip(maps, self._corners_at(2 * height), strict=True)
        return torch.stack([one[..., y : y + height, x : x + width] for one, (y, x) in windows])

    def paste(self, windows: Tensor) -> Tensor:
        """The inverse of cut, with zeros outside the windows."""
        height, width = windows.shape[-2:]
        placed = zip(windows, self._corners_at(2 * height), strict=True)
        return torch.stack(
            [functional.pad(one, (x, width - x, y, height - y)) for one, (y, x) in placed]
        )

    def _corners_at(self, full_height: int) -> list[tuple[int, int]]:
        stride = self.input_height // full_height
        return [(top // stride, left // stride) for top, left in self.corners]
