"""What 'afrda render' writes, with its people told apart from other obstacles."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from afrda_training.datasets import ycor
from afrda_training.datasets.labelled import ClassSet, LabelledFrames, labels_by_id

CLASSES = ClassSet.named([*ycor.CLASSES.names, "person"], ycor.CLASSES.navigable)
CLASS_OF_ID = ycor.CLASS_OF_ID | {ycor.RENDERED_PERSON: CLASSES.names.index("person")}


def is_at(root: Path) -> bool:
    """Unless this format is named, the frames are read as YCOR's."""
    return False


def open_split(root: Path, split: str) -> LabelledFrames:
    read_labels = partial(labels_by_id, class_of_id=CLASS_OF_ID)
    return replace(ycor.open_split(root, split), classes=CLASSES, read_labels=read_labels)
