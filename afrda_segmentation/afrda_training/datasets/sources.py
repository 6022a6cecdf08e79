"""Opening labelled data in any of the known layouts."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self, cast

import cv2
import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.console import progress
from afrda_training.datasets import (
    cityscapes,
    coco,
    exports,
    gta,
    masks,
    pascal,
    rellis,
    rendered,
    rugd,
    synthia,
    ycor,
)
from afrda_training.datasets.coverage import require_coverage
from afrda_training.datasets.labelled import IGNORED, LabelledFrames, label_counts
from afrda_training.recipe import DatasetFormat, Source
from afrda_training.taxonomy import Taxonomy

READERS = {
    "masks": masks,
    "rugd": rugd,
    "rellis": rellis,
    "cityscapes": cityscapes,
    "gta": gta,
    "synthia": synthia,
    "pascal": pascal,
    "coco": coco,
    "ycor": ycor,
    "rendered": rendered,
    "export": exports,
}


def format_of(root: Path) -> DatasetFormat:
    if not root.is_dir():
        raise InputError(f"{root}: no such folder")
    for name, reader in READERS.items():
        if reader.is_at(root):
            if reader not in (masks, exports):  # these name their own classes
                print(f"Reading {root} in the {name} format.", file=sys.stderr)
            return cast(DatasetFormat, name)
    raise InputError(
        f"{root} is no known dataset. It should hold {rugd.FRAMES}/ (RUGD), "
        f"*/{rellis.LABELS}/ (RELLIS-3D), SPLIT/*/{ycor.IMAGE_FILE} (YCOR), "
        f"images/, masks/ and {masks.CLASS_FILE} (your own), "
        "or masks or COCO JSON as Roboflow, CVAT, Label Studio or labelme export them. "
        "docs/datasets.md has these layouts, and those of the papers' datasets."
    )


def listed_frames(source: Source, root: Path) -> LabelledFrames:
    """Without a look at what the labels cover."""
    reader = READERS[format_of(root) if source.format == "auto" else source.format]
    frames: LabelledFrames = reader.open_split(root, source.split)
    if not len(frames):
        raise InputError(f"split '{source.split}' of {root} has no frames")
    return frames


def open_source(source: Source, data_root: Path = Path()) -> LabelledFrames:
    root = data_root / source.root.expanduser()
    frames = listed_frames(source, root)
    if not (source.classes or source.unlabelled or source.taught):  # these speak of partial labels
        require_coverage(frames, root)
    return frames


def translated_frames(frames: LabelledFrames, source: Source, taxonomy: Taxonomy) -> LabelledFrames:
    read = partial(_translated, frames.read_labels, taxonomy.translation(frames.classes, source))
    return replace(frames, classes=taxonomy.classes, read_labels=read)


def _translated(read: Callable[[Path], np.ndarray], table: np.ndarray, path: Path) -> np.ndarray:
    return cv2.LUT(read(path), table)


@dataclass(frozen=True)
class CheckedSource:
    frames: LabelledFrames
    weight: float
    label_shares: np.ndarray  # frames × labels, without IGNORED

    @classmethod
    def of(cls, frames: LabelledFrames, weight: float) -> Self:
        """Reads every frame, so that a bad one is named now and not hours into training."""
        shares = np.empty((len(frames), IGNORED), np.float32)
        for index in progress(range(len(frames)), "Checking"):
            labels = frames[index][1]
            shares[index] = label_counts(labels) / labels.size
        if not shares.any():
            raise InputError(f"no pixel is labelled in {frames.pairs[0][1]} or the masks beside it")
        return cls(frames, weight, shares)
