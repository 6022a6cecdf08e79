"""Pictures of a segmentation."""

import cv2
import numpy as np

from afrda_segmentation.model_folder import Manifest


def colour_classes(classes: np.ndarray, manifest: Manifest) -> np.ndarray:
    palette = np.array([entry.colour for entry in manifest.classes], np.uint8)
    return palette.take(classes, axis=0)


def overlay(rgb: np.ndarray, navigability: np.ndarray) -> np.ndarray:
    """The frame, tinted green where navigable and red elsewhere."""
    tint = cv2.merge([~navigability, navigability, np.full_like(navigability, 60)])
    return cv2.addWeighted(rgb, 0.7, tint, 0.3, 0)
