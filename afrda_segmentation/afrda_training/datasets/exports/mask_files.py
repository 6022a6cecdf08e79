"""Exports with one mask for each photograph: Roboflow's, and CVAT's and labelme's."""

import csv
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images, opened_image
from afrda_segmentation.settings import read_settings
from afrda_training.datasets import masks
from afrda_training.datasets.exports.export import VOID, Entry, Export, Ids, class_name
from afrda_training.datasets.labelled import (
    IGNORED,
    Colour,
    labels_by_colour,
    labels_by_id,
    listed_names,
)

ROBOFLOW_CLASSES, ROBOFLOW_MASK = "_classes.csv", "_mask.png"
LABELME_CLASSES = "label_names.txt"
VOC_MASKS = ("SegmentationClassPNG", "SegmentationClass")  # an older labelme has arrays in the last
VOC_VOID = (224, 224, 192)


def _numbered(names: Iterable[str]) -> dict[int, str]:
    return dict(enumerate(map(class_name, names)))


def _by_id(path: Path, names: dict[int, str], ids: Ids) -> np.ndarray:
    return labels_by_id(path, {IGNORED: IGNORED} | {one: ids[name] for one, name in names.items()})


def _by_id_or_colour(
    path: Path, names: dict[int, str], colours: dict[Colour, str], ids: Ids
) -> np.ndarray:
    with opened_image(path) as stored:
        in_colour = stored.mode in ("RGB", "RGBA", "P")
    if not (colours and in_colour) and names:
        return _by_id(path, names, ids)
    known = {VOC_VOID: VOID} | colours
    return labels_by_colour(path, {colour: ids[name] for colour, name in known.items()})


def _roboflow_classes(listing: Path) -> dict[int, str]:
    try:
        _, *rows = csv.reader(listed_names(listing), skipinitialspace=True)
        return {int(value): class_name(name) for value, name in rows}
    except ValueError as error:
        raise InputError(f"{listing} needs a heading, then lines such as '1, trail'") from error


def read_roboflow(listings: list[Path]) -> Export:
    names, entries = list[str](), []
    for listing in listings:
        classes = _roboflow_classes(listing)
        names += classes.values()
        for image in find_images(listing.parent):
            if not image.name.endswith(ROBOFLOW_MASK):
                mask = image.with_name(image.stem + ROBOFLOW_MASK)
                entries.append(
                    Entry(image, mask, partial(_by_id, mask, classes), image.parent.name)
                )
    return Export("Roboflow's masks", names, entries)


def read_labelme_folders(listings: list[Path]) -> Export:
    """Each photograph has a folder, and a numbering of its own."""
    names, entries = list[str](), []
    for listing in listings:
        classes, mask = _numbered(listed_names(listing)), listing.with_name("label.png")
        names += classes.values()
        entries.append(Entry(listing.with_name("img.png"), mask, partial(_by_id, mask, classes)))
    return Export("labelme's masks", names, entries)


def _labelmap(listing: Path) -> dict[Colour, str]:
    colours: dict[Colour, str] = {}
    for line in (line for line in listed_names(listing) if not line.startswith("#")):
        try:
            name, colour, _parts, _actions = line.rsplit(":", 3)
            red, green, blue = map(int, colour.split(","))
        except ValueError as error:
            raise InputError(f"'{line}' in {listing} is not like 'trail:200,200,0::'") from error
        if colours.setdefault((red, green, blue), class_name(name)) != class_name(name):
            raise InputError(f"the colour {colour} has two meanings in {listing}")
    return colours


def _voc_classes(root: Path) -> tuple[dict[int, str], dict[Colour, str]]:
    if (listing := root / "labelmap.txt").is_file():
        colours = _labelmap(listing)
        return _numbered(colours.values()), colours
    if (listing := root / "class_names.txt").is_file():
        return _numbered(name for name in listed_names(listing) if name != VOID), {}
    if not (root / masks.CLASS_FILE).is_file():
        raise InputError(
            f"{root} has VOC's layout, but does not name its classes in labelmap.txt, "
            f"class_names.txt or {masks.CLASS_FILE}"
        )
    described = read_settings(root / masks.CLASS_FILE, masks.ClassFile)
    if described.masks == "indices":
        return _numbered(described.names), {}
    colours = {entry.colour: class_name(entry.name) for entry in described.classes}
    return {}, colours | ({described.ignored_colour: VOID} if described.ignored_colour else {})


def read_voc(root: Path, folder: Path) -> Export:
    names, colours = _voc_classes(root)
    images = masks.by_name(root / "images") | masks.by_name(root / "JPEGImages")
    splits: dict[str, list[str]] = {}
    for listing in sorted(root.glob("ImageSets/Segmentation/[!.]*.txt")):
        for name in listed_names(listing):
            splits.setdefault(name.strip('"'), []).append(listing.stem)
    entries = []
    for name, mask in masks.by_name(folder).items():
        if name not in images:
            raise InputError(
                f"{mask} has no photograph in {root / 'JPEGImages'}. "
                "Export with the images, or copy them in."
            )
        read = partial(_by_id_or_colour, mask, names, colours)
        entries += [Entry(images[name], mask, read, split) for split in splits.get(name, [""])]
    return Export("masks in VOC's layout", [*(names or colours).values()], entries)
