"""Image files and resizing."""

import io
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import pillow_heif
import simplejpeg
from PIL import Image, ImageOps, UnidentifiedImageError

from afrda_segmentation.errors import InputError, warn
from afrda_segmentation.files import replacing

IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".tif", ".tiff", ".webp"}
IMAGE_SUFFIXES |= {".ppm", ".pgm", ".heic", ".heif", ".hif", ".avif"}
MAX_IMAGE_BYTES, MAX_PIXELS = 500_000_000, 100_000_000
UNKNOWN_TO_OPENCV = ("HEIF", "AVIF")
JPEGS = ("JPEG", "MPO")  # as Pillow names them
DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, cv2.error)
_warn_once = cache(warn)

pillow_heif.register_heif_opener(thumbnails=False)
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_PIXELS decides


def _warn_of_unlisted(error: OSError) -> None:
    if isinstance(error, PermissionError):
        _warn_once(f"left out {error.filename}, which may not be read")


def find_files(folder: Path) -> list[Path]:
    """Searches subfolders, linked or not, and leaves out hidden ones and macOS's '._' twins."""
    found, entered = [], set()
    for parent, folders, names in os.walk(folder, onerror=_warn_of_unlisted, followlinks=True):
        if (real := os.path.realpath(parent)) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    files = sorted(path for path in found if path.is_file())
    if lost := [path for path in {*found} - {*files} if path.is_symlink()]:
        _warn_once(f"left out {len(lost)} link(s) to no file, such as {min(lost)}")
    return files


def find_images(folder: Path) -> list[Path]:
    return [path for path in find_files(folder) if path.suffix.lower() in IMAGE_SUFFIXES]


def require_within_limit(width: int, height: int, name: object) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{name} is {width}×{height}, over the {MAX_PIXELS:,}-pixel limit")


@contextmanager
def opened_image(source: Path | BinaryIO, name: object = None) -> Iterator[Image.Image]:
    """Its size is checked from its header. Damage that decoding finds inside is named too."""
    name = name or source
    try:
        with Image.open(source) as stored:
            require_within_limit(*stored.size, name)
            yield stored
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(f"{name} is over the {MAX_PIXELS:,}-pixel limit") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is damaged or is not an image") from error
    except DAMAGE as error:
        raise InputError(f"{name} is damaged or is not an image: {str(error).strip()}") from error


def _check_jpeg(encoded: np.ndarray, name: str) -> None:
    """libjpeg fills in what is lost, and only complains. OpenCV and Pillow do not pass that on."""
    try:
        simplejpeg.decode_jpeg(encoded, "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as complaint:
        if "extraneous bytes" in str(complaint):  # webcams pad sound frames so
            _warn_once(f"{name} may be damaged: it has extraneous bytes")
        elif "Corrupt" in str(complaint) or "Premature" in str(complaint):
            raise


def decode_rgb(encoded: np.ndarray, name: str) -> np.ndarray:
    """Decode to upright 8-bit RGB, whatever the file's depth, channels and EXIF rotation."""
    with opened_image(io.BytesIO(encoded.data), name) as stored:
        if stored.format in UNKNOWN_TO_OPENCV:
            return np.array(ImageOps.exif_transpose(stored).convert("RGB"))
        if stored.format in JPEGS:
            if stored.mode == "RGB" and "exif" not in stored.info:  # as a video camera's are
                with suppress(ValueError):  # one pass both decodes and checks a flawless one
                    return simplejpeg.decode_jpeg(encoded, strict=True)
            _check_jpeg(encoded, name)
        if (bgr := cv2.imdecode(encoded, cv2.IMREAD_COLOR)) is None:
            raise ValueError(f"it does not decode as {stored.format}")
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)


def read_rgb(path: Path) -> np.ndarray:
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise InputError(f"{path} is over the {MAX_IMAGE_BYTES:,}-byte limit for images")
    return decode_rgb(np.fromfile(path, np.uint8), str(path))


def write_image(path: Path, image: np.ndarray, options: Sequence[int] = ()) -> None:
    """Write a grey or RGB image in the format of the path's suffix, with OpenCV's options."""
    pixels = cv2.cvtColor(image, cv2.COLOR_RGB2BGR) if image.ndim == 3 else image
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        stream.write(cv2.imencode(path.suffix, pixels, options)[1].data)


def jpeg_of(rgb: np.ndarray) -> bytes:
    return bytes(simplejpeg.encode_jpeg(np.ascontiguousarray(rgb), 90, colorsubsampling="420"))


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
