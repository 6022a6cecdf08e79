"""labelme's own files: one JSON of shapes beside each photograph."""

import base64
import io
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydantic import Field, PositiveInt

from afrda_segmentation.errors import warn
from afrda_segmentation.images import opened_image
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

WITH_AREA = (None, "polygon", "rectangle", "oriented_rectangle", "circle", "mask")


class _Shape(Exported):
    label: str
    points: list[tuple[float, float]]
    shape_type: str | None = None
    mask: str | None = None

    def pixels(self, shape: regions.Shape) -> np.ndarray:
        if self.shape_type == "mask":
            (left, top), _ = self.points
            frame, name = Image.new("L", shape[::-1]), f"the mask of a '{self.label}'"
            with opened_image(io.BytesIO(base64.b64decode(self.mask or "")), name) as stored:
                frame.paste(stored.convert("L"), (int(left), int(top)))
            return np.asarray(frame) > 0
        outline: Any = self.points
        if self.shape_type == "rectangle" and len(outline) == 2:
            outline = regions.box(*outline[0], *outline[1])
        elif self.shape_type == "circle":
            centre, edge = (complex(*point) for point in self.points)
            outline = (centre + (edge - centre) * np.exp(2j * np.pi * np.arange(64) / 64)).view(
                float
            )
        return regions.polygons([outline], shape)


class _File(Exported):
    shapes: list[_Shape]
    image: str = Field(alias="imagePath")
    height: PositiveInt = Field(alias="imageHeight")
    width: PositiveInt = Field(alias="imageWidth")


def is_labelme(document: Any) -> bool:
    return isinstance(document, dict) and document.keys() >= {"shapes", "imagePath"}


def read_export(documents: dict[Path, Any], root: Path, photographs: Photographs) -> Export:
    names, entries = set[str](), []
    for path, document in documents.items():
        file = validated(document, _File, path)
        shapes = [shape for shape in file.shapes if shape.shape_type in WITH_AREA]
        if len(shapes) < len(file.shapes):
            warn(f"left out the points and lines in {path}, which have no area")
        if not shapes:
            warn(f"left out {path}, in which nothing is outlined")
            continue
        drawn = [regions.Region(class_name(shape.label), shape.pixels) for shape in shapes]
        names |= {region.name for region in drawn}
        read = partial(regions.painted, drawn, (file.height, file.width), path)
        split = "".join(path.parent.relative_to(root).parts[:1])
        entries.append(Entry(photographs.find(file.image, path), path, read, split))
    return Export("labelme's shapes", [BACKGROUND, *sorted(names)], entries)
