"""Pictures of a segmentation."""

import cv2
import numpy as np

from afrda_segmentation.model_folder import Manifest


def colour_classes(classes: np.ndarray, manifest: Manifest) -> np.ndarray:
    palette = np.zeros((256, 1, 3), np.uint8)
    palette[: len(manifest.classes), 0] = [entry.colour for entry in manifest.classes]
    return cv2.applyColorMap(classes.astype(np.uint8, copy=False), palette)


def overlay(rgb: np.ndarray, navigability: np.ndarray) -> np.ndarray:
    """The frame, tinted green where navigable and red elsewhere."""
    tint = cv2.merge([~navigability, navigability, np.full_like(navigability, 60)])
    return cv2.addWeighted(rgb, 0.7, tint, 0.3, 0)
