"""TensorRT on an NVIDIA GPU: a frame's bytes go in, and the result's bytes come out."""

from pathlib import Path

import numpy as np
import onnx

from afrda_segmentation.backends import gpu_graphs
from afrda_segmentation.backends.cuda import Buffer, Gpu, Replay
from afrda_segmentation.backends.engines import EngineBuilder, cached_engine
from afrda_segmentation.errors import BackendError
from afrda_segmentation.images import resize_for_network
from afrda_segmentation.model_folder import Manifest
from afrda_segmentation.segmentation import Segmentation, interpret

RESIZING_TOLERANCE = 3.0  # grey levels
LEAST_AGREEMENT = 0.999


class _Engines:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu, self.builder = gpu, EngineBuilder(gpu.compute_capability)
        self.runtime = self.builder.trt.Runtime(self.builder.logger)


class _Stage:
    """An engine, bound to the buffers that it reads and writes."""

    def __init__(self, engines: _Engines, model: onnx.ModelProto, *buffers: Buffer) -> None:
        """One for each of the graph's inputs, and then for its output."""
        # Holding these keeps alive everything that the context points into.
        self._engines, self._buffers = engines, buffers
        load = engines.runtime.deserialize_cuda_engine
        self._engine = cached_engine(
            model.SerializeToString(), engines.gpu.name, engines.builder, load
        )
        self._context = self._engine.create_execution_context()
        if self._context is None:
            raise BackendError("TensorRT cannot start the engine: the GPU may be out of memory")
        for tensor, buffer in zip([*model.graph.input, *model.graph.output], buffers, strict=True):
            if not self._context.set_tensor_address(tensor.name, int(buffer.device)):
                raise BackendError(f"TensorRT's engine has no tensor '{tensor.name}'")

    def enqueue(self) -> None:
        if not self._context.execute_async_v3(int(self._engines.gpu.stream)):
            raise BackendError("TensorRT failed to run the engine")


class TensorRtBackend:
    name = "tensorrt"
    tolerance = 0.05  # float16
    thread_safe = False

    def __init__(self, gpu: Gpu, graph: Path, manifest: Manifest) -> None:
        self._gpu, self._manifest, self._engines = gpu, manifest, _Engines(gpu)
        model = gpu_graphs.network_graph(graph)
        self._input, self._output = (
            Buffer(
                gpu, tuple(side.dim_value for side in tensor.type.tensor_type.shape.dim), np.float32
            )
            for tensor in (model.graph.input[0], model.graph.output[0])
        )
        self._network = _Stage(self._engines, model, self._input, self._output)
        self._size: tuple[int, int] | None = None
        self._choices = {
            name: Buffer(gpu, values.shape, values.dtype)
            for name, values in gpu_graphs.choices(manifest).items()
        }
        self.decide_by(manifest)

    def probabilities(self, rgb: np.ndarray) -> np.ndarray:
        self._gpu.make_current()
        self._input.host[0] = rgb
        self._input.upload()
        self._network.enqueue()
        return self._output.fetch()[0]

    def segment(self, rgb: np.ndarray) -> Segmentation:
        self._gpu.make_current()
        size = rgb.shape[1], rgb.shape[0]
        if size != self._size:
            self._prepare(rgb, size)
        self._frame.host[0] = rgb
        self._replay.run()
        return self._finished()

    def _finished(self) -> Segmentation:
        return gpu_graphs.decided(self._result.host[0].copy())

    def decide_by(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._gpu.make_current()
        for name, values in gpu_graphs.choices(manifest).items():
            self._choices[name].host[:] = values
            self._choices[name].upload()
        self._gpu.wait()

    def _prepare(self, rgb: np.ndarray, size: tuple[int, int]) -> None:
        """Build what depends on the frame's size, and check it against the CPU on this frame."""
        engines, manifest, self._size = self._engines, self._manifest, None
        self._frame = Buffer(self._gpu, (1, *rgb.shape), np.uint8)
        self._result = Buffer(self._gpu, (1, gpu_graphs.PLANES, *rgb.shape[:2]), np.uint8)
        decision = gpu_graphs.decision_graph(self._output.host.shape, size, manifest)
        self._stages = [
            _Stage(engines, gpu_graphs.input_graph(size, manifest), self._frame, self._input),
            self._network,
            _Stage(engines, decision, self._output, *self._choices.values(), self._result),
        ]
        self._frame.host[0] = rgb
        self._replay = Replay(self._gpu, self._enqueue)
        self._result.host.fill(1)  # no right answer, so a replay that does nothing is caught
        self._replay.run()
        resized = resize_for_network(rgb, manifest.input_width, manifest.input_height)
        decided = interpret(self._output.fetch()[0], manifest, size).navigability
        if not (
            np.allclose(self._input.fetch()[0], resized, atol=RESIZING_TOLERANCE)
            and (self._finished().navigability == decided).mean() >= LEAST_AGREEMENT
        ):
            raise BackendError(f"TensorRT and the CPU disagree on a {size[0]}×{size[1]} frame")
        self._size = size

    def _enqueue(self) -> None:
        self._frame.upload()
        for stage in self._stages:
            stage.enqueue()
        self._result.download()
