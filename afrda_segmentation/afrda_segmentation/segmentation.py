"""From class probabilities to the three images of a result."""

from dataclasses import dataclass

import cv2
import numpy as np

from afrda_segmentation.model_folder import Manifest


@dataclass(frozen=True)
class Segmentation:
    """Three images, each the size of the input."""

    navigability: np.ndarray  # uint8: 255 navigable, 0 not
    classes: np.ndarray  # uint8 indices into the manifest's classes
    confidence: np.ndarray  # float32 probability of the likeliest class


def interpret(probabilities: np.ndarray, manifest: Manifest, size: tuple[int, int]) -> Segmentation:
    navigable = cv2.resize(probabilities[manifest.navigable_ids].sum(axis=0), size)
    confidence = probabilities.max(axis=0)
    # argmax across planes is several times slower than this.
    indices = np.arange(len(probabilities), dtype=np.uint8)[:, None, None]
    likeliest = ((probabilities == confidence) * indices).max(axis=0)
    return Segmentation(
        # NaN compares false, so a numerical fault reads as not navigable.
        navigability=(navigable >= manifest.threshold).view(np.uint8) * np.uint8(255),
        classes=cv2.resize(likeliest, size, interpolation=cv2.INTER_NEAREST_EXACT),
        confidence=cv2.resize(confidence, size),
    )
