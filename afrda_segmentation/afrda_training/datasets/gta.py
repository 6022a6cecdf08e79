"""GTA V ('Playing for Data'), with all its archives unpacked into one folder."""

from contextlib import suppress
from pathlib import Path

from afrda_segmentation import InputError
from afrda_segmentation.errors import warn
from afrda_segmentation.images import find_images
from afrda_training.datasets import cityscapes
from afrda_training.datasets.labelled import LabelledFrames, read_mask

BAD_FRAMES = ("15188.png", "17705.png")  # other users of the dataset report them as unreadable
ROAD, VEGETATION, LAST_ID = 7, 21, 34  # sky, people and vehicles follow the second
SAMPLED = 5


def is_at(root: Path) -> bool:
    """Anyone may name folders and number files as GTA V does, so the labels must show a street."""
    numbered = sorted(root.glob(f"labels/{'[0-9]' * 5}.png")) if (root / "images").is_dir() else []
    for path in numbered[:SAMPLED]:
        with suppress(InputError):
            ids = read_mask(path, colours=False)
            if (ids == ROAD).any() and VEGETATION <= ids.max() <= LAST_ID:
                return True
    return False


def open_split(root: Path, split: str) -> LabelledFrames:
    if split != "train":
        raise InputError(f"all of GTA V is the split train, so it has no '{split}'")
    images = find_images(root / "images")
    if bad := [image.name for image in images if image.name in BAD_FRAMES]:
        warn(f"left out {' and '.join(bad)} of GTA V, reported as bad in the download")
    pairs = [(image, root / "labels" / image.name) for image in images if image.name not in bad]
    # A few dozen of its labels were drawn at another size than their frames.
    return LabelledFrames(cityscapes.CLASSES, pairs, cityscapes.read_labels, sizes_may_differ=True)
