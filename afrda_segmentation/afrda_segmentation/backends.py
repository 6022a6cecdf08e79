"""Runtimes that execute a model folder's graph."""

import os
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime

from afrda_segmentation.errors import InputError

MAX_THREADS = 4


class Backend(Protocol):
    name: str

    def probabilities(self, rgb: np.ndarray) -> np.ndarray:
        """Map uint8 RGB at the model's input size to classes × rows × columns."""


def cpu_session(graph: Path, threads: int | None = None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or min(len(os.sched_getaffinity(0)), MAX_THREADS)
    # Threads that spin between frames would starve the planner.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


class OnnxRuntimeBackend:
    name = "onnxruntime"

    def __init__(self, graph: Path, threads: int | None = None) -> None:
        try:
            self._session = cpu_session(graph, threads)
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise InputError(f"{graph} cannot be loaded: {error}") from error

    def probabilities(self, rgb: np.ndarray) -> np.ndarray:
        return np.asarray(self._session.run(None, {"rgb": rgb[None]})[0][0])


def open_backend(name: str, graph: Path, threads: int | None) -> Backend:
    if name not in ("auto", OnnxRuntimeBackend.name):
        raise InputError(f"unknown back end '{name}': choose 'auto' or 'onnxruntime'")
    return OnnxRuntimeBackend(graph, threads)
