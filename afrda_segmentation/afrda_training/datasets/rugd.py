"""RUGD, as its two archives unpack into one folder."""

from functools import partial
from pathlib import Path

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images
from afrda_training.datasets.labelled import IGNORED, ClassSet, LabelledFrames, labels_by_colour

FRAMES, ANNOTATIONS = "RUGD_frames-with-annotations", "RUGD_annotations"
CLASSES = ClassSet.of(
    {
        "dirt": (108, 64, 20),
        "sand": (255, 229, 204),
        "grass": (0, 102, 0),
        "tree": (0, 255, 0),
        "pole": (0, 153, 153),
        "water": (0, 128, 255),
        "sky": (0, 0, 255),
        "vehicle": (255, 255, 0),
        "object": (255, 0, 127),
        "asphalt": (64, 64, 64),
        "gravel": (255, 128, 0),
        "building": (255, 0, 0),
        "mulch": (153, 76, 0),
        "rockbed": (102, 102, 0),
        "log": (102, 0, 0),
        "bicycle": (0, 255, 128),
        "person": (204, 153, 255),
        "fence": (102, 0, 204),
        "bush": (255, 153, 204),
        "sign": (0, 102, 102),
        "rock": (153, 204, 255),
        "bridge": (102, 255, 255),
        "concrete": (101, 101, 11),
        "picnic_table": (114, 85, 47),
    },
    navigable=["dirt", "sand", "grass", "asphalt", "gravel", "mulch", "bridge", "concrete"],
)
CLASS_OF_COLOUR = {(0, 0, 0): IGNORED} | {
    entry.colour: index for index, entry in enumerate(CLASSES.classes)
}
HELD_OUT = {"park-8": "val", "trail-5": "val"} | dict.fromkeys(
    ("creek", "park-1", "trail-7", "trail-13"), "test"
)


def is_at(root: Path) -> bool:
    return (root / FRAMES).is_dir()


def open_split(root: Path, split: str) -> LabelledFrames:
    if split not in ("train", "val", "test"):
        raise InputError(f"RUGD has the splits train, val and test, not '{split}'")
    pairs = [
        (image, root / ANNOTATIONS / image.relative_to(root / FRAMES))
        for image in find_images(root / FRAMES)
        if HELD_OUT.get(image.parent.name, "train") == split
    ]
    return LabelledFrames(
        CLASSES, pairs, partial(labels_by_colour, class_of_colour=CLASS_OF_COLOUR)
    )
