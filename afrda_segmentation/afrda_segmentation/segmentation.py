"""From class probabilities to the three images of a result."""

from dataclasses import dataclass

import cv2
import numpy as np

from afrda_segmentation.model_folder import Manifest

SPECK_SHARE = 0.01  # of the frame


@dataclass(frozen=True)
class Segmentation:
    """Three images, each the size of the input."""

    navigability: np.ndarray  # uint8: 255 navigable, 0 not
    classes: np.ndarray  # uint8 indices into the manifest's classes
    confidence: np.ndarray  # float32 probability of the likeliest class


def clear_unsure_specks(navigability: np.ndarray, navigable: np.ndarray, sure: float) -> None:
    """Make navigable each small island in which `navigable` nowhere falls below `sure`.

    A patch of ground that looks a little like bark gives such islands, and a thing seldom does.
    """
    outlines, nesting = cv2.findContours(~navigability, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, outline in enumerate(outlines):
        left, top, width, height = cv2.boundingRect(outline)
        is_hole = nesting[0, index, 3] >= 0
        if is_hole or width * height > SPECK_SHARE * navigability.size:
            continue
        if navigable[top : top + height, left : left + width].min() >= sure:
            cv2.drawContours(navigability, outlines, index, 255, cv2.FILLED)


def interpret(probabilities: np.ndarray, manifest: Manifest, size: tuple[int, int]) -> Segmentation:
    navigable = cv2.resize(probabilities[manifest.navigable_ids].sum(axis=0), size)
    confidence = probabilities.max(axis=0)
    # argmax across planes is several times slower than this.
    indices = np.arange(len(probabilities), dtype=np.uint8)[:, None, None]
    likeliest = ((probabilities == confidence) * indices).max(axis=0)
    # NaN compares false, so a numerical fault reads as not navigable.
    navigability = (navigable >= manifest.threshold).view(np.uint8) * np.uint8(255)
    if manifest.speck_threshold:
        clear_unsure_specks(navigability, navigable, manifest.speck_threshold)
    return Segmentation(
        navigability=navigability,
        classes=cv2.resize(likeliest, size, interpolation=cv2.INTER_NEAREST_EXACT),
        confidence=cv2.resize(confidence, size),
    )
