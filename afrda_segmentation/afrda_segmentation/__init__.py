"""Navigability from RGB frames. This package runs on the robot and never imports torch."""

from afrda_segmentation.errors import InputError
from afrda_segmentation.segmenter import Segmentation, Segmenter

__all__ = ["InputError", "Segmentation", "Segmenter"]
