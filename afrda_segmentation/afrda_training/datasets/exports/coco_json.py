"""COCO's JSON, as Roboflow, CVAT, Label Studio and labelme write it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from afrda_segmentation import InputError
from afrda_segmentation.errors import warn
from afrda_segmentation.settings import validated
from afrda_training.datasets.exports import regions
from afrda_training.datasets.exports.export import (
    BACKGROUND,
    Entry,
    Export,
    Exported,
    Photographs,
    class_name,
)


class _Runs(Exported):
    counts: str | list[NonNegativeInt]
    size: tuple[int, int]


class _Annotation(Exported):
    image_id: int | str
    category_id: int | str
    segmentation: _Runs | list[list[float]] | None = None
    bbox: list[float] | None = None

    def pixels(self, shape: regions.Shape) -> np.ndarray:
        if isinstance(self.segmentation, _Runs):
            if self.segmentation.size != shape:
                raise ValueError(f"its size is {self.segmentation.size}, and the image's {shape}")
            return regions.run_lengths(self.segmentation.counts, shape)
        if self.segmentation:
            return regions.polygons(self.segmentation, shape)
        left, top, width, height = self.bbox or []
        return regions.polygons([regions.box(left, top, left + width, top + height)], shape)


class _Image(Exported):
    id: int | str
    file_name: str
    width: PositiveInt | None  # Label Studio knows the size only of what has been labelled
    height: PositiveInt | None


class _Category(Exported):
    id: int | str
    name: str
    supercategory: str | None = None


class _File(Exported):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def is_coco(document: Any) -> bool:
    return isinstance(document, dict) and document.keys() >= _File.model_fields.keys()


def _split_of(path: Path, root: Path) -> str:
    """CVAT names the file after it, and Roboflow the folder."""
    if path.stem.startswith("instances_"):
        return path.stem.removeprefix("instances_")
    return (
        path.stem if path.parent == root or path.parent.name == "annotations" else path.parent.name
    )


def _entries(file: _File, path: Path, split: str, photographs: Photographs) -> Iterator[Entry]:
    names = {category.id: class_name(category.name) for category in file.categories}
    drawn = defaultdict(list)
    for one in file.annotations:
        if one.category_id not in names:
            raise InputError(f"{path} uses the category {one.category_id}, but does not list it")
        drawn[one.image_id].append(regions.Region(names[one.category_id], one.pixels))
    if bare := [image.file_name for image in file.images if image.id not in drawn]:
        warn(f"left out {len(bare)} image(s) without labels in {path}, such as {bare[0]}")
    for number, image in enumerate(file.images):
        if image.id in drawn:
            if not (image.height and image.width):
                raise InputError(f"{path} gives no size for '{image.file_name}'")
            read = partial(regions.painted, drawn[image.id], (image.height, image.width), path)
            photograph = photographs.find(image.file_name, path, split)
            yield Entry(photograph, path / str(number), read, split)


def read_export(documents: dict[Path, Any], root: Path, photographs: Photographs) -> Export:
    files = {path: validated(document, _File, path) for path, document in documents.items()}
    outlined = {
        path: file
        for path, file in files.items()
        if any(one.segmentation for one in file.annotations)
    }
    if not outlined:
        raise InputError(f"{min(files)} has no outline or mask: boxes alone cannot teach ground")
    names, entries = [BACKGROUND], list[Entry]()
    for path, file in outlined.items():
        used = {one.category_id for one in file.annotations}
        headings = {category.supercategory for category in file.categories}  # Roboflow lists one
        kept = (one for one in file.categories if one.id in used or one.name not in headings)
        names += [class_name(category.name) for category in kept]
        entries += _entries(file, path, _split_of(path, root), photographs)
    return Export("COCO JSON", names, entries)
