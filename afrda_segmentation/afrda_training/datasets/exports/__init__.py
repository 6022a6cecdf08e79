"""What Roboflow, CVAT, Label Studio and labelme export, read as it is."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.folders import is_photograph
from afrda_segmentation.images import find_files
from afrda_training.datasets import masks
from afrda_training.datasets.exports import coco_json, label_studio, labelme, mask_files
from afrda_training.datasets.exports.classes import chosen_classes, read_choices
from afrda_training.datasets.exports.export import VOID, Entry, Export, Ids, Photographs, read_json
from afrda_training.datasets.labelled import IGNORED, LabelledFrames

SPLIT_NAMES = {"valid": "val", "validation": "val", "training": "train", "testing": "test"}
DEEPEST = 3  # folders between the root and a file that tells the layout


def _document(path: Path) -> Any:
    document = read_json(path)
    if labelme.is_labelme(document):
        document.pop("imageData", None)  # a copy of the whole photograph
    return document


def _reader(root: Path) -> Callable[[], Export] | None:
    for folder in (root / name for name in mask_files.VOC_MASKS):
        if folder.is_dir():
            return partial(mask_files.read_voc, root, folder)
    files = find_files(root)
    near = [file for file in files if len(file.relative_to(root).parts) <= DEEPEST]
    if listings := [file for file in near if file.name == mask_files.ROBOFLOW_CLASSES]:
        return partial(mask_files.read_roboflow, listings)
    if listings := [file for file in near if file.name == mask_files.LABELME_CLASSES]:
        return partial(mask_files.read_labelme_folders, listings)
    documents = {file: _document(file) for file in near if file.suffix.lower() == ".json"}
    photographs = Photographs(file for file in files if is_photograph(file, root))
    if any(label_studio.STROKE.fullmatch(file.name) for file in near):
        return partial(label_studio.read_export, near, documents, photographs)
    for is_one, read in (
        (coco_json.is_coco, coco_json.read_export),
        (labelme.is_labelme, labelme.read_export),
    ):
        if found := {path: one for path, one in documents.items() if is_one(one)}:
            return partial(read, found, root, photographs)
    return None


def is_at(root: Path) -> bool:
    """Masks that were made from an export, and lie beside it, are another layout."""
    converted = masks.by_name(root / "labels").keys()
    return not (converted and converted & masks.by_name(root / "images").keys()) and bool(
        _reader(root)
    )


def _split_name(name: str) -> str:
    return SPLIT_NAMES.get(name.lower(), name.lower())


def _in_split(entries: list[Entry], split: str, root: Path) -> list[Entry]:
    """Without splits, all frames are both train and val."""
    splits = {_split_name(entry.split) for entry in entries}
    if _split_name(split) in splits:
        return [entry for entry in entries if _split_name(entry.split) == _split_name(split)]
    is_split = len(splits) > 1 and not splits.isdisjoint(SPLIT_NAMES.values())
    if is_split or split not in ("train", "val"):
        raise InputError(f"no split '{split}': {root} has {sorted(splits - {''}) or 'none'}")
    return [*{entry.labels: entry for entry in entries}.values()]


def _labels(entries: Mapping[Path, Entry], ids: Ids, path: Path) -> np.ndarray:
    return entries[path].read(ids)


def open_split(root: Path, split: str) -> LabelledFrames:
    if not (read := _reader(root)):
        raise InputError(f"{root} is no export of Roboflow, CVAT, Label Studio or labelme")
    export, choices = read(), read_choices(root)
    classes = chosen_classes(export.names, choices, root)
    entries = _in_split(export.entries, split, root)
    blocking = [name for name in classes.names if name not in classes.navigable]
    print(
        f"{root} holds {export.kind}. Navigable: {', '.join(classes.navigable)}. "
        f"Blocking: {', '.join(blocking)}. A {masks.CLASS_FILE} there can change that.",
        file=sys.stderr,
    )
    ids = dict.fromkeys([*export.names, VOID], IGNORED)
    ids |= {name: index for index, name in enumerate(classes.names)}
    return LabelledFrames(
        classes,
        [(entry.image, entry.labels) for entry in entries],
        partial(_labels, {entry.labels: entry for entry in entries}, ids),
        shows_both_sides=not choices.partial,
    )
