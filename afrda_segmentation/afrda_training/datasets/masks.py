"""A user's own frames: images/, masks/ and classes.yaml."""

import itertools
import unicodedata
from functools import partial
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images
from afrda_segmentation.model_folder import Byte
from afrda_segmentation.settings import read_settings
from afrda_training.datasets.labelled import (
    IGNORED,
    ClassSet,
    LabelledFrames,
    labels_by_colour,
    labels_by_id,
)

CLASS_FILE = "classes.yaml"
PREVIEWS = "previews"  # which 'afrda label' draws. Its labels are partial.


class ClassFile(ClassSet):
    format_version: Literal[1] = 1
    masks: Literal["indices", "colours"]
    ignored_colour: tuple[Byte, Byte, Byte] | None = None
    partial: bool = Field(default=False, exclude=True)

    @model_validator(mode="after")
    def _colours_tell_classes_apart(self) -> Self:
        colours = [self.ignored_colour, *(entry.colour for entry in self.classes)]
        repeated = [colour for colour in colours if colours.count(colour) > 1]
        if self.masks == "colours" and repeated:
            raise ValueError(f"the colour {repeated[0]} has two meanings")
        return self


def _mask_folders(root: Path) -> list[Path]:
    return [folder for folder in (root / "masks", *root.glob("*/masks")) if folder.is_dir()]


def is_at(root: Path) -> bool:
    has_images = (root / "images").is_dir() or any(root.glob("*/images"))
    return (root / CLASS_FILE).is_file() and has_images and bool(_mask_folders(root))


def by_name(folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in find_images(folder):
        # macOS and Linux spell an accent with different code points.
        name = unicodedata.normalize("NFC", str(path.relative_to(folder).with_suffix("")))
        if found.setdefault(name, path) != path:
            raise InputError(f"{found[name]} and {path} have one name: keep one of them")
    return found


def open_split(root: Path, split: str) -> LabelledFrames:
    """ROOT/SPLIT/images. A dataset without splits, ROOT/images, is both train and val."""
    described = read_settings(root / CLASS_FILE, ClassFile)
    folder = root / split if (root / split).is_dir() else root
    if not (folder / "images").is_dir() or (folder == root and split not in ("train", "val")):
        raise InputError(f"no split '{split}': {root / split / 'images'} does not exist")
    images, masks = by_name(folder / "images"), by_name(folder / "masks")
    if unmasked := [path for name, path in images.items() if name not in masks]:
        raise InputError(f"{unmasked[0]} has no mask of the same name in {folder / 'masks'}")
    classes = ClassSet(classes=described.classes, navigable=described.navigable)
    pairs = [(image, masks[name]) for name, image in images.items()]
    if described.masks == "indices":
        ids = {index: index for index in (*range(len(classes.classes)), IGNORED)}
        read = partial(labels_by_id, class_of_id=ids)
    else:
        colours = {entry.colour: index for index, entry in enumerate(classes.classes)}
        if described.ignored_colour:
            colours[described.ignored_colour] = IGNORED
        read = partial(labels_by_colour, class_of_colour=colours)
    if described.partial or (folder / PREVIEWS).is_dir():
        return LabelledFrames(classes, pairs, read)
    others = [find_images(one) for one in _mask_folders(root) if one.parent != folder]
    every_mask = [*(mask for _, mask in pairs), *itertools.chain(*others)]
    return LabelledFrames(classes, pairs, read, shows_both_sides=True, every_mask=every_mask)
