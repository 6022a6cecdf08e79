"""Results, kept one file a mission so that a run can resume."""

import hashlib
import json
import multiprocessing
import statistics
from collections.abc import Iterable, Iterator, Sequence
from operator import methodcaller
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

import cv2
from threadpoolctl import threadpool_limits

from afrda_segmentation import InputError
from afrda_segmentation.files import replacing
from afrda_simulation.children import die_with_parent

FORMAT_VERSION = 1
Row = dict[str, Any]


class Trial(Protocol):
    @property
    def file(self) -> Path: ...

    def run(self) -> None: ...


def claim(out: Path, packages: Iterable[ModuleType], files: Iterable[Path] = ()) -> None:
    """Refuse to resume results of other code, which the table would pass off as this code's."""
    code = [path for one in packages for path in sorted(Path(one.__path__[0]).rglob("*.py"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in (*code, *files)))
    stamp = json.dumps({"format_version": FORMAT_VERSION, "code": digest.hexdigest()})
    marker = out / "trials.json"
    if marker.exists() and marker.read_text() != stamp:
        raise InputError(
            f"{out} holds trials of another version of the code or model. Choose another --out."
        )
    out.mkdir(parents=True, exist_ok=True)
    marker.write_text(stamp)


def store(file: Path, row: Row) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as stream:
        stream.write(json.dumps(row).encode())


def load(trial: Trial) -> Row:
    return json.loads(trial.file.read_text())


def _start_worker() -> None:
    die_with_parent()
    # The arrays are small, and idle threads would spin against the other missions.
    cv2.setNumThreads(1)
    threadpool_limits(1)


def run_trials(trials: Sequence[Trial], jobs: int, fresh_processes: bool) -> Iterator[None]:
    """Yield once for each trial, as it is found done or finishes."""
    waiting = [trial for trial in trials if not trial.file.exists()]
    yield from [None] * (len(trials) - len(waiting))
    each = 1 if fresh_processes else None
    with multiprocessing.get_context("spawn").Pool(
        jobs, _start_worker, maxtasksperchild=each
    ) as pool:
        yield from pool.imap_unordered(methodcaller("run"), waiting)


def totals(rows: list[Row]) -> Row:
    return {
        "missions": len(rows),
        "arrivals": sum(row["arrived"] for row in rows),
        "contacts": sum(row["contacts"] for row in rows),
        "timeouts": sum(row["ending"] == "timeout" for row in rows),
        "speed_made_good": round(statistics.mean(row["speed_made_good"] for row in rows), 2),
        "least_clearance": round(min(row["least_clearance"] for row in rows), 2),
    }
