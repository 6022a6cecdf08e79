"""Navigability from RGB frames. This package runs on the robot and never imports torch."""

from afrda_segmentation.errors import BackendError, InputError
from afrda_segmentation.segmentation import Segmentation
from afrda_segmentation.segmenter import Segmenter

__all__ = ["BackendError", "InputError", "Segmentation", "Segmenter"]
