"""Training batches drawn from a recipe's sources."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from afrda_training.datasets.augmentation import random_light, random_view
from afrda_training.datasets.ycor import YcorFrames
from afrda_training.recipe import Recipe


class BatchSampler:
    def __init__(self, recipe: Recipe, data_root: Path) -> None:
        self._recipe = recipe
        self.sources = [
            YcorFrames(data_root / source.root.expanduser(), source.split)
            for source in recipe.sources
        ]
        weights = np.array([source.weight for source in recipe.sources])
        self._cumulative_shares = np.cumsum(weights / weights.sum())[:-1]

    def draw(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """N×3×H×W values from 0 to 255, and N×H×W class indices."""
        network, count = self._recipe.network, self._recipe.batch_size
        # Every batch holds the sources in proportion, which keeps its statistics steady.
        positions = (np.arange(count) + rng.random()) / count
        images, label_maps = [], []
        for source in np.searchsorted(self._cumulative_shares, positions):
            frames = self.sources[source]
            rgb, labels = frames[int(rng.integers(len(frames)))]
            rgb, labels = random_view(rgb, labels, network.input_width, network.input_height, rng)
            images.append(random_light(rgb, rng))
            label_maps.append(labels)
        batch = torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2).float()
        return batch, torch.from_numpy(np.stack(label_maps)).long()
