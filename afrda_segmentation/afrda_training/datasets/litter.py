"""Leaves, twigs and tufts, strewn on the ground without a label: to stand out is not to block."""

import cv2
import numpy as np
from numpy.random import Generator

from afrda_training.datasets.pieces import log_uniform

MOST = 24
SIZES = 0.03, 0.15  # of the frame's height, at its foot
_ALONG = np.linspace(-0.5, 0.5, 9)
_LEAF = np.concatenate([_ALONG + 1j * (0.25 - _ALONG**2), -_ALONG - 1j * (0.25 - _ALONG**2)])
_SUBPIXEL_BITS = 3


def _pixels(points: np.ndarray) -> list[np.ndarray]:
    return list(np.rint(points[..., None].view(float) * 2**_SUBPIXEL_BITS).astype(np.int32))


def strewn(rgb: np.ndarray, spots: np.ndarray, rng: Generator) -> np.ndarray:
    """`spots` are the flat indices of the ground's pixels."""
    rgb, (height, width) = rgb.copy(), rgb.shape[:2]
    light = np.clip(rgb.reshape(-1, 3)[spots[::64]].mean() * rng.uniform(0.8, 1.6), 40, 170)
    for spot in rng.choice(spots, rng.integers(1, MOST)):
        row, column = divmod(int(spot), width)
        nearness, at = row / height, complex(column, row)
        size = height * nearness**1.5 * log_uniform(rng, *SIZES)
        hue = np.array([1, rng.uniform(0.55, 1.25), rng.uniform(0.25, 0.8)])
        colour = (light * log_uniform(rng, 0.2, 1.4) * hue).clip(0, 255).tolist()
        thickness, turn = 1 + int(size * rng.uniform(0, 0.07)), np.exp(1j * rng.uniform(0, np.pi))
        kind = rng.choice(["leaf", "tuft", "twig"], p=(0.5, 0.35, 0.15))
        if kind == "tuft":
            leans, lengths = rng.normal(0, 0.4, 9), size * rng.uniform(0.4, 1.1, 9)
            roots = at + size * leans / 4
            lines = np.column_stack([roots, roots - 1j * lengths * np.exp(1j * leans)])
        else:
            flat = size * turn * (_LEAF if kind == "leaf" else 3 * _ALONG[::8])
            lines = (at + flat.real + 0.7j * nearness * flat.imag)[None]  # foreshortened
        if kind == "leaf":
            cv2.fillPoly(rgb, _pixels(lines), colour, cv2.LINE_AA, _SUBPIXEL_BITS)
        else:
            cv2.polylines(
                rgb, _pixels(lines), False, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS
            )
    return rgb
