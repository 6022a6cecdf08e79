"""ONNX Runtime on the CPU."""

from pathlib import Path

import numpy as np
import onnxruntime

from afrda_segmentation.errors import BackendError, InputError
from afrda_segmentation.images import resize_for_network
from afrda_segmentation.model_folder import Manifest
from afrda_segmentation.parallel import usable_cores
from afrda_segmentation.segmentation import Segmentation, interpret


def cpu_session(graph: Path, threads: int | None = None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or usable_cores()
    # Threads that spin between frames would starve the planner.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])


class OnnxRuntimeBackend:
    name = "onnxruntime"
    tolerance = 0.01
    thread_safe = True

    def __init__(self, graph: Path, manifest: Manifest, threads: int | None = None) -> None:
        self._manifest = manifest
        try:
            self._session = cpu_session(graph, threads)
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise InputError(f"{graph} cannot be loaded: {error}") from error

    def probabilities(self, rgb: np.ndarray) -> np.ndarray:
        try:
            return np.asarray(self._session.run(None, {"rgb": rgb[None]})[0][0])
        except Exception as error:
            raise BackendError(f"ONNX Runtime failed: {error}") from error

    def segment(self, rgb: np.ndarray) -> Segmentation:
        manifest = self._manifest
        resized = resize_for_network(rgb, manifest.input_width, manifest.input_height)
        return interpret(self.probabilities(resized), manifest, (rgb.shape[1], rgb.shape[0]))

    def decide_by(self, manifest: Manifest) -> None:
        self._manifest = manifest
