"""Frames as a camera would have taken them in poor light, in fog or while it turned."""

import math

import cv2
import numpy as np
from numpy.random import Generator

REFERENCE_WIDTH = 640  # lengths in pixels are those on a frame this wide
READ_NOISE, SHOT_NOISE = 2.0, 0.1  # grey levels; variance per grey level
NEAREST = 0.3  # the distance of the frame's foot, as a share of its middle's


def darkened(rgb: np.ndarray, brightness: float, rng: Generator) -> np.ndarray:
    """Brightness is the share of each grey level that is left. The sensor's noise stays."""
    signal = rgb * np.float32(brightness)
    noise = np.sqrt(READ_NOISE**2 + SHOT_NOISE * signal)
    return _bytes(signal + noise * rng.standard_normal(rgb.shape, np.float32))


def fogged(rgb: np.ndarray, density: float, rng: Generator) -> np.ndarray:
    """Density is the share of the light that fog replaces in the frame's upper half."""
    distance = np.interp(np.linspace(0, 1, len(rgb)), (0.5, 1), (1, NEAREST))
    passed = ((1 - density) ** distance).astype(np.float32)[:, None, None]
    airlight = (rng.uniform(170, 230) + rng.uniform(-5, 5, 3)).astype(np.float32)
    return _bytes(airlight + passed * (rgb - airlight))


def blurred(rgb: np.ndarray, pixels: float, angle: float = 0.0) -> np.ndarray:
    """Motion blur along a line, at this angle in radians from the horizontal."""
    length = pixels * rgb.shape[1] / REFERENCE_WIDTH
    reach = math.ceil(length / 2)
    path = np.linspace(-length / 2, length / 2, 16 * reach + 1)
    edges = np.arange(-reach, reach + 2) - 0.5
    kernel = np.histogram2d(path * math.sin(angle), path * math.cos(angle), [edges, edges])[0]
    return cv2.filter2D(rgb, -1, kernel[kernel.any(axis=1)] / kernel.sum())


def _bytes(values: np.ndarray) -> np.ndarray:
    return (values + 0.5).clip(0, 255).astype(np.uint8)
