"""Image files and resizing."""

import os
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from afrda_segmentation.errors import InputError

IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
MAX_IMAGE_BYTES = 500_000_000


def find_files(folder: Path) -> list[Path]:
    """Searches subfolders, linked or not, and leaves out hidden ones and macOS's '._' twins."""
    found, entered = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.is_file())


def find_images(folder: Path) -> list[Path]:
    return [path for path in find_files(folder) if path.suffix.lower() in IMAGE_SUFFIXES]


def decode_rgb(encoded: np.ndarray, name: str) -> np.ndarray:
    """Decode to upright 8-bit RGB, whatever the file's depth, channels and EXIF rotation."""
    bgr = None
    with suppress(cv2.error):  # some damage raises, and the rest gives None
        bgr = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    if bgr is None:
        raise InputError(f"{name} is damaged or is not an image")
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)


def read_rgb(path: Path) -> np.ndarray:
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise InputError(f"{path} is over the {MAX_IMAGE_BYTES:,}-byte limit for images")
    return decode_rgb(np.fromfile(path, np.uint8), str(path))


def write_image(path: Path, image: np.ndarray) -> None:
    """Write a grey or RGB image in the format of the path's suffix."""
    pixels = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.ndim == 3 else image
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, pixels)[1].tobytes())


def half_turned(image: np.ndarray, turn: bool = True) -> np.ndarray:
    """Between an upright picture and that of a camera that hangs upside down."""
    return cv2.rotate(image, cv2.ROTATE_180) if turn else image


def resizing_steps(size: tuple[int, int], wanted: tuple[int, int]) -> list[tuple[int, int]]:
    """Halve large frames first, since bilinear sampling alone would skip thin trunks."""
    steps = []
    while size[0] >= 2 * wanted[0] and size[1] >= 2 * wanted[1]:
        steps.append(size := (size[0] // 2, size[1] // 2))
    return [*steps, wanted]


def resize_for_network(rgb: np.ndarray, width: int, height: int) -> np.ndarray:
    for size in resizing_steps((rgb.shape[1], rgb.shape[0]), (width, height)):
        rgb = cv2.resize(rgb, size)
    return rgb
