"""Windows that slide over an image at half their size, and the average of their answers."""

import itertools
import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


def _starts(length: int, window: int) -> list[int]:
    stride = window // 2
    count = 1 + max(math.ceil((length - window) / stride), 0)
    return [max(min(index * stride, length - window), 0) for index in range(count)]


class Windows:
    """Sizes are rows and columns. Maps may have any stride that divides the windows' offsets."""

    def __init__(self, size: tuple[int, ...], window: tuple[int, ...]) -> None:
        self._size = size
        self.window = min(size[0], window[0]), min(size[1], window[1])
        self.corners = list(itertools.product(*map(_starts, size, window)))

    def cut(self, maps: Tensor) -> Tensor:
        """Every image's first window, then every image's second, and so on."""
        stride = self._size[0] // maps.shape[-2]
        return torch.cat([maps[..., rows, columns] for rows, columns in self._slices(stride)])

    def average(self, answers: Tensor) -> Tensor:
        stride = self.window[0] // answers.shape[-2]
        height, width = (side // stride for side in self._size)
        counts, placed = np.zeros((height, width), np.float32), []
        pairs = zip(answers.chunk(len(self.corners)), self._slices(stride), strict=True)
        for answer, (rows, columns) in pairs:
            counts[rows, columns] += 1
            margins = columns.start, width - columns.stop, rows.start, height - rows.stop
            placed.append(functional.pad(answer, margins))
        return sum(placed[1:], placed[0]) / answers.new_tensor(counts)

    def _slices(self, stride: int) -> list[tuple[slice, slice]]:
        height, width = (side // stride for side in self.window)
        cells = ((top // stride, left // stride) for top, left in self.corners)
        return [(slice(y, y + height), slice(x, x + width)) for y, x in cells]
