"""Training batches. Each view follows from its key alone, so a run resumes exactly."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, Dataset

from afrda_segmentation.images import read_rgb, resize_for_network
from afrda_segmentation.model_folder import UNFAMILIAR
from afrda_training.adaptation.rare_classes import SHARE_OF_VIEW, RareClasses
from afrda_training.datasets import transforms
from afrda_training.datasets.decoded import Decoded
from afrda_training.datasets.labelled import IGNORED, label_counts
from afrda_training.datasets.pasting import Paster
from afrda_training.datasets.sources import CheckedSource
from afrda_training.losses import Batch
from afrda_training.recipe import Recipe
from afrda_training.taxonomy import Taxonomy

VIEW_ATTEMPTS = 10
QUARTER_TURNS = cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE
UPRIGHT_CONTRAST = 0.3
GOLDEN_RATIO = (5**0.5 - 1) / 2
View = tuple[np.ndarray, np.ndarray, np.ndarray]  # RGB, labels, weights


@contextmanager
def _seeded(*seed: int) -> Iterator[Generator]:
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        yield rng


class LabelledViews(Dataset[View]):
    def __init__(
        self,
        sources: Sequence[CheckedSource],
        recipe: Recipe,
        taxonomy: Taxonomy,
        paster: Paster | None,
    ) -> None:
        self._taxonomy = taxonomy
        self._sources, self._recipe, self._paster = sources, recipe, paster
        weights = np.array([source.weight for source in sources])
        self._cumulative_shares = np.cumsum(weights / weights.sum())[:-1]
        self._labelled = [np.flatnonzero(source.label_shares.any(axis=1)) for source in sources]
        temperature = recipe.rare_class_temperature
        self._rare = [
            RareClasses(source.label_shares, temperature) if temperature else None
            for source in sources
        ]
        self._light = transforms.light_transform(recipe)
        self._decoded = Decoded(self._frame)

    def __getitem__(self, key: int) -> View:
        recipe = self._recipe
        if recipe.distinct_views:
            epoch, key = divmod(key, recipe.distinct_views)
            order = np.random.default_rng([recipe.seed, epoch]).permutation(recipe.distinct_views)
            key = int(order[key])
        # Any run of keys holds the sources in proportion, which keeps batch statistics steady.
        source = int(np.searchsorted(self._cumulative_shares, key * GOLDEN_RATIO % 1))
        with _seeded(recipe.seed, key, 0) as rng:
            rgb, labels = self._view(source, rng)
            if rng.random() < recipe.toppled_share and self._has_an_upright(labels):
                rgb = cv2.resize(cv2.rotate(rgb, QUARTER_TURNS[rng.integers(2)]), rgb.shape[1::-1])
                labels = np.full_like(labels, self._taxonomy.label([UNFAMILIAR]))
            weights = np.ones(labels.shape, np.float32)
            if self._paster:
                rgb, labels, weights = self._paster.paste_on(rgb, labels, rng)
            rgb = transforms.lit(self._light, rgb)
            if rng.random() < recipe.degraded_share:
                rgb = transforms.degraded(rgb, rng)
        return rgb, labels, weights

    def _frame(self, place: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
        source, index = place
        return self._sources[source].frames[index]

    def _has_an_upright(self, labels: np.ndarray) -> bool:
        """Ground below and none above. A close-up of a lawn looks the same on its side."""
        ground, third = self._taxonomy.is_ground[labels], len(labels) // 3
        return bool(ground[-third:].mean() - ground[: third // 2].mean() > UPRIGHT_CONTRAST)

    def _view(self, source: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
        """It is drawn again while it lacks the rare class, or has too much of one."""
        rare, crops = self._rare[source], self._recipe.crops
        index, wanted = rare.draw(rng) if rare else (rng.choice(self._labelled[source]), None)
        frame = self._decoded[source, int(index)]
        transform = transforms.view_transform(
            frame[0].shape, self._recipe, crops.source_size if crops else None
        )
        for _ in range(VIEW_ATTEMPTS):
            rgb, labels = transforms.viewed(transform, *frame)
            counts = label_counts(labels)
            varied = not crops or counts.max() <= crops.most_of_one_class * counts.sum()
            if varied and (wanted is None or counts[wanted] > SHARE_OF_VIEW * labels.size):
                break
        return rgb, labels


class TargetViews(Dataset[View]):
    """Without labels, and with no weight in the frame's ignored border."""

    def __init__(self, frames: Sequence[Path], recipe: Recipe) -> None:
        assert recipe.self_training
        self._frames, self._recipe = frames, recipe
        top, bottom, left, right = recipe.self_training.ignored_border
        width, height = recipe.network.frame_size
        self._inside = np.zeros((height, width), np.uint8)
        self._inside[top : max(height - bottom, 0), left : max(width - right, 0)] = 1
        self._decoded = Decoded(self._frame)

    def _frame(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        rgb = read_rgb(self._frames[index])
        if self._recipe.crops:
            rgb = resize_for_network(rgb, *self._recipe.network.frame_size)
        return rgb, cv2.resize(self._inside, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST)

    def __getitem__(self, key: int) -> View:
        recipe = self._recipe
        with _seeded(recipe.seed, key, 1) as rng:
            rgb, inside = self._decoded[int(rng.integers(len(self._frames)))]
            rgb, inside = transforms.viewed(
                transforms.view_transform(rgb.shape, recipe), rgb, inside
            )
        return rgb, np.full_like(inside, IGNORED), inside.astype(np.float32)


def batches(
    views: Dataset[View], size: int, numbers: Iterable[int], workers: int = 0
) -> Iterator[Batch]:
    """The batches with these numbers, which are the same whoever loads them and whenever."""
    keys = (range(number * size, (number + 1) * size) for number in numbers)
    loader = DataLoader(
        views,
        batch_sampler=map(list, keys),
        num_workers=workers,
        worker_init_fn=_one_thread,
        generator=torch.Generator(),  # or it would draw on the generator that dropout uses
    )
    for rgb, labels, weights in loader:
        yield Batch(rgb.permute(0, 3, 1, 2).float(), labels.long(), weights)


def _one_thread(_: int) -> None:
    cv2.setNumThreads(0)
