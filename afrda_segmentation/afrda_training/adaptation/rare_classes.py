"""Rare-class sampling: choose a class, the rarer the likelier, and then a view that shows it."""

from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from afrda_training.datasets.augmentation import View
from afrda_training.datasets.labelled import LabelledFrames

SHARE_OF_FRAME, SHARE_OF_VIEW = 0.0015, 0.003
ATTEMPTS = 10


class RareClasses:
    def __init__(self, class_shares: np.ndarray, temperature: float) -> None:
        self._shows = class_shares >= min(SHARE_OF_FRAME, class_shares.max())
        frequencies = class_shares.sum(axis=0) / class_shares.sum()
        rarity = np.where(self._shows.any(axis=0), (1 - frequencies) / temperature, -np.inf)
        self.chances: np.ndarray = softmax(rarity)

    def draw(
        self,
        frames: LabelledFrames,
        random_view: Callable[[np.ndarray, np.random.Generator], View],
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray, View]:
        wanted = rng.choice(len(self.chances), p=self.chances)
        rgb, labels = frames[int(rng.choice(np.flatnonzero(self._shows[:, wanted])))]
        for _ in range(ATTEMPTS):
            view = random_view(labels, rng)
            if (labels[view.window] == wanted).mean() > SHARE_OF_VIEW:
                break
        return rgb, labels, view
