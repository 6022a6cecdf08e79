"""The paper's network as its authors ran it, beside its fastest export and the robot's model."""

import statistics
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from afrda_bringup.commands.bench.views import HEIGHT, WIDTH
from afrda_segmentation import Segmenter
from afrda_segmentation.images import resize_for_network
from afrda_segmentation.model_folder import Manifest
from afrda_training.export import write_model_folder
from afrda_training.published.command import FOREST, whole_cells
from afrda_training.published.network import PublishedAfrda

REPEATS = 3


def _median_milliseconds(work: Callable[[], object]) -> float:
    work()
    return 1000 * statistics.median(timeit.repeat(work, repeat=REPEATS, number=1))


def run_paper(model: Path | None, backend: str) -> dict[str, float]:
    """The weights are random, which costs the same time."""
    classes, device = FOREST.classes, "cuda" if torch.cuda.is_available() else "cpu"
    network = PublishedAfrda("mit-b5", len(classes.names), FOREST.window, afr=True).eval()
    rgb = np.random.default_rng(0).integers(0, 256, (HEIGHT, WIDTH, 3), np.uint8)

    @torch.no_grad()
    def sliding() -> object:
        frame = torch.from_numpy(resize_for_network(rgb, *FOREST.size))[None].to(device)
        return network(frame).cpu()

    network.to(device)
    times = {f"MiT-B5 AFRDA, 60 passes, PyTorch on {device}": _median_milliseconds(sliding)}
    network.cpu().window, (width, height) = None, whole_cells(FOREST.size)
    manifest = Manifest(input_width=width, input_height=height, threshold=0.5, **dict(classes))
    with tempfile.TemporaryDirectory() as scratch:
        write_model_folder(network, manifest, Path(scratch) / "model")
        exported, small = Segmenter(Path(scratch) / "model", backend), Segmenter(model, backend)
    return times | {
        f"The same in a single pass, {exported.backend.name}": _median_milliseconds(
            lambda: exported.segment(rgb)
        ),
        f"{small.folder.name}, {small.backend.name}": _median_milliseconds(
            lambda: small.segment(rgb)
        ),
    }
