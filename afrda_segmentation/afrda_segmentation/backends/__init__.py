"""Choosing the runtime that executes a model folder's graph."""

from pathlib import Path
from typing import Protocol

import numpy as np

from afrda_segmentation.backends.cpu import OnnxRuntimeBackend
from afrda_segmentation.errors import BackendError, InputError
from afrda_segmentation.model_folder import GRAPH_FILE, Manifest, read_self_check
from afrda_segmentation.segmentation import Segmentation

CHOICES = ("auto", "tensorrt", "onnxruntime")
WORKS_HERE = "it works here"


class Backend(Protocol):
    name: str
    tolerance: float  # of a probability, in the self-check
    thread_safe: bool  # whether it can take several frames at once

    def probabilities(self, rgb: np.ndarray) -> np.ndarray:
        """Map uint8 RGB at the model's input size to classes × rows × columns."""

    def segment(self, rgb: np.ndarray) -> Segmentation: ...

    def decide_by(self, manifest: Manifest) -> None:
        """Take the navigable classes of this manifest, which is otherwise the same."""


def _checked(backend: Backend, folder: Path, sample: np.ndarray, expected: np.ndarray) -> Backend:
    actual = backend.probabilities(sample)
    if actual.shape != expected.shape or not np.allclose(actual, expected, atol=backend.tolerance):
        raise BackendError(
            f"{folder}: {backend.name} does not reproduce the self-check sample. The folder is "
            "damaged or mixes two models, or the back end computes wrongly."
        )
    backend.segment(sample)  # the rest of its path must work too, before it is relied on
    return backend


def _open_tensorrt(graph: Path, manifest: Manifest) -> Backend:
    try:
        from afrda_segmentation.backends.cuda import Gpu

        gpu = Gpu()  # before TensorRT itself, which is slow to import
        from afrda_segmentation.backends.tensorrt import TensorRtBackend

        return TensorRtBackend(gpu, graph, manifest)
    except ImportError as error:
        raise BackendError(f"TensorRT is not installed ({error}): see docs/install.md") from error


def known_backend(name: str) -> str:
    if name not in CHOICES:
        raise InputError(f"unknown back end '{name}': choose one of {', '.join(CHOICES)}")
    return name


def open_backend(
    name: str, folder: Path, manifest: Manifest, threads: int | None
) -> tuple[Backend, str]:
    """A back end that has reproduced the self-check sample, and why it was chosen."""
    known_backend(name)
    graph, check = folder / GRAPH_FILE, read_self_check(folder, manifest)
    reason = "it was asked for"
    if name == "tensorrt":
        return _checked(_open_tensorrt(graph, manifest), folder, *check), reason
    if name == "auto":
        try:
            return _checked(_open_tensorrt(graph, manifest), folder, *check), WORKS_HERE
        except Exception as error:  # No fault of the GPU's software may cost the CPU path too.
            reason = f"TensorRT cannot run: {error}"
    return _checked(OnnxRuntimeBackend(graph, manifest, threads), folder, *check), reason
