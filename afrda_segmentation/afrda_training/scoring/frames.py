"""What scoring reads, and reading it ahead of the network."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np

from afrda_segmentation.console import progress
from afrda_training.datasets.labelled import ClassSet

Frame = tuple[np.ndarray, np.ndarray]  # RGB, and class indices


class Frames(Protocol):
    @property
    def classes(self) -> ClassSet: ...

    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Frame: ...


def read_ahead(frames: Frames) -> Iterator[Frame]:
    """Decodes one frame ahead. Executor.map would fill memory with them all."""
    with ThreadPoolExecutor(1) as reader:
        coming = None
        for index in progress(range(len(frames)), "Scoring"):
            frame = coming.result() if coming else frames[index]
            if index + 1 < len(frames):
                coming = reader.submit(frames.__getitem__, index + 1)
            yield frame
