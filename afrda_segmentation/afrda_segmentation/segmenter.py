"""From an RGB frame to a navigability image."""

import shlex
import timeit
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from afrda_segmentation import model_folder, second_opinion
from afrda_segmentation.backends import WORKS_HERE, known_backend, open_backend
from afrda_segmentation.errors import InputError
from afrda_segmentation.images import require_within_limit
from afrda_segmentation.legibility import grey_copy, illegible
from afrda_segmentation.parallel import usable_cores
from afrda_segmentation.segmentation import Segmentation
from afrda_segmentation.unfamiliarity import unfamiliar_view

SLOWEST_FRAME = 0.25  # seconds
START_UP_RUSH = 3.0  # seconds for which other nodes that are starting may slow a model down


class Segmenter:
    def __init__(
        self, folder: str | Path | None = None, backend: str = "auto", threads: int | None = None
    ) -> None:
        """Without a folder: forest-large where TensorRT can drive with it, or else forest-small."""
        obstacle = ""
        if folder is None and known_backend(backend) != "onnxruntime":
            obstacle = self._try_large(backend)
            if not obstacle:
                return
        self._open(model_folder.SHIPPED_MODEL if folder is None else Path(folder), backend, threads)
        if obstacle:
            self.backend_reason += f"; forest-large is not used: {obstacle}"

    def _try_large(self, backend: str) -> str:
        """What stands in its way, or nothing once it is open."""
        if not model_folder.is_model_folder(model_folder.LARGE_MODEL):
            return "it is not installed ('afrda export forest-large' adds it, for TensorRT)"
        try:
            self._open(model_folder.LARGE_MODEL, "tensorrt", None)
            slowness = self._slowness()
        except Exception as error:  # No fault of the GPU's software may cost the small model too.
            return str(error) or repr(error)
        if backend == "auto":
            self.backend_reason = WORKS_HERE
        return slowness

    def _open(self, folder: Path, backend: str, threads: int | None) -> None:
        self.folder, self.manifest = folder, model_folder.read_manifest(folder)
        self.backend, self.backend_reason = open_backend(
            backend, self.folder, self.manifest, threads
        )
        self._self_check = model_folder.read_self_check(self.folder, self.manifest)

    @property
    def frames_at_once(self) -> int:
        """How many threads are worth calling `segment` from."""
        return usable_cores() if self.backend.thread_safe else 1

    def segment(self, rgb: np.ndarray) -> Segmentation:
        """The same frame always gives the same result."""
        _require_frame(rgb)
        grey, result = grey_copy(rgb), self.backend.segment(rgb)
        if doubt := (
            illegible(grey)
            or result.doubt
            or second_opinion.stuck(result, self.backend, *self._self_check)
            or self._unrecognised(result, rgb, grey)
        ):
            result.distrust(doubt)
        return result

    def _unrecognised(self, result: Segmentation, rgb: np.ndarray, grey: np.ndarray) -> str:
        names = self.manifest.class_names
        if model_folder.UNFAMILIAR in names:
            return unfamiliar_view(result, names.index(model_folder.UNFAMILIAR))
        return second_opinion.sideways(result, rgb, grey, self.backend, self.manifest)

    def set_navigable(self, names: Sequence[str]) -> None:
        if set(names) != set(self.manifest.navigable):
            self.manifest = self.manifest.with_navigable(names)
            self.backend.decide_by(self.manifest)

    def require_real_time(self) -> None:
        """The planner would drop a slower model's masks as stale, and never move."""
        if slowness := self._slowness():
            raise InputError(
                f"{slowness}. Distil it into the small network: afrda train "
                f"--teacher {shlex.quote(str(self.folder))} --source DATASET --target MY_FRAMES"
            )

    def _slowness(self) -> str:
        sample, _ = self._self_check
        timings: list[float] = []
        while len(timings) < 2 or sum(timings) < START_UP_RUSH:
            timings.append(timeit.timeit(lambda: self.backend.segment(sample), number=1))
            if (seconds := min(timings)) <= SLOWEST_FRAME:
                return ""
        return (
            f"{self.folder} takes {seconds:.2f} s a frame on {self.backend.name}, and driving "
            f"needs {SLOWEST_FRAME} s or less"
        )


def _require_frame(rgb: np.ndarray) -> None:
    if not isinstance(rgb, np.ndarray):
        raise InputError(f"a frame is a NumPy array, not {type(rgb).__name__}")
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or rgb.size == 0:
        raise InputError(f"a frame is height × width × 3 uint8 RGB, not {rgb.shape} {rgb.dtype}")
    require_within_limit(rgb.shape[1], rgb.shape[0], "the frame")
