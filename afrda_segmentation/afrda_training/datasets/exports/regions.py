"""Outlines and run lengths to labels. pycocotools rasterises them."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pycocotools import mask as coco

from afrda_segmentation import InputError
from afrda_segmentation.images import require_within_limit
from afrda_training.datasets.exports.export import BACKGROUND, Ids

Shape = tuple[int, int]  # rows, columns


class Region(NamedTuple):
    name: str
    pixels: Callable[[Shape], np.ndarray]


def run_lengths(counts: str | Sequence[int], shape: Shape) -> np.ndarray:
    runs: Any = {"counts": counts, "size": list(shape)}
    if not isinstance(counts, str):
        runs = coco.frPyObjects(runs, *shape)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return coco.decode(runs) > 0


def polygons(outlines: Sequence[Any], shape: Shape) -> np.ndarray:
    """Each outline is a series of x and y."""
    reach = 4 * max(shape)  # the work grows with an outline's length, in view or not
    corners = [np.reshape(one, (-1, 2)).clip(-reach, reach).ravel().tolist() for one in outlines]
    if not (areas := [one for one in corners if len(one) >= 6]):
        return np.zeros(shape, bool)
    return run_lengths(coco.merge(coco.frPyObjects(areas, *shape))["counts"].decode(), shape)


def box(left: float, top: float, right: float, bottom: float) -> list[float]:
    return [left, top, right, top, right, bottom, left, bottom]


def painted(regions: Sequence[Region], shape: Shape, origin: Path, ids: Ids) -> np.ndarray:
    """Where regions overlap, the smaller wins: a rock on a trail, or a trail through a wood."""
    require_within_limit(*shape[::-1], origin)
    labels = np.full(shape, ids[BACKGROUND], np.uint8)
    areas = np.full(shape, labels.size + 1, np.int32)
    for region in regions:
        try:
            pixels = region.pixels(shape)
            pixels = pixels & (areas >= (area := np.count_nonzero(pixels)))
        except InputError:
            raise
        except (ValueError, OverflowError) as error:
            raise InputError(f"{origin} has a damaged '{region.name}': {error}") from error
        labels[pixels], areas[pixels] = ids[region.name], area
    return labels
