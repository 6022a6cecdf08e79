"""The file from which a run resumes or is exported."""

import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from afrda_segmentation import InputError
from afrda_segmentation.files import replacing
from afrda_training.datasets import ycor
from afrda_training.datasets.labelled import ClassSet
from afrda_training.networks.afrda import Afrda
from afrda_training.recipe import Recipe
from afrda_training.recipe_upgrade import upgraded

CHECKPOINT_FILE = "checkpoint.pt"
UNADAPTED_FILE = "unadapted.pt"  # the checkpoint at which self-training began
FORMAT_VERSION = 3
ADDED_SINCE_VERSION_1 = {"classes": ycor.CLASSES.model_dump(), "ema": {}, "scaler": {}}


@dataclass(frozen=True)
class Checkpoint:
    recipe: Recipe
    classes: ClassSet
    step: int
    network: dict[str, Any]
    optimiser: dict[str, Any]
    ema: dict[str, Any]
    scaler: dict[str, Any]

    def save(self, run: Path, name: str = CHECKPOINT_FILE) -> None:
        plain = {key: getattr(self, key).model_dump(mode="json") for key in ("recipe", "classes")}
        stored = io.BytesIO()  # torch.save would hide a full disk behind an error of its own
        torch.save({**vars(self), **plain, "format_version": FORMAT_VERSION}, stored)
        with replacing(run / name) as stream:
            stream.write(stored.getbuffer())

    @classmethod
    def load(cls, run: Path, name: str = CHECKPOINT_FILE) -> "Checkpoint":
        path = run / name
        if not path.is_file():
            raise InputError(f"{run} is not a training run: it has no {name}")
        try:
            stored = torch.load(path, map_location="cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
            raise InputError(f"{path} is damaged or is not a checkpoint: {error}") from error
        version = stored.pop("format_version", None)
        if version not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"{path} has format {version}; this release reads up to {FORMAT_VERSION}"
            )
        stored = {**ADDED_SINCE_VERSION_1, **stored} if version == 1 else stored
        stored["recipe"] = Recipe.model_validate(upgraded(stored["recipe"], path))
        stored["classes"] = ClassSet.model_validate(stored["classes"])
        return cls(**stored)

    def build_network(self) -> Afrda:
        settings = self.recipe.network.model_copy(update={"pretrained": False})
        network = Afrda(settings, len(self.classes.classes))
        network.load_earlier(self.network)
        return network
