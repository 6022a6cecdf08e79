"""Where a result is suspect, the network is asked again: is it sound, and is the camera upright?

Suspicion costs only time, so it can be cheap and rough. The answer decides.
"""

import cv2
import numpy as np

from afrda_segmentation.backends import Backend
from afrda_segmentation.images import resize_for_network
from afrda_segmentation.legibility import lacks_foreshortening
from afrda_segmentation.model_folder import Manifest
from afrda_segmentation.segmentation import Segmentation

LOPSIDED = 0.25  # difference between the top corners' shares of ground
GROUND_BELOW, GROUND_ABOVE = 0.5, 0.15  # shares of an upright view's lowest third and top sixth
UNSURE_SHARE, UNSURE_MARGIN = 0.7, 0.04  # what a turn may leave of one minus the mean confidence


def stuck(result: Segmentation, backend: Backend, sample: np.ndarray, expected: np.ndarray) -> str:
    """A lawn or a bush can fill the view too, but a sound network still knows its sample."""
    if not result.is_uniform():
        return ""
    sample = sample.copy()
    sample[0, 0, 0] ^= 1  # a frame that it has not answered before, with the same answer
    error = np.abs(backend.probabilities(sample) - expected).max(axis=0).mean()
    if error <= backend.tolerance:
        return ""
    return "the network gives one answer everywhere, and no longer passes its self-check"


def sideways(
    result: Segmentation, rgb: np.ndarray, grey: np.ndarray, backend: Backend, manifest: Manifest
) -> str:
    """A quarter turn of such a frame gives ground below, none above, and a surer network."""
    if not (lacks_foreshortening(grey) or _is_lopsided(result.navigability)):
        return ""
    width, height = manifest.input_width, manifest.input_height
    lying = resize_for_network(rgb, height, width)
    allowed = UNSURE_SHARE * (1 - result.confidence.mean()) - UNSURE_MARGIN
    for turn in (cv2.ROTATE_90_CLOCKWISE, cv2.ROTATE_90_COUNTERCLOCKWISE):
        probabilities = backend.probabilities(cv2.rotate(lying, turn))
        ground = probabilities[manifest.navigable_ids].sum(axis=0)
        if (
            ground[-len(ground) // 3 :].mean() > GROUND_BELOW
            and ground[: len(ground) // 6].mean() < GROUND_ABOVE
            and 1 - probabilities.max(axis=0).mean() < allowed
        ):
            return "the camera is on its side: the frame reads better after a quarter turn"
    return ""


def _is_lopsided(navigability: np.ndarray) -> bool:
    top = navigability[: len(navigability) // 6 + 1]
    third = top.shape[1] // 3 + 1
    left, right = top[:, :third], top[:, -third:]
    return abs(cv2.countNonZero(left) - cv2.countNonZero(right)) > LOPSIDED * left.size
