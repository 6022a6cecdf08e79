"""What scoring reads."""

from typing import Protocol

import numpy as np

from afrda_training.datasets.labelled import ClassSet

Frame = tuple[np.ndarray, np.ndarray]  # RGB, and class indices


class Frames(Protocol):
    @property
    def classes(self) -> ClassSet: ...

    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Frame: ...
