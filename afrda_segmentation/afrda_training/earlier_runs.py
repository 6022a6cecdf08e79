"""Networks that a run is given: one that teaches it, and one whose weights it starts from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from afrda_segmentation import InputError
from afrda_segmentation.model_folder import (
    MANIFEST_FILE,
    PACKED_LARGE_MODEL,
    SHIPPED_MODEL,
    is_model_folder,
    read_manifest,
    read_manifest_file,
)
from afrda_segmentation.settings import validated
from afrda_training import run_folder
from afrda_training.checkpoint import Checkpoint
from afrda_training.datasets.labelled import ClassSet
from afrda_training.export import WEIGHTS_FILE
from afrda_training.networks.afrda import Afrda
from afrda_training.networks.frozen import FeatureCache
from afrda_training.packed import HEAD_FILE, is_packed
from afrda_training.predictor import ExportedPredictor, Predictor
from afrda_training.recipe import NetworkSettings, Recipe

SHIPPED = {Path(folder.name): folder for folder in (SHIPPED_MODEL, PACKED_LARGE_MODEL)}


def located(name: Path, data_root: Path) -> Path:
    """A shipped model's name means that model, whatever lies in the current folder."""
    return SHIPPED.get(name) or data_root / name.expanduser()


@dataclass(frozen=True)
class Teacher:
    folder: Path
    class_names: list[str]

    @classmethod
    def at(cls, folder: Path) -> Self:
        """A model folder, one without its encoder, a finished run, or the teacher of one."""
        if is_packed(folder):
            return cls(folder, read_manifest_file(folder / MANIFEST_FILE).class_names)
        if is_model_folder(folder):
            return cls(folder, read_manifest(folder).class_names)
        folder = folder / run_folder.TEACHER if (folder / run_folder.TEACHER).is_dir() else folder
        teacher = Checkpoint.load(folder)
        if teacher.recipe.teacher_run:
            raise InputError(
                f"{folder} has no teacher of its own: give {teacher.recipe.teacher_run}"
            )
        if teacher.step < teacher.recipe.steps:
            raise InputError(f"the teacher in {folder} has not finished training")
        return cls(folder, teacher.classes.names)


def checkpoint_of(folder: Path, encoder_weights: Path | None) -> Checkpoint | None:
    """A run's, or the one that a head was packed from. An exported graph has none."""
    if not is_packed(folder):
        return None if is_model_folder(folder) else Checkpoint.load(folder)
    manifest = read_manifest_file(folder / MANIFEST_FILE)
    recipe = validated(manifest.provenance.get("recipe"), Recipe, folder / MANIFEST_FILE)
    classes = ClassSet(classes=manifest.classes, navigable=manifest.navigable)
    network = Afrda(recipe.network, len(classes.classes), encoder_weights)
    weights = network.state_dict() | _read_weights(folder / HEAD_FILE)
    return Checkpoint(recipe, classes, recipe.steps, weights, {}, {}, {})


def open_teacher(
    folder: Path, device: torch.device, seen: FeatureCache
) -> Predictor | ExportedPredictor:
    if is_model_folder(folder):
        return ExportedPredictor(folder)
    return Predictor(Checkpoint.load(folder), device, teaching=seen)


@dataclass(frozen=True)
class StartingPoint:
    folder: Path
    class_names: list[str]
    network: Afrda

    @classmethod
    def at(cls, folder: Path, wanted: NetworkSettings, seed: int) -> Self:
        """A run, or a model folder that was exported from one. It need not have an adapter."""
        if not is_model_folder(folder):
            earlier = Checkpoint.load(folder)
            names, weights = earlier.classes.names, earlier.network
        elif (folder / WEIGHTS_FILE).is_file():
            names, weights = read_manifest(folder).class_names, _read_weights(folder / WEIGHTS_FILE)
        else:
            raise InputError(f"start_from: {folder} has no {WEIGHTS_FILE}. Give its training run.")
        torch.manual_seed(seed)
        network = Afrda(wanted.model_copy(update={"pretrained": False}), len(names))
        try:
            network.load_earlier(weights)
        except RuntimeError as error:
            raise InputError(f"start_from: {folder} has another network than this one") from error
        return cls(folder, names, network)


def _read_weights(path: Path) -> dict[str, torch.Tensor]:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise InputError(f"{path} is damaged: {error}") from error
