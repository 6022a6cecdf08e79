"""Frames with class labels, whatever layout they came in."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from PIL import ImageOps
from pydantic import Field, model_validator
from scipy.io import loadmat

from afrda_segmentation import InputError
from afrda_segmentation.images import opened_image, read_rgb
from afrda_segmentation.model_folder import SemanticClass
from afrda_segmentation.settings import Settings

IGNORED = 255
Colour = tuple[int, int, int]


def colour_of(name: str) -> Colour:
    """For a dataset without a palette: each name always gets the same colour."""
    red, green, blue, *_ = hashlib.sha256(name.encode()).digest()
    return red, green, blue


class ClassSet(Settings):
    classes: list[SemanticClass] = Field(min_length=2, max_length=IGNORED)
    navigable: list[str] = Field(min_length=1)

    @model_validator(mode="after")
    def _names_are_sound(self) -> Self:
        names = self.names
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"the classes {repeated} are listed twice")
        if unknown := sorted(set(self.navigable) - set(names)):
            raise ValueError(f"navigable names {unknown}, but the classes are {names}")
        if set(self.navigable) == set(names):
            raise ValueError("every class is navigable, so nothing would stop the robot")
        return self

    @classmethod
    def of(cls, colours: dict[str, Colour], navigable: list[str]) -> Self:
        classes = [SemanticClass(name=name, colour=colour) for name, colour in colours.items()]
        return cls(classes=classes, navigable=navigable)

    @classmethod
    def named(cls, names: Iterable[str], navigable: list[str]) -> Self:
        return cls.of({name: colour_of(name) for name in names}, navigable)

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.classes]

    @property
    def navigable_ids(self) -> list[int]:
        return [index for index, name in enumerate(self.names) if name in self.navigable]

    def blocking_id(self, name: str) -> int:
        blocking = [one for one in self.names if one not in self.navigable]
        if name not in blocking:
            raise InputError(f"'{name}' is not one of the classes that block: {blocking}")
        return self.names.index(name)


def read_mask(path: Path, colours: bool) -> np.ndarray:
    """RGB colours, or else the stored grey levels or palette indices."""
    with opened_image(path) as stored:
        upright = ImageOps.exif_transpose(stored)
        pixels = np.asarray(upright.convert("RGB") if colours else upright)
    if not colours and (pixels.ndim != 2 or pixels.dtype.kind not in "bui"):
        raise InputError(f"{path} must be a palette or grey image, but its mode is {upright.mode}")
    return pixels


def listed_names(listing: Path) -> list[str]:
    if not listing.is_file():
        raise InputError(f"no split '{listing.stem}': {listing} does not exist")
    try:
        lines = listing.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"{listing} is not UTF-8: save it as that ({error})") from error
    return [line.strip() for line in lines if line.strip()]


def read_matlab(path: Path, *variables: str) -> list[np.ndarray]:
    try:
        stored = loadmat(path, variable_names=variables)
        return [stored[name] for name in variables]
    except Exception as error:  # SciPy raises many kinds for a damaged file
        raise InputError(f"{path} is damaged or lacks {' or '.join(variables)}: {error}") from error


def labels_by_id(path: Path, class_of_id: dict[int, int]) -> np.ndarray:
    return translated(read_mask(path, colours=False), class_of_id, path)


def translated(stored: np.ndarray, class_of_id: dict[int, int], path: Path) -> np.ndarray:
    table = np.array(
        [class_of_id.get(value, -1) for value in range(max(class_of_id) + 2)], np.int16
    )
    labels = table.take(stored, mode="clip")
    if labels.min() < 0:
        raise InputError(f"{path} has the value {int(stored[labels < 0][0])}, which is no class's")
    return labels.astype(np.uint8)


def labels_by_colour(path: Path, class_of_colour: dict[Colour, int]) -> np.ndarray:
    colours, digits = read_mask(path, colours=True), np.array([1 << 16, 1 << 8, 1], np.int32)
    known, classes = np.array(sorted((digits @ key, to) for key, to in class_of_colour.items())).T
    codes = colours @ digits
    places = np.searchsorted(known, codes).clip(max=len(known) - 1)
    if len(unknown := colours[known[places] != codes]):
        raise InputError(f"{path} has the colour {tuple(unknown[0].tolist())}, which is no class's")
    return classes.astype(np.uint8)[places]


def label_counts(labels: np.ndarray) -> np.ndarray:
    """Pixels of each label but IGNORED."""
    return cv2.calcHist([labels], [0], None, [IGNORED], [0, IGNORED]).ravel()


@dataclass(frozen=True)
class LabelledFrames:
    """Making one opens no image, so that a dataset can also serve as an unlabelled target."""

    classes: ClassSet
    pairs: list[tuple[Path, Path]]  # image, mask
    read_labels: Callable[[Path], np.ndarray]
    sizes_may_differ: bool = False
    # What a user's own labels must cover, unless they are partial:
    shows_both_sides: bool = False  # some ground and something that blocks, in these frames
    every_mask: Sequence[Path] = ()  # each class that blocks, in the masks of all splits

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """An RGB frame and its class indices, IGNORED where unlabelled."""
        image, mask = self.pairs[index]
        for path in (image, mask):
            if not (path.is_file() or path.parent.is_file()):  # one file can hold many masks
                raise InputError(f"{path} is part of a labelled frame, but does not exist")
        rgb, labels = read_rgb(image), self.read_labels(mask)
        if self.sizes_may_differ:
            labels = cv2.resize(labels, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        if labels.shape != rgb.shape[:2]:
            sizes = ["{1}×{0}".format(*pixels.shape) for pixels in (labels, rgb)]
            raise InputError(f"{mask} is {sizes[0]}, but {image}, upright, is {sizes[1]}")
        return rgb, labels
