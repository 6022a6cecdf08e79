"""A model is a folder: an ONNX graph, a manifest and a self-check sample."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from afrda_segmentation.errors import InputError
from afrda_segmentation.files import replacing
from afrda_segmentation.images import read_rgb
from afrda_segmentation.settings import Settings, read_settings

SHIPPED_MODEL = Path(__file__).parent / "models" / "forest-small"
SETTINGS_TOPIC = "segmentation/settings"  # on which the node announces its classes
GRAPH_FILE = "model.onnx"
MANIFEST_FILE = "model.yaml"
SAMPLE_FILE = "self_check.png"
EXPECTED_FILE = "self_check.npy"

Byte = Annotated[int, Field(ge=0, le=255)]


class SemanticClass(Settings):
    name: str
    colour: tuple[Byte, Byte, Byte]


class Manifest(Settings):
    format_version: Literal[1] = 1
    input_width: int = Field(gt=0)
    input_height: int = Field(gt=0)
    classes: list[SemanticClass] = Field(min_length=2, max_length=255)
    navigable: list[str] = Field(min_length=1)
    threshold: float = Field(gt=0, lt=1)
    speck_threshold: float | None = Field(default=None, gt=0, lt=1)
    unscored: list[str] = Field(default_factory=list)  # classes that mIoU leaves out
    provenance: dict[str, JsonValue] = Field(default_factory=dict)
    scores: dict[str, dict[str, float]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _navigable_classes_exist(self) -> Self:
        self._require_classes(self.navigable)
        return self

    def _require_classes(self, navigable: Sequence[str]) -> None:
        if unknown := sorted(set(navigable) - set(self.class_names)):
            raise InputError(f"navigable names {unknown}, but the classes are {self.class_names}")

    def with_navigable(self, names: Sequence[str]) -> Self:
        self._require_classes(names)
        if not 0 < len(set(names)) < len(self.classes):
            raise InputError("navigable must name some of the classes, but not all")
        return self.model_copy(update={"navigable": list(names)})

    @property
    def class_names(self) -> list[str]:
        return [entry.name for entry in self.classes]

    @property
    def navigable_ids(self) -> list[int]:
        return [index for index, name in enumerate(self.class_names) if name in self.navigable]


def is_model_folder(folder: Path) -> bool:
    return (folder / MANIFEST_FILE).is_file()


def read_manifest(folder: Path) -> Manifest:
    needed = (MANIFEST_FILE, GRAPH_FILE, SAMPLE_FILE, EXPECTED_FILE)
    if missing := [name for name in needed if not (folder / name).is_file()]:
        raise InputError(
            f"{folder} is not a model folder: it lacks {', '.join(missing)}. "
            "'afrda export' makes one from a training run."
        )
    return read_settings(folder / MANIFEST_FILE, Manifest)


def read_self_check(folder: Path, manifest: Manifest) -> tuple[np.ndarray, np.ndarray]:
    """The sample, and the probabilities that PyTorch gave for it."""
    sample = read_rgb(folder / SAMPLE_FILE)
    try:
        expected = np.load(folder / EXPECTED_FILE)
    except (ValueError, EOFError) as error:
        raise InputError(f"{folder / EXPECTED_FILE} is damaged") from error
    described = (manifest.input_height, manifest.input_width, len(manifest.classes))
    if described != (*sample.shape[:2], len(expected)):
        raise InputError(
            f"{folder}: the manifest's input size or class count is not the graph's, "
            f"which takes {sample.shape[1]}×{sample.shape[0]} and has {len(expected)} classes"
        )
    return sample, expected


def write_manifest(folder: Path, manifest: Manifest) -> None:
    with replacing(folder / MANIFEST_FILE) as stream:
        stream.write(manifest.to_yaml().encode())
