"""PASCAL Context: VOC 2010, with the annotations' trainval/ unpacked into it."""

from pathlib import Path

import numpy as np

from afrda_training.datasets.labelled import (
    ClassSet,
    LabelledFrames,
    listed_names,
    read_matlab,
    translated,
)

LABELS = "trainval"
FREQUENT = """
    aeroplane:2 bag:9 bed:18 bedclothes:19 bench:22 bicycle:23 bird:25 boat:31 book:33 bottle:34
    building:44 bus:45 cabinet:46 car:59 cat:65 ceiling:68 chair:72 cloth:80 computer:85 cow:98
    cup:104 curtain:105 dog:113 door:115 fence:144 floor:158 flower:159 food:162 grass:187
    ground:189 horse:207 keyboard:220 light:232 motorbike:258 mountain:259 mouse:260 person:284
    plate:295 platform:296 pottedplant:308 road:324 rock:326 sheep:347 shelves:349 sidewalk:354
    sign:355 sky:360 snow:366 sofa:368 table:397 track:415 train:416 tree:420 truck:424
    tvmonitor:427 wall:440 water:445 window:454 wood:458
"""
IDS = {name: int(number) for name, number in (entry.split(":") for entry in FREQUENT.split())}
CLASSES = ClassSet.named(["background", *IDS], ["floor", "grass", "ground", "road", "sidewalk"])
# The other 400 of its 459 categories are the background.
CLASS_OF_ID = dict.fromkeys(range(460), 0) | {one: at for at, one in enumerate(IDS.values(), 1)}


def is_at(root: Path) -> bool:
    return (root / "JPEGImages").is_dir() and (root / LABELS).is_dir()


def read_labels(path: Path) -> np.ndarray:
    return translated(read_matlab(path, "LabelMap")[0], CLASS_OF_ID, path)


def open_split(root: Path, split: str) -> LabelledFrames:
    names = listed_names(root / "ImageSets" / "Main" / f"{split}.txt")
    pairs = [(root / "JPEGImages" / f"{name}.jpg", root / LABELS / f"{name}.mat") for name in names]
    return LabelledFrames(CLASSES, pairs, read_labels)
