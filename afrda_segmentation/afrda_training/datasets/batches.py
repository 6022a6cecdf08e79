"""Training batches, drawn by the caller's generator alone."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from afrda_segmentation.images import read_rgb
from afrda_training.adaptation.rare_classes import RareClasses
from afrda_training.datasets.augmentation import View, random_light, recoloured
from afrda_training.datasets.sources import CheckedSource
from afrda_training.datasets.strays import with_strays
from afrda_training.recipe import Stage


def _stacked(images: list[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.stack(images)).permute(0, 3, 1, 2).float()


class LabelledBatches:
    def __init__(self, sources: Sequence[CheckedSource], stage: Stage) -> None:
        self._sources, self._stage = sources, stage
        weights = np.array([source.weight for source in sources])
        self._cumulative_shares = np.cumsum(weights / weights.sum())[:-1]
        temperature = stage.rare_class_temperature
        self._rare = [
            RareClasses(source.class_shares, temperature) if temperature else None
            for source in sources
        ]

    def draw(self, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
        """N×3×H×W values from 0 to 255, and N×H×W class indices."""
        network, count = self._stage.network, self._stage.batch_size
        size = network.input_width, network.input_height
        # Every batch holds the sources in proportion, which keeps its statistics steady.
        positions = (np.arange(count) + rng.random()) / count
        images, label_maps = [], []
        for source in np.searchsorted(self._cumulative_shares, positions):
            frames, rare = self._sources[source].frames, self._rare[source]
            if rare:
                rgb, labels, view = rare.draw(frames, rng)
            else:
                rgb, labels = frames[int(rng.integers(len(frames)))]
                view = View.random(labels.shape, rng)
            view = view if self._stage.augment else View()
            rgb, labels = self._varied(view.of_image(rgb, size), view.of_labels(labels, size), rng)
            images.append(rgb)
            label_maps.append(labels)
        return _stacked(images), torch.from_numpy(np.stack(label_maps)).long()

    def _varied(
        self, rgb: np.ndarray, labels: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        stage, classes = self._stage, self._sources[0].frames.classes
        if stage.strays:
            # Without augmentation a frame always gets the same ones, so its features can be kept.
            chance = rng if stage.augment else np.random.default_rng(zlib.crc32(rgb.tobytes()))
            if chance.random() < stage.strays.share:
                stray_id = classes.blocking_id(stage.strays.label)
                rgb, labels = with_strays(rgb, labels, classes.navigable_ids, stray_id, chance)
        if stage.recoloured_share and rng.random() < stage.recoloured_share:
            rgb = recoloured(rgb, rng)
        return random_light(rgb, rng) if stage.augment else rgb, labels


def unlabelled_batch(frames: Sequence[Path], stage: Stage, rng: np.random.Generator) -> Tensor:
    size = stage.network.input_width, stage.network.input_height
    images = []
    for index in rng.integers(len(frames), size=stage.batch_size):
        rgb = read_rgb(frames[index])
        images.append(
            (View.random(rgb.shape, rng) if stage.augment else View()).of_image(rgb, size)
        )
    return _stacked(images)
