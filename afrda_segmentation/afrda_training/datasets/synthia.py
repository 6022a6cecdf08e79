"""SYNTHIA-RAND-CITYSCAPES."""

from pathlib import Path

import cv2
import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images, opened_image
from afrda_training.datasets.cityscapes import CLASSES
from afrda_training.datasets.labelled import IGNORED, LabelledFrames, translated

FRAMES, LABELS = "RGB", "GT/LABELS"
NAMES_BY_ID = (
    *("void", "sky", "building", "road", "sidewalk", "fence", "vegetation", "pole", "car"),
    *("traffic_sign", "person", "bicycle", "motorcycle", "parking_slot", "road_work"),
    *("traffic_light", "terrain", "rider", "truck", "bus", "train", "wall", "lane_marking"),
)
CLASS_OF_ID = {
    label_id: CLASSES.names.index(name) if name in CLASSES.names else IGNORED
    for label_id, name in enumerate(NAMES_BY_ID)
}


def is_at(root: Path) -> bool:
    return (root / LABELS).is_dir()


def read_labels(path: Path) -> np.ndarray:
    """The class is the red of a 16-bit image, which Pillow would scale down to zero."""
    with opened_image(path):
        stored = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if stored is None or stored.ndim != 3 or stored.dtype != np.uint16:
        raise InputError(f"{path} is damaged, or is not the 16-bit colour image that SYNTHIA has")
    return translated(stored[..., 2], CLASS_OF_ID, path)


def open_split(root: Path, split: str) -> LabelledFrames:
    if split != "train":
        raise InputError(f"all of SYNTHIA is the split train, so it has no '{split}'")
    pairs = [(image, root / LABELS / image.name) for image in find_images(root / FRAMES)]
    return LabelledFrames(CLASSES, pairs, read_labels)
