"""From outlines to a dataset of partial labels, with cut-outs to paste and previews to look at."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from afrda_segmentation.images import write_image
from afrda_training.datasets import masks
from afrda_training.datasets.labelled import IGNORED, ClassSet

SMALLEST_CUTOUT = 400  # pixels


class Outline(NamedTuple):
    name: str
    mask: np.ndarray
    is_thing: bool  # it had a box, and so has a shape of its own


def labels_of(outlines: Sequence[Outline], classes: ClassSet, shape: tuple[int, ...]) -> np.ndarray:
    """Where outlines overlap, what blocks wins over ground, and the smaller over the larger."""
    labels = np.full(shape[:2], IGNORED, np.uint8)
    for one in sorted(
        outlines, key=lambda one: (one.name not in classes.navigable, -one.mask.sum())
    ):
        labels[one.mask] = classes.names.index(one.name)
    return labels


def write_classes(folder: Path, classes: ClassSet) -> None:
    described = masks.ClassFile(**dict(classes), masks="indices")
    (folder / masks.CLASS_FILE).write_text(described.to_yaml(), encoding="utf-8")


def write_photograph(
    folder: Path, name: str, rgb: np.ndarray, outlines: Sequence[Outline], classes: ClassSet
) -> None:
    labels = labels_of(outlines, classes, rgb.shape)
    write_image(folder / "images" / f"{name}.jpg", rgb)
    write_image(folder / "masks" / f"{name}.png", labels)
    if outlines:
        colours = np.array([entry.colour for entry in classes.classes], np.uint8)
        tinted = cv2.addWeighted(rgb, 0.45, colours.take(labels, axis=0, mode="clip"), 0.55, 0)
        preview = np.where((labels != IGNORED)[..., None], tinted, rgb)
        write_image(folder / "previews" / f"{name}.jpg", preview)
    for index, one in enumerate(outlines):
        if one.is_thing and one.name not in classes.navigable and one.mask.sum() >= SMALLEST_CUTOUT:
            path = folder / "cutouts" / f"{one.name}_{name.replace('/', '_')}_{index}.png"
            path.parent.mkdir(exist_ok=True)
            cutout = Image.fromarray(np.dstack([rgb, one.mask * np.uint8(255)]))
            cutout.crop(cutout.getbbox()).save(path)
