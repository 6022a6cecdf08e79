"""GTA V ('Playing for Data'), with all its archives unpacked into one folder."""

from pathlib import Path

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images
from afrda_training.datasets import cityscapes
from afrda_training.datasets.labelled import LabelledFrames


def is_at(root: Path) -> bool:
    return (root / "images").is_dir() and any(root.glob(f"labels/{'[0-9]' * 5}.png"))


def open_split(root: Path, split: str) -> LabelledFrames:
    if split != "train":
        raise InputError(f"all of GTA V is the split train, so it has no '{split}'")
    pairs = [(image, root / "labels" / image.name) for image in find_images(root / "images")]
    # A few dozen of its labels were drawn at another size than their frames.
    return LabelledFrames(cityscapes.CLASSES, pairs, cityscapes.read_labels, sizes_may_differ=True)
