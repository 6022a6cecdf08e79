"""Pasting things on the ground, which teaches that whatever lies there blocks.

Off-road datasets are recorded on clear trails. A network that has learnt only those takes a log,
a puddle or a person lying down for more of the ground around it.
"""

import re
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from afrda_segmentation import InputError
from afrda_segmentation.images import find_images, read_rgb
from afrda_training.datasets import pieces
from afrda_training.datasets.compositing import overlap, paste, read_cutout
from afrda_training.datasets.litter import strewn
from afrda_training.recipe import Pasting
from afrda_training.taxonomy import GROUND, NOT, Taxonomy

MOST_THINGS, MOST_SHADOWS = 3, 2
LARGEST, PUDDLE_SIZES = 0.6, (0.06, 0.6)  # of the frame's height, for a thing at its foot
CUTOUT_SHARE, LYING_SHARE = 0.6, 0.4
LONGEST_SIDE = 384  # to which stored pictures shrink
MARGIN, LEAST_BACKDROP = 2, 16  # pixels
BACKDROP_GROUND = 0.1  # of a row
FULL_WEIGHT_AREA, HEAVIEST = 0.03, 5.0  # of the frame; a smaller thing's pixels weigh more


def _pictures_in(folders: list[Path], data_root: Path) -> list[Path]:
    found = []
    for folder in (data_root / one.expanduser() for one in folders):
        if not (pictures := find_images(folder)):
            raise InputError(f"pasting: {folder} holds no picture")
        found += pictures
    return found


def _shrunk(picture: np.ndarray) -> np.ndarray:
    scale = min(LONGEST_SIDE / max(picture.shape[:2]), 1)
    size = np.ceil(np.multiply(picture.shape[1::-1], scale)).astype(int)
    return cv2.resize(picture, size.tolist(), interpolation=cv2.INTER_AREA)


def _backdrop(rgb: np.ndarray, ground: np.ndarray) -> list[np.ndarray]:
    """The rows above the ground, if any: the bark and leaves of this very place."""
    rows = int(np.argmax(ground.mean(axis=1) > BACKDROP_GROUND))
    return [rgb[:rows]] if rows >= LEAST_BACKDROP else []


