"""Rare-class sampling: choose a class, the rarer the likelier, and then a frame that shows it."""

import numpy as np
from scipy.special import softmax

SHARE_OF_FRAME, SHARE_OF_VIEW = 0.0015, 0.003


class RareClasses:
    def __init__(self, label_shares: np.ndarray, temperature: float) -> None:
        self._shows = label_shares >= min(SHARE_OF_FRAME, label_shares.max())
        frequencies = label_shares.sum(axis=0, dtype=float) / label_shares.sum(dtype=float)
        rarity = np.where(self._shows.any(axis=0), (1 - frequencies) / temperature, -np.inf)
        self.chances: np.ndarray = softmax(rarity)

    def draw(self, rng: np.random.Generator) -> tuple[int, int]:
        """A frame's index, and the label for which it was chosen."""
        wanted = int(rng.choice(len(self.chances), p=self.chances))
        return int(rng.choice(np.flatnonzero(self._shows[:, wanted]))), wanted
