"""The little of CUDA's driver API that is needed: one stream, pinned buffers and graphs."""

import ctypes
import math
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
from cuda.bindings import driver
from numpy.typing import DTypeLike

from afrda_segmentation.errors import BackendError, warn


def call(function: Callable[..., tuple[Any, ...]], *arguments: object) -> Any:
    try:
        status, *results = function(*arguments)
    except RuntimeError as error:  # no driver is installed
        raise BackendError(f"CUDA is unavailable: {error}") from error
    if status != driver.CUresult.CUDA_SUCCESS:
        raise BackendError(f"{function.__name__} failed with {status.name}")
    return results[0] if results else None


class Gpu:
    def __init__(self) -> None:
        call(driver.cuInit, 0)
        device, attribute = call(driver.cuDeviceGet, 0), driver.CUdevice_attribute
        self.name = call(driver.cuDeviceGetName, 256, device).split(b"\0")[0].decode()
        major, minor = (
            call(driver.cuDeviceGetAttribute, which, device)
            for which in (
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                attribute.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
            )
        )
        self.compute_capability: int = 10 * major + minor
        # TensorRT works in the primary context.
        self._context = call(driver.cuDevicePrimaryCtxRetain, device)
        self.make_current()
        self.stream = call(
            driver.cuStreamCreate, driver.CUstream_flags.CU_STREAM_NON_BLOCKING.value
        )
        # Waiting for this event sleeps, where waiting for the stream would spin.
        self._done = call(driver.cuEventCreate, driver.CUevent_flags.CU_EVENT_BLOCKING_SYNC.value)

    def make_current(self) -> None:
        """Each thread has a context of its own choosing."""
        call(driver.cuCtxSetCurrent, self._context)

    def wait(self) -> None:
        call(driver.cuEventRecord, self._done, self.stream)
        call(driver.cuEventSynchronize, self._done)


class Buffer:
    """Memory on the GPU, and its pinned twin. `host` is valid only while the buffer lives."""

    def __init__(self, gpu: Gpu, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._gpu, self._size = gpu, math.prod(shape) * np.dtype(dtype).itemsize
        self.device = call(driver.cuMemAlloc, self._size)
        weakref.finalize(self, driver.cuMemFree, self.device)
        self._pinned = call(driver.cuMemAllocHost, self._size)
        weakref.finalize(self, driver.cuMemFreeHost, self._pinned)
        memory = (ctypes.c_byte * self._size).from_address(int(self._pinned))
        self.host = np.frombuffer(memoryview(memory).cast("B"), dtype).reshape(shape)

    def upload(self) -> None:
        call(driver.cuMemcpyHtoDAsync, self.device, self._pinned, self._size, self._gpu.stream)

    def download(self) -> None:
        call(driver.cuMemcpyDtoHAsync, self._pinned, self.device, self._size, self._gpu.stream)

    def fetch(self) -> np.ndarray:
        self.download()
        self._gpu.wait()
        return self.host.copy()


class Replay:
    """Work on the stream, captured once as a CUDA graph, or else enqueued anew each time."""

    def __init__(self, gpu: Gpu, enqueue: Callable[[], None]) -> None:
        self._gpu, self._launch = gpu, enqueue
        enqueue()  # TensorRT sets itself up on its first run, which cannot be captured
        gpu.wait()
        try:
            self._launch = partial(call, driver.cuGraphLaunch, self._captured(enqueue), gpu.stream)
        except BackendError as error:  # some engines, drivers and tools do not allow it
            warn(f"CUDA graph capture is refused, so the engines run directly: {error}")

    def _captured(self, enqueue: Callable[[], None]) -> Any:
        mode = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL
        call(driver.cuStreamBeginCapture, self._gpu.stream, mode)
        with ExitStack() as cleanup:
            try:
                enqueue()
            finally:
                graph = call(driver.cuStreamEndCapture, self._gpu.stream)
                cleanup.callback(driver.cuGraphDestroy, graph)
            executable = call(driver.cuGraphInstantiate, graph, 0)
        weakref.finalize(self, driver.cuGraphExecDestroy, executable)
        return executable

    def run(self) -> None:
        self._launch()
        self._gpu.wait()
