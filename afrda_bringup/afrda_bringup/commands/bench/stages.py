"""Each stage in one process: the segmenter against a well-known network, the planner against it."""

import copy
import os
import pickle
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torchvision.models.segmentation import lraspp_mobilenet_v3_large

from afrda_bringup.commands.bench.machine import hardware, resident_megabytes
from afrda_bringup.commands.bench.views import HEIGHT, SIZE, WIDTH
from afrda_segmentation import Segmenter
from afrda_segmentation.backends.cpu import OnnxRuntimeBackend, cpu_session
from afrda_segmentation.images import resize_for_network
from afrda_segmentation.legibility import grey_copy, illegible
from afrda_segmentation.segmentation import interpret
from afrda_simulation.flat.mission import Simulation
from afrda_simulation.flat.suites import long_mission, make_mission
from afrda_training.export import write_graph
from povnav_planner import Tilt

MILESTONES, STEPS_PER_MILESTONE = (200, 2000), 1000
WARM_UP, BURST = 5, 10
FRAMES_PER_MISSION = 30  # one mission has too few steps for a 99th percentile
SEGMENT, BASELINE, STEP = "Segmenter.segment", "LR-ASPP MobileNetV3, graph only", "Planner.step"


class _Baseline(nn.Module):
    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.network = lraspp_mobilenet_v3_large(weights_backbone=None, num_classes=class_count)

    def forward(self, images: Tensor) -> Tensor:
        return self.network(images)["out"]


class _WithFullDepth(Simulation):
    def _depth(self, tilt: Tilt) -> np.ndarray:
        return cv2.resize(super()._depth(tilt), SIZE, interpolation=cv2.INTER_NEAREST)


def _take_turns(drives: Sequence[Simulation], steps: int) -> None:
    """So that a change of load falls on all of them."""
    for _ in range(steps):
        if any(plan.state.is_final for plan in [drive.step() for drive in drives]):
            break


def _depth_step_ratio(steps: int) -> float:
    mission = make_mission("dense", 0)
    drives = _WithFullDepth(replace(mission, depth=True)), Simulation(mission)
    _take_turns(drives, steps)
    with_depth, without = (np.median(drive.step_seconds) for drive in drives)
    return float(with_depth / without)


def _milliseconds(stages: dict[str, Callable[[], object]], count: int) -> dict[str, list[float]]:
    """Stages take turns in bursts, so that a change of load falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in stages}
    for done in range(0, count, BURST):
        for name, stage in stages.items():
            for _ in range(1 if done else WARM_UP):
                stage()
            for _ in range(min(BURST, count - done)):
                start = time.perf_counter()
                stage()
                times[name].append(1000 * (time.perf_counter() - start))
    return times


def _parts(segmenter: Segmenter, rgb: np.ndarray) -> dict[str, Callable[[], object]]:
    """On a GPU, resizing and deciding are inside one CUDA graph, and cannot be timed apart."""
    manifest, backend = segmenter.manifest, segmenter.backend
    size = manifest.input_width, manifest.input_height
    resized = resize_for_network(rgb, *size)
    probabilities = backend.probabilities(resized)
    network: dict[str, Callable[[], object]] = {
        "of which checking the frame": lambda: illegible(grey_copy(rgb)),
        "of which the network": lambda: backend.probabilities(resized),
    }
    if not isinstance(backend, OnnxRuntimeBackend):
        return network
    return {
        "of which resizing": lambda: resize_for_network(rgb, *size),
        **network,
        "of which deciding": lambda: interpret(probabilities, manifest, (WIDTH, HEIGHT)),
    }


def run_stages(model: Path | None, backend: str, frames: int) -> dict[str, Any]:
    cv2.setNumThreads(1)  # as in the nodes
    without = resident_megabytes(os.getpid())
    segmenter = Segmenter(model, backend)
    megabytes = resident_megabytes(os.getpid()) - without
    coarse = np.random.default_rng(0).integers(0, 256, (HEIGHT // 4, WIDTH // 4, 3), np.uint8)
    rgb = cv2.resize(coarse, (WIDTH, HEIGHT))
    tensor = np.ascontiguousarray(rgb.transpose(2, 0, 1)[None], np.float32) / 255
    with tempfile.TemporaryDirectory() as scratch:
        graph = Path(scratch) / "baseline.onnx"
        write_graph(_Baseline(len(segmenter.manifest.classes)), torch.from_numpy(tensor), graph)
        baseline = cpu_session(graph)
    stages = {
        SEGMENT: lambda: segmenter.segment(rgb),
        **_parts(segmenter, rgb),
        BASELINE: lambda: baseline.run(None, {"rgb": tensor}),
    }
    times = _milliseconds(stages, frames)
    times[STEP] = []
    for seed in range(1 + frames // FRAMES_PER_MISSION):
        drive = Simulation(make_mission("dense", seed))
        drive.run()
        times[STEP] += [1000 * seconds for seconds in drive.step_seconds]
    return {
        "cores": len(os.sched_getaffinity(0)),
        "hardware": hardware(),
        "backend": segmenter.backend.name,
        "backend_reason": segmenter.backend_reason,
        "segmenter_megabytes": megabytes,
        "median_ms": {name: float(np.median(values)) for name, values in times.items()},
        "p99_ms": {name: float(np.percentile(values, 99)) for name, values in times.items()},
        "speed_ratio": float(np.median(times[BASELINE]) / np.median(times[SEGMENT])),
        "step_to_baseline": {
            name: float(np.percentile(times[STEP], rank) / np.median(times[BASELINE]))
            for name, rank in (("median", 50), ("p99", 99))
        },
        "step_share": float(np.median(times[STEP]) / np.median(times[SEGMENT])),
        "depth_step_ratio": _depth_step_ratio(frames),
    }


def run_endurance() -> dict[int, dict[str, float]]:
    """The planner's cost at two distances into one drive through sparse forest."""
    drive, drives = Simulation(long_mission(MILESTONES[-1] + STEPS_PER_MILESTONE / 5)), {}
    for metres in MILESTONES:
        while drive.pose.x < metres:
            if (plan := drive.step()).state.is_final:
                raise RuntimeError(f"the drive ended at {drive.pose.x:.0f} m: {plan.reason}")
        drives[metres] = copy.deepcopy(drive)
    _take_turns(list(drives.values()), STEPS_PER_MILESTONE)
    return {
        metres: {
            "median_ms": 1000 * float(np.median(one.step_seconds[-STEPS_PER_MILESTONE:])),
            "state_bytes": len(pickle.dumps(one.planner)),
        }
        for metres, one in drives.items()
    }