class Paster:
    def __init__(self, settings: Pasting, taxonomy: Taxonomy, data_root: Path = Path()) -> None:
        classes, self._settings = taxonomy.classes, settings
        self._thing = classes.blocking_id(settings.label)
        self._puddle = classes.blocking_id(settings.puddle_label) if settings.puddle_label else None
        self._margin = taxonomy.label([NOT + GROUND])
        self._is_ground = taxonomy.is_ground
        self._textures = [
            _shrunk(read_rgb(one)) for one in _pictures_in(settings.textures, data_root)
        ]
        blocking = set(classes.names) - set(classes.navigable)
        by_label: dict[int, list[np.ndarray]] = {}
        for path in _pictures_in(settings.cutouts, data_root):
            named = [name for name in blocking if re.match(rf"{re.escape(name)}[-_.]", path.name)]
            label = classes.blocking_id(max(named, key=len)) if named else self._thing
            by_label.setdefault(label, []).append(_shrunk(read_cutout(path)))
        self._cutouts = sorted(by_label.items(), key=lambda item: item[0])

    def paste_on(
        self, rgb: np.ndarray, labels: np.ndarray, rng: Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The frame, its labels, and a weight for each pixel.

        Shadows and litter keep their labels, so that neither darkness nor a speck is an obstacle.
        """
        weights, ground = np.ones(labels.shape, np.float32), self._is_ground[labels]
        spots, settings = np.flatnonzero(ground), self._settings
        if len(spots) and settings.littered_share and rng.random() < settings.littered_share:
            rgb = strewn(rgb, spots, rng)
        if rng.random() >= settings.share or not len(spots):
            return rgb, labels, weights
        labels, (height, width) = labels.copy(), labels.shape
        textures = self._textures + (_backdrop(rgb, ground) if settings.own_textures else [])
        shadows, things = rng.integers((0, 1), (MOST_SHADOWS, MOST_THINGS), endpoint=True)
        feet = rng.choice(spots, shadows + things)
        for index, foot in enumerate([*feet[:shadows], *sorted(feet[shadows:])]):  # far ones first
            row, column = divmod(int(foot), width)
            scale = height * (0.4 + 0.6 * row / height)
            colour = colour_at(rgb, column, row)
            label: int | None
            if index < shadows:
                label, piece = (
                    None,
                    pieces.shadow(scale * pieces.log_uniform(rng, *PUDDLE_SIZES), rng),
                )
            elif self._puddle is not None and rng.random() < settings.puddle_share:
                size = scale * max(pieces.log_uniform(rng, *PUDDLE_SIZES), settings.smallest)
                label, piece = (
                    self._puddle,
                    puddle_at(rgb, spots[0] // width, column, row, size, rng),
                )
                row += len(piece) // 2
            else:
                size = scale * pieces.log_uniform(rng, settings.smallest, LARGEST)
                label, piece = self._thing_of(size, colour, textures, rng)
                if rng.random() < 0.5:
                    shade = pieces.shadow(piece.shape[1] * rng.uniform(0.4, 0.8), rng)
                    rgb = paste(rgb, shade, column, row + len(shade) // 2)[0]
            if label in (None, self._puddle):
                in_frame, in_piece = overlap(rgb.shape, piece.shape, column, row)
                piece[in_piece][..., 3] *= self._is_ground[labels[in_frame]]
            rgb, covered = paste(rgb, piece, column, row)
            if label is not None and (area := np.count_nonzero(covered) / covered.size):
                blocked = _with_margin(covered, piece.shape[1])
                labels[blocked & self._is_ground[labels]], labels[covered] = self._margin, label
                weights[blocked] = np.clip(np.sqrt(FULL_WEIGHT_AREA / area), 1, HEAVIEST)
        return rgb, labels, weights

    def _thing_of(
        self, size: float, ground: np.ndarray, textures: list[np.ndarray], rng: Generator
    ) -> tuple[int, np.ndarray]:
        if self._cutouts and rng.random() < CUTOUT_SHARE:
            label, pictures = self._cutouts[rng.integers(len(self._cutouts))]
            degrees = rng.normal(rng.choice([-90, 90]) if rng.random() < LYING_SHARE else 0, 10)
            piece = pieces.placed(pictures[rng.integers(len(pictures))], 1.2 * size, degrees)
            piece = pieces.relit(piece, ground, rng)
        else:
            label, piece = self._thing, pieces.made_up(size, ground, textures, rng)
        return label, piece[:, ::-1] if rng.random() < 0.5 else piece


def colour_at(rgb: np.ndarray, column: int, row: int) -> np.ndarray:
    return np.array(cv2.mean(rgb[row : row + 4, max(column - 8, 0) : column + 8])[:3])


def puddle_at(
    rgb: np.ndarray, shore: int, column: int, row: int, size: float, rng: Generator
) -> np.ndarray:
    """A puddle whose middle is to lie on this pixel. `shore` is the ground's highest row."""
    patch = pieces.flat_patch(size, rng)
    under, mirrored = _under_and_mirrored(rgb, shore, patch.shape, column, row + len(patch) // 2)
    return pieces.puddle(patch, mirrored, under, rng)


def _under_and_mirrored(
    rgb: np.ndarray, shore: int, shape: tuple[int, ...], column: int, row: int
) -> list[np.ndarray]:
    """What a piece with this foot covers, and what it would reflect from above the shore."""
    shore, own = max(shore, len(rgb) // 4), np.arange(row + 1 - shape[0], row + 1)
    columns = (column - shape[1] // 2 + np.arange(shape[1])).clip(0, rgb.shape[1] - 1)
    both = own.clip(0, len(rgb) - 1), shore - np.abs(own % (2 * shore) - shore)
    return [rgb[rows][:, columns].astype(np.float32) for rows in both]


def _with_margin(covered: np.ndarray, width: int) -> np.ndarray:
    """The ground between a thing's legs, and at its very foot, is no more drivable than it is."""
    gaps = np.ones((1, width // 3 | 1), np.uint8)
    closed = cv2.morphologyEx(covered.view(np.uint8), cv2.MORPH_CLOSE, gaps)
    return cv2.dilate(closed, np.ones((2 * MARGIN + 1,) * 2, np.uint8)).view(bool)
