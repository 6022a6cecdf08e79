"""What one network trains on."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from accelerate import Accelerator
from torch.utils.data import Dataset

from afrda_training.datasets.loader import LabelledViews, TargetViews, View, batches
from afrda_training.datasets.pasting import Paster
from afrda_training.datasets.sources import CheckedSource
from afrda_training.losses import Batch
from afrda_training.recipe import Recipe
from afrda_training.taxonomy import Taxonomy

MOST_WORKERS = 8


@dataclass(frozen=True)
class TrainingData:
    taxonomy: Taxonomy
    sources: Sequence[CheckedSource]
    target: Sequence[Path]
    paster: Paster | None

    def labelled(
        self, recipe: Recipe, first_step: int, accelerator: Accelerator
    ) -> Iterator[Batch]:
        views = LabelledViews(self.sources, recipe, self.taxonomy, self.paster)
        return _from_step(views, recipe, first_step, accelerator)

    def unlabelled(
        self, recipe: Recipe, first_step: int, accelerator: Accelerator
    ) -> Iterator[Batch]:
        return _from_step(TargetViews(self.target, recipe), recipe, first_step, accelerator)


def _from_step(
    views: Dataset[View], recipe: Recipe, first_step: int, accelerator: Accelerator
) -> Iterator[Batch]:
    """A batch for each step that is left. Each process has batches of its own."""
    workers = recipe.workers
    if workers is None:  # on a CPU they would only take cores from the network
        cores = len(os.sched_getaffinity(0)) // accelerator.num_processes
        workers = 0 if accelerator.device.type == "cpu" else min(cores, MOST_WORKERS)
    offset = accelerator.process_index * recipe.steps
    numbers = range(offset + first_step, offset + recipe.steps)
    for batch in batches(views, recipe.batch_size, numbers, workers):
        yield batch.to(accelerator.device)
