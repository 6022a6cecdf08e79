"""Training batches, drawn by the caller's generator alone."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from afrda_segmentation.images import read_rgb, resize_for_network
from afrda_training.adaptation.rare_classes import RareClasses
from afrda_training.datasets.augmentation import View, random_light, recoloured
from afrda_training.datasets.labelled import IGNORED
from afrda_training.datasets.logs import with_a_log
from afrda_training.datasets.sources import CheckedSource
from afrda_training.datasets.strays import with_strays
from afrda_training.recipe import Stage

CROP_ATTEMPTS = 10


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
        size, count = self._stage.network.input_size, self._stage.batch_size
        # Every batch holds the sources in proportion, which keeps its statistics steady.
        positions = (np.arange(count) + rng.random()) / count
        images, label_maps = [], []
        for source in np.searchsorted(self._cumulative_shares, positions):
            frames, rare = self._sources[source].frames, self._rare[source]
            if rare:
                rgb, labels, view = rare.draw(frames, self._random_view, rng)
            else:
                rgb, labels = frames[int(rng.integers(len(frames)))]
                view = self._random_view(labels, rng)
            view = view if self._stage.augment or self._stage.crops else View()
            rgb, labels = self._varied(view.of_image(rgb, size), view.of_labels(labels, size), rng)
            images.append(rgb)
            label_maps.append(labels)
        return _stacked(images), torch.from_numpy(np.stack(label_maps)).long()

    def _random_view(self, labels: np.ndarray, rng: np.random.Generator) -> View:
        if not (crops := self._stage.crops):
            return View.random(labels.shape, rng)
        for _ in range(CROP_ATTEMPTS):
            view = View.crop(labels.shape, crops.source_size, self._stage.network.input_size, rng)
            counts = np.bincount(labels[view.window].ravel(), minlength=IGNORED)[:IGNORED]
            if counts.max() <= crops.most_of_one_class * counts.sum():
                break
        return view

    def _varied(
        self, rgb: np.ndarray, labels: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        stage, classes = self._stage, self._sources[0].frames.classes
        # Without augmentation a frame always gets the same ones, so its features can be kept.
        repeats = (stage.logs or stage.strays) and not stage.augment
        chance = np.random.default_rng(zlib.crc32(rgb.tobytes())) if repeats else rng
        for pasted, paste in ((stage.logs, with_a_log), (stage.strays, with_strays)):
            if pasted and chance.random() < pasted.share:
                label = classes.blocking_id(pasted.label)
                rgb, labels = paste(rgb, labels, classes.navigable_ids, label, chance)
        if stage.recoloured_share and rng.random() < stage.recoloured_share:
            rgb = recoloured(rgb, rng)
        return random_light(rgb, rng) if stage.augment and not stage.crops else rgb, labels


def unlabelled_batch(
    frames: Sequence[Path], stage: Stage, border: tuple[int, ...], rng: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Images, and a weight for each pixel that is zero in the frame's border."""
    size, (width, height) = stage.network.input_size, stage.network.frame_size
    top, bottom, left, right = border
    inside = np.zeros((height, width), np.uint8)
    inside[top : max(height - bottom, 0), left : max(width - right, 0)] = 1
    images, weights = [], []
    for index in rng.integers(len(frames), size=stage.batch_size):
        rgb = read_rgb(frames[index])
        if stage.crops:
            rgb = resize_for_network(rgb, width, height)
            view = View.crop(rgb.shape, None, size, rng)
        else:
            view = View.random(rgb.shape, rng) if stage.augment else View()
        images.append(view.of_image(rgb, size))
        weights.append(view.of_labels(View().of_labels(inside, rgb.shape[1::-1]), size))
    return _stacked(images), torch.from_numpy(np.stack(weights)).float()
