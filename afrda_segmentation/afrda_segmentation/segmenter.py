"""From an RGB frame to a navigability image."""

import shlex
import timeit
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from afrda_segmentation import model_folder, second_opinion
from afrda_segmentation.backends import open_backend
from afrda_segmentation.errors import InputError
from afrda_segmentation.legibility import grey_copy, illegible
from afrda_segmentation.segmentation import Segmentation

MAX_PIXELS = 100_000_000
SLOWEST_FRAME = 0.25  # seconds


class Segmenter:
    def __init__(
        self, folder: str | Path | None = None, backend: str = "auto", threads: int | None = None
    ) -> None:
        self.folder = model_folder.SHIPPED_MODEL if folder is None else Path(folder)
        self.manifest = model_folder.read_manifest(self.folder)
        self.backend, self.backend_reason = open_backend(
            backend, self.folder, self.manifest, threads
        )
        self._self_check = model_folder.read_self_check(self.folder, self.manifest)

    def segment(self, rgb: np.ndarray) -> Segmentation:
        """The same frame always gives the same result."""
        _require_frame(rgb)
        grey, result = grey_copy(rgb), self.backend.segment(rgb)
        if doubt := (
            illegible(grey)
            or result.doubt
            or second_opinion.stuck(result, self.backend, *self._self_check)
            or second_opinion.sideways(result, rgb, grey, self.backend, self.manifest)
        ):
            result.distrust(doubt)
        return result

    def set_navigable(self, names: Sequence[str]) -> None:
        if set(names) != set(self.manifest.navigable):
            self.manifest = self.manifest.with_navigable(names)
            self.backend.decide_by(self.manifest)

    def require_real_time(self) -> None:
        """The planner would drop a slower model's masks as stale, and never move."""
        sample, _ = self._self_check
        seconds = min(timeit.repeat(lambda: self.backend.segment(sample), repeat=3, number=1))
        if seconds > SLOWEST_FRAME:
            raise InputError(
                f"{self.folder} takes {seconds:.2f} s a frame on {self.backend.name}, and driving "
                f"needs {SLOWEST_FRAME} s or less. Distil it into the small network: afrda train "
                f"--teacher {shlex.quote(str(self.folder))} --source DATASET --target MY_FRAMES"
            )


def _require_frame(rgb: np.ndarray) -> None:
    if not isinstance(rgb, np.ndarray):
        raise InputError(f"a frame is a NumPy array, not {type(rgb).__name__}")
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.size == 0:
        raise InputError(f"a frame is height × width × 3 uint8 RGB, not {rgb.shape} {rgb.dtype}")
    if rgb.shape[0] * rgb.shape[1] > MAX_PIXELS:
        raise InputError(f"{rgb.shape[1]}×{rgb.shape[0]} is over the {MAX_PIXELS:,}-pixel limit")
