"""Building TensorRT engines, with tensorrt 10 or 11 or with tensorrt-rtx, and caching them."""

import hashlib
import importlib
import importlib.util
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from afrda_segmentation.errors import BackendError
from afrda_segmentation.files import replacing

Engine = TypeVar("Engine")
DIGEST_BYTES = 32


def cache_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("AFRDA_HOME") or cache / "afrda") / "engines"


class EngineBuilder:
    def __init__(self, compute_capability: int, module: str | None = None) -> None:
        """The capability is as NVIDIA abbreviates it: 75 for an RTX 2060."""
        module = module or ("tensorrt" if importlib.util.find_spec("tensorrt") else "tensorrt_rtx")
        self.trt: Any = importlib.import_module(module)
        self.logger = self.trt.Logger(self.trt.Logger.ERROR)
        self.version, self._capability = f"{module} {self.trt.__version__}", compute_capability

    def build(self, graph: bytes) -> bytes:
        trt, builder = self.trt, self.trt.Builder(self.logger)
        # Precision comes from the graph. The flag is given by name, since its value changed in 11.
        network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
        parser = trt.OnnxParser(network, self.logger)
        if not parser.parse(graph):
            raise BackendError(f"{self.version} cannot read the graph: {parser.get_error(0)}")
        config = builder.create_builder_config()
        if hasattr(config, "set_compute_capability"):  # tensorrt-rtx leaves out Turing unless told
            target = getattr(trt.ComputeCapability, f"SM{self._capability}", None)
            config.num_compute_capabilities = 1
            if target is None or not config.set_compute_capability(target, 0):
                raise BackendError(f"{self.version} has no support for SM {self._capability}")
        plan = builder.build_serialized_network(network, config)
        if plan is None:
            raise BackendError(f"{self.version} could not build an engine: see its log above")
        return bytes(plan)


def cached_engine(
    graph: bytes, gpu: str, builder: EngineBuilder, load: Callable[[bytes], Engine | None]
) -> Engine:
    """An entry's checksum covers its key too, so a damaged or a foreign one is built again."""
    key = hashlib.sha256(f"{gpu}\n{builder.version}\n".encode() + graph).digest()
    path = cache_folder() / f"{key.hex()}.engine"
    with suppress(OSError):
        stored = path.read_bytes()
        digest, plan = stored[:DIGEST_BYTES], stored[DIGEST_BYTES:]
        if digest == hashlib.sha256(key + plan).digest() and (engine := load(plan)) is not None:
            return engine
    plan = builder.build(graph)
    if (engine := load(plan)) is None:
        raise BackendError(f"{builder.version} cannot load the engine that it built for {gpu}")
    with suppress(OSError):  # a read-only home only costs the build at each start
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as stream:
            stream.write(hashlib.sha256(key + plan).digest() + plan)
    return engine
