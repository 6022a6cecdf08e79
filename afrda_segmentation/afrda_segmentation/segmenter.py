"""From an RGB frame to a navigability image."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from afrda_segmentation import model_folder
from afrda_segmentation.backends import open_backend
from afrda_segmentation.errors import InputError
from afrda_segmentation.images import read_rgb, resize_for_network

MAX_PIXELS = 100_000_000
SELF_CHECK_TOLERANCE = 0.01


@dataclass(frozen=True)
class Segmentation:
    """Three images, each the size of the input."""

    navigability: np.ndarray  # uint8: 255 navigable, 0 not
    classes: np.ndarray  # uint8 indices into the manifest's classes
    confidence: np.ndarray  # float32 probability of the likeliest class


def interpret(
    probabilities: np.ndarray, manifest: model_folder.Manifest, size: tuple[int, int]
) -> Segmentation:
    navigable = cv2.resize(probabilities[manifest.navigable_ids].sum(axis=0), size)
    likeliest = probabilities.argmax(axis=0).astype(np.uint8)
    return Segmentation(
        # NaN compares false, so a numerical fault reads as not navigable.
        navigability=(navigable >= manifest.threshold).view(np.uint8) * np.uint8(255),
        classes=cv2.resize(likeliest, size, interpolation=cv2.INTER_NEAREST_EXACT),
        confidence=cv2.resize(probabilities.max(axis=0), size),
    )


class Segmenter:
    def __init__(
        self, folder: str | Path | None = None, backend: str = "auto", threads: int | None = None
    ) -> None:
        self.folder = model_folder.SHIPPED_MODEL if folder is None else Path(folder)
        self.manifest = model_folder.read_manifest(self.folder)
        self.backend = open_backend(backend, self.folder / model_folder.GRAPH_FILE, threads)
        self._self_check()

    def segment(self, rgb: np.ndarray) -> Segmentation:
        _require_frame(rgb)
        manifest = self.manifest
        resized = resize_for_network(rgb, manifest.input_width, manifest.input_height)
        probabilities = self.backend.probabilities(resized)
        return interpret(probabilities, manifest, (rgb.shape[1], rgb.shape[0]))

    def _self_check(self) -> None:
        sample = read_rgb(self.folder / model_folder.SAMPLE_FILE)
        try:
            expected = np.load(self.folder / model_folder.EXPECTED_FILE)
        except (ValueError, EOFError) as error:
            raise InputError(f"{self.folder / model_folder.EXPECTED_FILE} is damaged") from error
        manifest = self.manifest
        described = (manifest.input_height, manifest.input_width, len(manifest.classes))
        if described != (*sample.shape[:2], len(expected)):
            raise InputError(
                f"{self.folder}: the manifest's input size or class count is not the graph's, "
                f"which takes {sample.shape[1]}×{sample.shape[0]} and has {len(expected)} classes"
            )
        actual = self.backend.probabilities(sample)
        if actual.shape != expected.shape or not np.allclose(
            actual, expected, atol=SELF_CHECK_TOLERANCE
        ):
            raise InputError(
                f"{self.folder}: {self.backend.name} does not reproduce the self-check sample. "
                "The folder is damaged or mixes two models."
            )


def _require_frame(rgb: np.ndarray) -> None:
    if not isinstance(rgb, np.ndarray):
        raise InputError(f"a frame is a NumPy array, not {type(rgb).__name__}")
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.size == 0:
        raise InputError(f"a frame is height × width × 3 uint8 RGB, not {rgb.shape} {rgb.dtype}")
    if rgb.shape[0] * rgb.shape[1] > MAX_PIXELS:
        raise InputError(f"{rgb.shape[1]}×{rgb.shape[0]} is over the {MAX_PIXELS:,}-pixel limit")
