"""Reading the folder that --photos names."""

from pathlib import Path

import cv2
import numpy as np
from PIL import ImageOps

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images, opened_image, read_rgb
from afrda_simulation.scenery.photos import SIDE, Photos

TEXTURES, CUTOUTS = ("ground", "bark", "rock"), ("people", "animals")
MAX_PHOTOS = 500
LEAST_SIDE = 8  # pixels


def find_photos(folder: Path) -> dict[str, list[Path]]:
    """By subfolder."""
    if not folder.is_dir():
        raise InputError(f"--photos: {folder} is not a folder")
    found: dict[str, list[Path]] = {name: [] for name in (*TEXTURES, *CUTOUTS)}
    wanted, files = ", ".join(f"{name}/" for name in found), find_images(folder)
    if not 0 < len(files) <= MAX_PHOTOS:
        raise InputError(f"{folder} has {len(files)} images. Put 1 to {MAX_PHOTOS} in {wanted}")
    for path in files:
        subfolder = path.relative_to(folder).parts[0].lower()
        if subfolder not in found:
            raise InputError(f"{path} is in none of {wanted}")
        found[subfolder].append(path)
    return found


def read_photos(folder: Path) -> Photos:
    return Photos(
        **{
            name: [
                _shrunk(_cutout(path) if name in CUTOUTS else read_rgb(path), path)
                for path in paths
            ]
            for name, paths in find_photos(folder).items()
        }
    )


def _cutout(path: Path) -> np.ndarray:
    with opened_image(path) as stored:
        rgba = np.array(ImageOps.exif_transpose(stored).convert("RGBA"))
    opaque = rgba[..., 3] > 127
    if opaque.all() or not opaque.any():
        raise InputError(f"{path} is no cut-out: it needs a figure on a transparent background")
    left, top, width, height = cv2.boundingRect(opaque.view(np.uint8))
    return rgba[top : top + height, left : left + width]


def _shrunk(image: np.ndarray, path: Path) -> np.ndarray:
    side = min(image.shape[:2])
    if side < LEAST_SIDE:
        raise InputError(f"what {path} shows is under {LEAST_SIDE} pixels across")
    scale = min(SIDE / side, 1)
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
