"""Commands as a user runs them, from the start of the process to its end."""

import itertools
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from afrda_bringup.commands.bench.views import SIZE, floor_views
from afrda_bringup.commands.replay.outputs import TABLE_FILE
from afrda_segmentation.images import jpeg_of, write_image
from afrda_training.scoring import hazard_layout

FRAMES_PER_MISSION = 15  # so that the trials take about as long as the other commands


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _timed(*arguments: object) -> dict[str, float]:
    command = [sys.executable, "-P", "-m", "afrda_bringup", *map(str, arguments)]
    start, spent = time.perf_counter(), _children_seconds()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise ChildProcessError(f"afrda {arguments[0]} failed: {done.stderr}")
    return {"seconds": time.perf_counter() - start, "cpu_seconds": _children_seconds() - spent}


def _replayed(recording: Path, out: Path, options: list[object]) -> dict[str, float]:
    times = _timed("replay", recording, "--out", out, *options)
    return times | {"frames": len((out / TABLE_FILE).read_text().splitlines()) - 1}


def _write_labelled(count: int, folder: Path) -> Path:
    """JPEG files in the hazards layout. Returns their folder."""
    photos, labels = folder / hazard_layout.IMAGES, folder / hazard_layout.LABELS
    for one in (photos, labels):
        one.mkdir(parents=True)
    ground, views = np.ones(SIZE[::-1], np.uint8), itertools.cycle(map(jpeg_of, floor_views(SIZE)))
    for index, jpeg in zip(range(count), views, strict=False):
        (photos / f"{index}.jpg").write_bytes(jpeg)
        write_image(labels / f"{index}.png", ground)
    return photos


def run_commands(count: int, model: Path | None, bag: Path, scratch: Path) -> dict[str, Any]:
    """On `count` JPEG files, and on the bag if there is one."""
    photos = _write_labelled(count, labelled := scratch / "labelled")
    options: list[object] = ["--model", model] if model else []
    missions = max(count // FRAMES_PER_MISSION, 1)
    runs = {
        "--help": _timed("--help"),
        "segment, one file": _timed("segment", photos / "0.jpg", "--out", scratch / "1", *options),
        "segment": _timed("segment", photos, "--out", scratch / "masks", *options),
        "evaluate": _timed("evaluate", labelled, *options),
        f"trials, {missions} missions": _timed(
            "trials", "--suite", "dense", "--seeds", missions, "--out", scratch / "trials"
        ),
        "replay, JPEG files": _replayed(photos, scratch / "of files", options),
    }
    runs["segment"]["frames"] = runs["evaluate"]["frames"] = count
    if bag.exists():
        runs["replay, a bag of raw frames"] = _replayed(bag, scratch / "of the bag", options)
    return runs
