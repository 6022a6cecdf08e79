"""Keeping frames in memory, since decoding one takes longer than making a view of it."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
from torch.utils.data import get_worker_info

CAPACITY_BYTES = 1_000_000_000
Key = TypeVar("Key")
Arrays = tuple[np.ndarray, ...]


class Decoded(Generic[Key]):
    """Frames are drawn at random, so the first that fit are as good to keep as any."""

    def __init__(self, decode: Callable[[Key], Arrays]) -> None:
        self._decode, self._bytes = decode, 0
        self._kept: dict[Key, Arrays] = {}

    def __getitem__(self, key: Key) -> Arrays:
        """Copies, which the caller may change."""
        if key not in self._kept:
            arrays, worker = self._decode(key), get_worker_info()
            if self._bytes > CAPACITY_BYTES / (worker.num_workers if worker else 1):
                return arrays
            self._kept[key] = arrays
            self._bytes += sum(array.nbytes for array in arrays)
        return tuple(array.copy() for array in self._kept[key])
