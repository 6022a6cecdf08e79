"""A model is a folder: an ONNX graph, a manifest and a self-check sample."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from afrda_segmentation.errors import InputError
from afrda_segmentation.files import replacing
from afrda_segmentation.images import read_rgb
from afrda_segmentation.migration import migrated
from afrda_segmentation.settings import Settings, read_yaml, validated

SHIPPED_MODEL = Path(__file__).parent / "models" / "forest-small"
PACKED_LARGE_MODEL = SHIPPED_MODEL.with_name("forest-large")  # 'afrda export' completes it
LARGE_MODEL = Path(sys.prefix) / "share" / "afrda" / PACKED_LARGE_MODEL.name
SETTINGS_TOPIC = "segmentation/settings"  # on which the node announces its classes
GRAPH_FILE = "model.onnx"
SKELETON_FILE = "skeleton.onnx"  # in the graph's place, while a folder lacks its encoder
MANIFEST_FILE = "model.yaml"
SAMPLE_FILE = "self_check.png"
EXPECTED_FILE = "self_check.npy"
TRAIL_COST, DEFAULT_COST = 0, 128
UNFAMILIAR = "unfamiliar"  # the class of what resembles nothing known

Byte = Annotated[int, Field(ge=0, le=255)]
Cost = Annotated[int, Field(ge=0, le=254)]  # 255 is for what is not navigable


class SemanticClass(Settings):
    name: str
    colour: tuple[Byte, Byte, Byte]


class SafetyCheck(Settings):
    """How the model fared on hazards pasted into a drive, beside the model named in `against`."""

    passed: bool
    against: str
    hazards: int
    missed: int
    faults: list[str] = Field(default_factory=list)
    # What the model was checked with. Version 0.4.0 did not record these.
    navigable: list[str] | None = None
    threshold: float | None = None


class Manifest(Settings):
    format_version: Literal[2] = 2
    input_width: int = Field(gt=0)
    input_height: int = Field(gt=0)
    classes: list[SemanticClass] = Field(min_length=2, max_length=255)
    navigable: list[str] = Field(min_length=1)
    threshold: float = Field(gt=0, lt=1)
    costs: dict[str, Cost] = Field(default_factory=dict)  # DEFAULT_COST for a class left out
    people: list[str] = Field(default_factory=list)
    unscored: list[str] = Field(default_factory=list)  # classes that mIoU leaves out
    check: SafetyCheck | None = None
    provenance: dict[str, JsonValue] = Field(default_factory=dict)
    scores: dict[str, dict[str, float]] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _named_classes_exist(self) -> Self:
        self._require_classes("costs", list(self.costs))
        self._require_classes("people", self.people)
        self._require_drivable(self.navigable)
        return self

    def _require_classes(self, key: str, names: Sequence[str]) -> None:
        if unknown := sorted(set(names) - set(self.class_names)):
            raise InputError(f"{key} names {unknown}, but the classes are {self.class_names}")

    def _require_drivable(self, names: Sequence[str]) -> None:
        self._require_classes("navigable", names)
        if people := sorted(set(names) & set(self.people)):
            raise InputError(f"navigable names {people}, but people are never navigable")

    def with_default_roles(self) -> Self:
        """With the `costs` and `people` that the classes' names suggest."""
        names = self.class_names
        costs = {name: TRAIL_COST for name in names if "trail" in name.split("_")}
        people = [name for name in names if name == "person" and name not in self.navigable]
        return self.model_copy(update={"costs": costs, "people": people})

    @property
    def valid_check(self) -> SafetyCheck | None:
        """None once `navigable` or `threshold` is no longer what was checked."""
        check = self.check
        if check is None or check.navigable is None:
            return check
        same = (set(check.navigable), check.threshold) == (set(self.navigable), self.threshold)
        return check if same else None

    def with_navigable(self, names: Sequence[str]) -> Self:
        self._require_drivable(names)
        if not 0 < len(set(names)) < len(self.classes):
            raise InputError("navigable must name some of the classes, but not all")
        return self.model_copy(update={"navigable": list(names)})

    @property
    def class_names(self) -> list[str]:
        return [entry.name for entry in self.classes]

    @property
    def navigable_ids(self) -> list[int]:
        return self._ids(self.navigable)

    @property
    def people_ids(self) -> list[int]:
        return self._ids(self.people)

    @property
    def navigable_costs(self) -> list[int]:
        """In the order of `navigable_ids`."""
        return [self.costs.get(self.classes[one].name, DEFAULT_COST) for one in self.navigable_ids]

    def _ids(self, names: Sequence[str]) -> list[int]:
        return [index for index, entry in enumerate(self.classes) if entry.name in names]


def is_model_folder(folder: Path) -> bool:
    return (folder / MANIFEST_FILE).is_file()


def read_manifest(folder: Path) -> Manifest:
    if (folder / SKELETON_FILE).is_file():
        raise InputError(f"{folder} lacks its encoder. Run: afrda export {folder} --out DIR")
    needed = (MANIFEST_FILE, GRAPH_FILE, SAMPLE_FILE, EXPECTED_FILE)
    if missing := [name for name in needed if not (folder / name).is_file()]:
        raise InputError(
            f"{folder} is not a model folder: it lacks {', '.join(missing)}. "
            "'afrda export' makes one from a training run."
        )
    return read_manifest_file(folder / MANIFEST_FILE)


def read_manifest_file(path: Path) -> Manifest:
    values = read_yaml(path)
    if isinstance(values, dict) and values.get("format_version", 1) == 1:
        values = migrated(values, ["speck_threshold"], 2, path)
        roles = validated(values, Manifest, path).with_default_roles()
        values = roles.model_dump(include={"costs", "people"}) | values
    return validated(values, Manifest, path)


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
