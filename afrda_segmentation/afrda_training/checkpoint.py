"""The file from which a run resumes or is exported."""

import os
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from afrda_segmentation import InputError
from afrda_training.recipe import Recipe

CHECKPOINT_FILE = "checkpoint.pt"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    recipe: Recipe
    step: int
    network: dict[str, Any]
    optimiser: dict[str, Any]

    def save(self, run: Path) -> None:
        """Replace the previous checkpoint only once this one is wholly on disk."""
        recipe = self.recipe.model_dump(mode="json")
        partial = run / f"{CHECKPOINT_FILE}.partial"
        with partial.open("wb") as stream:
            torch.save({**vars(self), "recipe": recipe, "format_version": FORMAT_VERSION}, stream)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(run / CHECKPOINT_FILE)

    @classmethod
    def load(cls, run: Path) -> "Checkpoint":
        path = run / CHECKPOINT_FILE
        if not path.is_file():
            raise InputError(f"{run} is not a training run: it has no {CHECKPOINT_FILE}")
        try:
            stored = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
            raise InputError(f"{path} is damaged or is not a checkpoint: {error}") from error
        if (version := stored.get("format_version")) != FORMAT_VERSION:
            raise InputError(f"{path} has format {version}; this release reads {FORMAT_VERSION}")
        recipe = Recipe.model_validate(stored["recipe"])
        return cls(recipe, stored["step"], stored["network"], stored["optimiser"])
