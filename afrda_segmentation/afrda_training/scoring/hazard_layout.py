"""Frames in which only ground and hazards are labelled: images/ and labels/, with fixed ids."""

from functools import partial
from pathlib import Path

from afrda_segmentation import InputError
from afrda_training.datasets.labelled import IGNORED, ClassSet, LabelledFrames, labels_by_id
from afrda_training.datasets.masks import by_name

NAMES = ["ground", "person", "animal", "object", "open_water", "puddle", "rock_or_log"]
CLASSES = ClassSet.named(NAMES, navigable=["ground"])
CLASS_OF_ID = {0: IGNORED} | {index + 1: index for index in range(len(NAMES))}
IMAGES, LABELS = "images", "labels"
MEANING = ", ".join(f"{number} {name}" for number, name in enumerate(["not scored", *NAMES]))


def is_at(root: Path) -> bool:
    return (root / IMAGES).is_dir() and (root / LABELS).is_dir()


def open_frames(root: Path) -> LabelledFrames:
    """Many datasets have these two folders and other ids, so any sign of one is refused."""
    images, labels = by_name(root / IMAGES), by_name(root / LABELS)
    faults = [
        *(f"{path.name} lists classes of its own" for path in root.glob("classes.*")),
        *(f"{path} has no labels" for name, path in images.items() if name not in labels),
        *(f"{path} has no image" for name, path in labels.items() if name not in images),
        *([] if images else [f"{IMAGES}/ holds no image"]),
    ]
    if faults:
        raise InputError(
            f"{root} has {IMAGES}/ and {LABELS}/, but is not in the hazards layout: {faults[0]}. "
            "See docs/evaluating.md."
        )
    pairs = [(image, labels[name]) for name, image in images.items()]
    return LabelledFrames(CLASSES, pairs, partial(labels_by_id, class_of_id=CLASS_OF_ID))
