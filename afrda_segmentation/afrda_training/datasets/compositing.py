"""Laying one picture over another."""

from pathlib import Path

import numpy as np
from PIL import Image

from afrda_segmentation import InputError
from afrda_segmentation.images import opened_image

Window = tuple[slice, slice]


def read_cutout(path: Path) -> np.ndarray:
    """RGBA, cropped to what is not transparent."""
    with opened_image(path) as stored:
        cutout = stored.convert("RGBA")
    opaque = np.asarray(cutout)[..., 3] > 127
    if opaque.all() or not opaque.any():
        raise InputError(f"{path} is not a cut-out: it needs opaque and transparent pixels")
    return np.array(cutout.crop(Image.fromarray(opaque).getbbox()))


def overlap(
    frame: tuple[int, ...], piece: tuple[int, ...], column: int, row: int
) -> tuple[Window, Window]:
    """Where a piece with its foot's middle at this pixel meets the frame, in each of the two."""
    corner = np.array([row + 1 - piece[0], column - piece[1] // 2])
    starts = corner.clip(0, frame[:2])
    stops = (corner + piece[:2]).clip(starts, frame[:2])
    in_frame = slice(starts[0], stops[0]), slice(starts[1], stops[1])
    starts, stops = (starts - corner).clip(0), (stops - corner).clip(0)
    return in_frame, (slice(starts[0], stops[0]), slice(starts[1], stops[1]))


def paste(
    rgb: np.ndarray, rgba: np.ndarray, column: int, row: int
) -> tuple[np.ndarray, np.ndarray]:
    """A copy of the frame with the piece standing on this pixel, and the pixels that it covers."""
    in_frame, in_piece = overlap(rgb.shape, rgba.shape, column, row)
    picture, covered, piece = rgb.copy(), np.zeros(rgb.shape[:2], bool), rgba[in_piece]
    opacity = piece[..., 3:] / np.float32(255)
    picture[in_frame] = (1 - opacity) * rgb[in_frame] + opacity * piece[..., :3] + 0.5
    covered[in_frame] = piece[..., 3] > 127
    return picture, covered
