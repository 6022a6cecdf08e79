"""RELLIS-3D's camera frames and id labels."""

from functools import partial
from pathlib import Path

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images
from afrda_training.datasets import rugd
from afrda_training.datasets.labelled import IGNORED, ClassSet, LabelledFrames, labels_by_id

FRAMES, LABELS = "pylon_camera_node", "pylon_camera_node_label_id"
# Ids up to 24 are RUGD's, which this dataset extends.
SHARED_IDS = (1, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 17, 18, 19, 23)
SHARED = [rugd.CLASSES.classes[stored - 1] for stored in SHARED_IDS]
OWN = {
    27: ("barrier", (41, 121, 255)),
    31: ("puddle", (134, 255, 239)),
    33: ("mud", (99, 66, 34)),
    34: ("rubble", (110, 22, 138)),
}
CLASSES = ClassSet.of(
    {entry.name: entry.colour for entry in SHARED} | dict(OWN.values()),
    navigable=["dirt", "grass", "asphalt", "concrete"],
)
CLASS_OF_ID = {stored: index for index, stored in enumerate((*SHARED_IDS, *OWN))}
CLASS_OF_ID |= dict.fromkeys((0, 29, 30, 32), IGNORED)  # void, and strays outside the ontology


def _label_folders(root: Path) -> list[Path]:
    return sorted([*root.glob(LABELS), *root.glob(f"*/{LABELS}")])


def is_at(root: Path) -> bool:
    return bool(_label_folders(root))


def open_split(root: Path, split: str) -> LabelledFrames:
    """The frames of ROOT/SPLIT.lst. Without the split files, every labelled frame trains."""
    listing = root / f"{split}.lst"
    if listing.is_file():
        words = listing.read_text(encoding="utf-8-sig", errors="replace").split()
        masks = [root / word for word in words if LABELS in word]
    elif split == "train":
        masks = [mask for folder in _label_folders(root) for mask in find_images(folder)]
    else:
        raise InputError(f"no split '{split}': {listing} does not exist")
    pairs = [(mask.parents[1] / FRAMES / f"{mask.stem}.jpg", mask) for mask in masks]
    return LabelledFrames(CLASSES, pairs, partial(labels_by_id, class_of_id=CLASS_OF_ID))
