"""Why a view is no use, where the network itself says that it does not know it."""

import cv2

from afrda_segmentation.segmentation import Segmentation

MOST = 0.5
NEXT_TO_NONE = 0.02


def unfamiliar_view(result: Segmentation, unfamiliar_id: int) -> str:
    """Training turns whole views into this class. Strange ground leaves the trees and the sky."""
    unfamiliar = result.class_samples() == unfamiliar_id
    third = max(len(unfamiliar) // 3, 1)
    if unfamiliar[-third:].mean() <= MOST:
        return ""
    if unfamiliar[:third].mean() > MOST:
        return "the whole view is unfamiliar: the camera is on its side, or sees nothing it knows"
    nearest = result.navigability[-len(result.navigability) // 3 :]  # what lies beyond is cut off
    if cv2.countNonZero(nearest) < NEXT_TO_NONE * nearest.size:
        return "the ground is unfamiliar: record a drive over it, and adapt with 'afrda train'"
    return ""
