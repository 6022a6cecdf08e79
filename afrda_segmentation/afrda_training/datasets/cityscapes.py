"""Cityscapes' fine annotations, and its classes, which GTA V and SYNTHIA share."""

from functools import partial
from pathlib import Path

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images
from afrda_training.datasets.labelled import IGNORED, ClassSet, LabelledFrames, labels_by_id

FRAMES, ANNOTATIONS = "leftImg8bit", "gtFine"
LABEL_ID_AND_COLOUR = {
    "road": (7, (128, 64, 128)),
    "sidewalk": (8, (244, 35, 232)),
    "building": (11, (70, 70, 70)),
    "wall": (12, (102, 102, 156)),
    "fence": (13, (190, 153, 153)),
    "pole": (17, (153, 153, 153)),
    "traffic_light": (19, (250, 170, 30)),
    "traffic_sign": (20, (220, 220, 0)),
    "vegetation": (21, (107, 142, 35)),
    "terrain": (22, (152, 251, 152)),
    "sky": (23, (70, 130, 180)),
    "person": (24, (220, 20, 60)),
    "rider": (25, (255, 0, 0)),
    "car": (26, (0, 0, 142)),
    "truck": (27, (0, 0, 70)),
    "bus": (28, (0, 60, 100)),
    "train": (31, (0, 80, 100)),
    "motorcycle": (32, (0, 0, 230)),
    "bicycle": (33, (119, 11, 32)),
}
CLASSES = ClassSet.of(
    {name: colour for name, (_, colour) in LABEL_ID_AND_COLOUR.items()},
    navigable=["road", "sidewalk", "terrain"],
)
CLASS_OF_ID = dict.fromkeys(range(35), IGNORED) | {
    label_id: index for index, (label_id, _) in enumerate(LABEL_ID_AND_COLOUR.values())
}
read_labels = partial(labels_by_id, class_of_id=CLASS_OF_ID)


def is_at(root: Path) -> bool:
    return (root / FRAMES).is_dir()


def open_split(root: Path, split: str) -> LabelledFrames:
    if not (root / FRAMES / split).is_dir():
        raise InputError(f"no split '{split}': {root / FRAMES / split} does not exist")
    pairs = []
    for image in find_images(root / FRAMES / split):
        name = image.name.replace(FRAMES, f"{ANNOTATIONS}_labelIds")
        pairs.append((image, root / ANNOTATIONS / split / image.parent.name / name))
    return LabelledFrames(CLASSES, pairs, read_labels)
