"""Procedural RGB textures. All of them tile."""

import math

import cv2
import numpy as np
from numpy.random import Generator
from scipy import fft

from afrda_simulation.scenery.looks import Colour, Palette

NEEDLES: list[Colour] = [(30, 62, 40), (42, 80, 48), (24, 48, 32)]
PEBBLES: list[Colour] = [(160, 152, 140), (118, 108, 96), (140, 124, 102), (92, 84, 74)]


def noise(rng: Generator, size: int, feature: float, stretch: float = 1.0) -> np.ndarray:
    """Unit-variance noise with features up to about `feature` pixels wide, `stretch` as tall."""
    frequency = np.hypot(fft.fftfreq(size)[:, None] * stretch, fft.rfftfreq(size), dtype=np.float32)
    spectrum = fft.rfft2(rng.standard_normal((size, size), np.float32))
    field = fft.irfft2(spectrum / (1 + (frequency * feature * 2) ** 2))
    return ((field - field.mean()) / field.std()).astype(np.float32)


def _mottled(rng: Generator, size: int, colour: Colour, contrast: float) -> np.ndarray:
    shade = 1 + contrast * (noise(rng, size, 40) + noise(rng, size, 2))
    return shade[..., None] * np.array(colour, np.float32)


def _strew(
    rng: Generator,
    image: np.ndarray,
    colours: list[Colour],
    count: int,
    shape: tuple[float, float],
    density: np.ndarray | None = None,
) -> None:
    """Scatter pointed flakes of about this half length and half width, thinned by `density`."""
    size = len(image)
    centres = rng.integers(0, size, (count, 2))
    if density is not None:
        centres = centres[rng.random(count) < density[centres[:, 1], centres[:, 0]]]
    count = len(centres)
    outline = np.array([-1, -0.4 + 1j, 0.3 + 0.9j, 1, 0.3 - 0.9j, -0.4 - 1j])
    outline = outline.real * shape[0] + 1j * outline.imag * shape[1]
    poses = rng.uniform(0.5, 1.3, (count, 1)) * np.exp(1j * rng.uniform(0, math.tau, (count, 1)))
    corners = np.stack([(poses * outline).real, (poses * outline).imag], -1) + centres[:, None]
    tints = rng.choice(colours, count) * rng.uniform(0.7, 1.2, (count, 1))
    for flake, tint in zip(corners.round().astype(np.int32), tints.tolist(), strict=True):
        cv2.fillConvexPoly(image, flake, tint)


def _step(field: np.ndarray, sharpness: float) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(sharpness * field)


def _blend(under: np.ndarray, over: np.ndarray | Colour, share: np.ndarray) -> np.ndarray:
    return under + share[..., None] * (np.asarray(over, np.float32) - under)


def forest_floor(rng: Generator, palette: Palette) -> np.ndarray:
    size = 2048  # the counts below are for this size
    grassy = _step(noise(rng, size, 300) + rng.uniform(*palette.grassiness), 1.5)
    image = _blend(_mottled(rng, size, palette.soil, 0.1), palette.turf, 0.8 * grassy)
    _strew(rng, image, palette.litter, 60_000, (9, 4), palette.bare * (1.08 - grassy))
    _strew(rng, image, palette.grass, 130_000, (8, 0.6), palette.bare * (grassy + 0.02))
    _strew(rng, image, [(62, 48, 36), (120, 104, 84)], round(500 * palette.bare), (32, 1))
    return cv2.GaussianBlur(image, (0, 0), 0.6)


def _verge(rng: Generator, size: int) -> np.ndarray:
    across = np.abs(np.linspace(-1, 1, size, dtype=np.float32))
    return _step(across + 0.1 * noise(rng, size, 40) - 0.8, 7)


def verged(rng: Generator, tread: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """A trail of one square texture, which fades into the other at its sides."""
    return _blend(tread, floor, _verge(rng, len(tread)))


def trail(rng: Generator, palette: Palette, size: int = 512) -> np.ndarray:
    """Runs along the rows, and fades into litter and grass at the first and last columns."""
    verge = _verge(rng, size)
    image = _mottled(rng, size, palette.tread, 0.06)
    _strew(rng, image, PEBBLES, round(2500 * palette.bare), (3, 2.2))
    image = _blend(image, palette.verge, verge)
    _strew(rng, image, palette.litter, 3500, (10, 4), palette.bare * (verge + 0.02))
    _strew(rng, image, palette.grass, 4000, (9, 0.6), palette.bare * verge)
    return cv2.GaussianBlur(image, (0, 0), 0.6)


def bark(rng: Generator, colour: Colour, size: int = 256) -> np.ndarray:
    ridges = np.minimum(np.abs(noise(rng, size, 10, stretch=7)), 1)
    image = _mottled(rng, size, colour, 0.08) * (0.5 + 0.6 * ridges[..., None])
    return _blend(image, (78, 96, 56), 0.5 * _step(noise(rng, size, 60) - 1.2, 2))


def birch_bark(rng: Generator, size: int = 256) -> np.ndarray:
    scars = _step(noise(rng, size, 24, stretch=0.15) - 1.1, 4)
    return _blend(_mottled(rng, size, (168, 164, 152), 0.05), (48, 44, 40), scars)


def stone(rng: Generator, size: int = 256) -> np.ndarray:
    moss = 0.7 * _step(noise(rng, size, 50) - 0.9, 2.5)
    return _blend(_mottled(rng, size, (126, 124, 118), 0.1), (74, 94, 50), moss)


def foliage(rng: Generator, colours: list[Colour], size: int = 256) -> np.ndarray:
    image = _mottled(rng, size, (20, 36, 18), 0.1)
    _strew(rng, image, colours, 2200, (7, 3))
    return image


def cloth(rng: Generator, colour: Colour, size: int = 128) -> np.ndarray:
    folds = 1 + 0.1 * noise(rng, size, 14, stretch=0.3)
    return _mottled(rng, size, colour, 0.02) * folds[..., None]


def water(rng: Generator, palette: Palette, size: int = 256) -> np.ndarray:
    """Muddy water with the sky and branches painted in."""
    mirrored = 0.25 + 0.45 * _step(noise(rng, size, 50) + 0.5, 1.5)
    sky = np.multiply(palette.sky, 200).tolist()
    return _blend(_mottled(rng, size, (70, 60, 44), 0.01), sky, mirrored)


def mud(rng: Generator, size: int = 128) -> np.ndarray:
    return _mottled(rng, size, (54, 43, 32), 0.08)


def distant_forest(rng: Generator, palette: Palette, size: int = 1024) -> np.ndarray:
    """Hazy trunks between undergrowth and canopy. The last row meets the ground."""
    image = _mottled(rng, size, (92, 116, 92), 0.1)
    for nearness in np.linspace(0, 1, 60):
        column, lean = int(rng.integers(20, size - 20)), int(rng.integers(-14, 14))
        tint = (np.array([92, 100, 84]) - 42 * nearness) * rng.uniform(0.85, 1.15)
        thickness = int(4 + 12 * nearness * rng.random())
        cv2.line(image, (column + lean, 0), (column, size), tint.tolist(), thickness)
    depth = np.linspace(0, 1, size, dtype=np.float32)[:, None] + 0.06 * noise(rng, size, 50)
    leafy = _step(0.45 - depth, 6) + _step(depth - 0.9, 25)
    hazy = [
        (0.8 * red + 20, 0.8 * green + 22, 0.8 * blue + 26) for red, green, blue in palette.leaves
    ]
    _strew(rng, image, hazy, 60_000, (6, 3.5), leafy)
    return cv2.GaussianBlur(image, (0, 0), 1.0)
