"""Navigability from RGB frames. This package runs on the robot and never imports torch."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from afrda_segmentation.errors import BackendError, InputError

__all__ = ["BackendError", "InputError", "Segmentation", "Segmenter"]

if TYPE_CHECKING:
    from afrda_segmentation.segmentation import Segmentation
    from afrda_segmentation.segmenter import Segmenter
else:

    def __getattr__(name):
        """Whoever wants only the errors or the console need not wait for the runtime to load."""
        if name in __all__:
            return resolve_name(f"{__name__}.{name.lower()}:{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
