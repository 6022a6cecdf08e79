"""Small datasets in each native layout: road on the left, and a person on the right."""

import cv2
import numpy as np
from PIL import Image
from scipy.io import savemat

from afrda_segmentation.images import write_image

SHAPE, NAMES = (96, 128), ("00001", "00002", "00003")


def frame(name):
    rng = np.random.default_rng(int(name))
    rgb = np.where(labels(0, 1)[..., None], (200, 40, 40), (90, 90, 90))
    return (rgb + cv2.resize(rng.uniform(-40, 40, (6, 8, 3)), SHAPE[::-1])).astype(np.uint8)


def labels(road, person, void=None):
    ids = np.full(SHAPE, road, np.uint16)
    ids[:, 80:] = person
    if void is not None:
        ids[:8] = void
    return ids


def _made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def cityscapes(root):
    for split in ("train", "val"):
        for name in NAMES:
            stem = f"ulm/ulm_0{name}_000019"
            write_image(root / f"leftImg8bit/{split}/{stem}_leftImg8bit.png", frame(name))
            ids = labels(7, 24, 1).astype(np.uint8)
            write_image(root / f"gtFine/{split}/{stem}_gtFine_labelIds.png", ids)


def gta(root):
    for name in NAMES:
        write_image(root / f"images/{name}.png", frame(name))
        ids = labels(7, 24, 34).astype(np.uint8)
        ids = ids.repeat(2, axis=0) if name == NAMES[0] else ids
        Image.fromarray(ids).convert("P").save(_made(root / f"labels/{name}.png"))


def synthia(root):
    for name in NAMES:
        write_image(root / f"RGB/00{name}.png", frame(name))
        planes = labels(3, 10, 0), labels(0, 700), labels(0, 0)  # class, instance, nothing
        write_image(root / f"GT/LABELS/00{name}.png", np.dstack(planes))


def pascal(root):
    for name in NAMES:
        write_image(root / f"JPEGImages/2008_0{name}.jpg", frame(name))
        savemat(_made(root / f"trainval/2008_0{name}.mat"), {"LabelMap": labels(324, 284, 431)})
    for split in ("train", "val"):
        listing = "".join(f"2008_0{name}\n" for name in NAMES)
        _made(root / f"ImageSets/Main/{split}.txt").write_text(listing)


def coco(root):
    stems = [f"COCO_train2014_0000000{name}" for name in NAMES]
    for name, stem in zip(NAMES, stems, strict=True):
        write_image(root / f"images/{stem}.jpg", frame(name))
        variables = {"S": labels(149, 1, 0).astype(np.uint8), "names": np.full(182, "name", object)}
        savemat(_made(root / f"annotations/{stem}.mat"), variables)
    for split in ("train", "test"):
        _made(root / f"imageLists/{split}.txt").write_text("\r\n".join(stems))
