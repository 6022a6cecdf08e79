"""The Yamaha-CMU Off-Road dataset: a folder per frame."""

from functools import partial
from pathlib import Path

import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.images import write_image
from afrda_training.datasets.labelled import (
    IGNORED,
    ClassSet,
    LabelledFrames,
    labels_by_id,
    listed_names,
)

CLASSES = ClassSet.of(
    {
        "smooth_trail": (190, 184, 170),
        "grass": (150, 220, 70),
        "rough_trail": (170, 110, 50),
        "puddle": (40, 110, 240),
        "obstacle": (235, 50, 50),
        "low_vegetation": (20, 160, 130),
        "high_vegetation": (20, 80, 30),
        "sky": (150, 205, 255),
    },
    navigable=["smooth_trail", "grass", "rough_trail"],
)
CLASS_IDS = {name: index for index, name in enumerate(CLASSES.names)}
CLASS_OF_ID = {0: IGNORED} | {index + 1: index for index in CLASS_IDS.values()}
RENDERED_PERSON = 9
CLASS_OF_ID[RENDERED_PERSON] = CLASS_IDS["obstacle"]
IMAGE_FILE, LABEL_FILE = "rgb.jpg", "labels.png"


def is_at(root: Path) -> bool:
    return any(root.glob(f"*/*/{IMAGE_FILE}"))


def open_split(root: Path, split: str) -> LabelledFrames:
    """The frames named in ROOT/splits/SPLIT.txt, or else every frame folder in ROOT/SPLIT."""
    listing = root / "splits" / f"{split}.txt"
    if listing.is_file():
        folders = [root / "frames" / name for name in listed_names(listing)]
    elif (root / split).is_dir():
        folders = sorted(path for path in (root / split).glob("[!.]*") if path.is_dir())
    else:
        raise InputError(f"no split '{split}': neither {listing} nor {root / split} exists")
    pairs = [(folder / IMAGE_FILE, folder / LABEL_FILE) for folder in folders]
    return LabelledFrames(CLASSES, pairs, partial(labels_by_id, class_of_id=CLASS_OF_ID))


def write_frame(folder: Path, rgb: np.ndarray, labels: np.ndarray) -> None:
    write_image(folder / IMAGE_FILE, rgb)
    write_image(folder / LABEL_FILE, labels + np.uint8(1))  # IGNORED wraps round to 0
