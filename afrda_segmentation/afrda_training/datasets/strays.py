"""Made-up objects, pasted on the ground, which teach that anything unfamiliar is an obstacle.

Off-road datasets are recorded on clear trails. A network that has learnt only those takes a log,
a rock or a person lying down for more of the ground around it.
"""

import math

import cv2
import numpy as np
from numpy.random import Generator

MOST_PER_FRAME = 3
SIZES = (0.06, 0.4)  # of the frame's height, for an object at its foot
SHADOWS = 4
CORNERS = 14


def _outline(rng: Generator) -> np.ndarray:
    """A lump, a post or a beam, as complex points about one unit across."""
    angles = np.linspace(0, math.tau, CORNERS, endpoint=False)
    squareness = rng.uniform(0.4, 1.0)
    x, y = (np.sign(wave) * np.abs(wave) ** squareness for wave in (np.cos(angles), np.sin(angles)))
    stretch = rng.choice([1.0, 1.3, 2.0]) * rng.uniform(0.9, 1.2)
    turn = rng.choice([0, 0, math.pi / 2]) + rng.normal(0, 0.25)
    dents = 1 - rng.uniform(0, 0.3) * rng.random(CORNERS)
    return (x * stretch + 1j * y / stretch) * dents * np.exp(1j * turn) / 2


def _cover(outline: np.ndarray, shape: tuple[int, ...], softness: float) -> np.ndarray:
    filled = np.zeros(shape[:2], np.float32)
    cv2.fillPoly(filled, [np.column_stack([outline.real, outline.imag]).astype(np.int32)], 1.0)
    return cv2.GaussianBlur(filled, (0, 0), softness)


def smooth_noise(
    rng: Generator, shape: tuple[int, ...], feature: tuple[float, float]
) -> np.ndarray:
    """Its features are about this many rows by columns."""
    cells = np.ceil(np.divide(shape[:2], feature)).astype(int)
    return cv2.resize(rng.standard_normal((*cells, *shape[2:]), np.float32), (shape[1], shape[0]))


def _surface(rgb: np.ndarray, ground_colour: np.ndarray, rng: Generator) -> np.ndarray:
    """Streaked or mottled, and often in the ground's own colour."""
    across, down = np.exp(rng.uniform(0.5, 3.0, 2))
    grain = smooth_noise(rng, rgb.shape[:2], (down, across))
    colours = ground_colour, np.full(3, rng.uniform(30, 170)), rng.uniform(10, 220, 3)
    colour = colours[rng.choice(3, p=(0.5, 0.25, 0.25))] * rng.uniform(0.5, 1.15)
    return (1 + rng.uniform(0.02, 0.3) * grain)[..., None] * (colour * rng.uniform(0.85, 1.15, 3))


def with_strays(
    rgb: np.ndarray, labels: np.ndarray, navigable_ids: list[int], stray_id: int, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Shadows of the same shapes keep their labels, so that darkness alone is no obstacle."""
    ground = np.argwhere(np.isin(labels, navigable_ids))
    if not len(ground):
        return rgb, labels
    picture, labels, height = rgb.astype(np.float32), labels.copy(), len(labels)
    shadows, objects = rng.integers(0, SHADOWS + 1), rng.integers(1, MOST_PER_FRAME + 1)
    for index, (row, column) in enumerate(rng.choice(ground, shadows + objects)):
        size = height * np.exp(rng.uniform(*np.log(SIZES))) * (0.4 + row / height)
        outline = size * _outline(rng)
        if index < shadows:
            flat = 3 * outline.real + 1.5j * outline.imag + complex(column, row)
            shade = _cover(flat, rgb.shape, rng.uniform(0.6, 3))
            picture *= 1 - rng.uniform(0.2, 0.55) * shade[..., None]
            continue
        outline += complex(column, row - outline.imag.max())
        cover = _cover(outline, rgb.shape, 0.6)
        bulge = cv2.GaussianBlur(cover, (0, 0), max(size / 8, 1))
        lit = bulge - np.roll(
            bulge, (max(round(size / 6), 1), round(rng.normal(0, size / 8))), (0, 1)
        )
        surface = _surface(rgb, rgb[row, max(column - 8, 0) : column + 8].mean(axis=0), rng)
        surface *= (0.55 + 0.45 * bulge + rng.uniform(0.2, 0.9) * lit)[..., None]
        picture += cover[..., None] * (surface - picture)
        labels[cover > 0.5] = stray_id
    return picture.clip(0, 255).astype(np.uint8), labels
