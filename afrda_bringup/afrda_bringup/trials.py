"""Many seeded missions in the flat simulator, kept one file each so that a run can resume."""

import hashlib
import json
import multiprocessing
import statistics
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import cv2

import afrda_simulation
import povnav_planner
from afrda_segmentation import InputError
from afrda_segmentation.images import write_image
from afrda_simulation.flat.mission import Simulation
from afrda_simulation.flat.suites import SUITES, make_mission
from afrda_simulation.map_picture import MapPicture
from povnav_planner import Settings

FORMAT_VERSION = 1
PICTURE_SIZE = (700, 900)


@dataclass(frozen=True)
class Trial:
    suite: str
    seed: int
    memory: bool
    out: Path

    @property
    def file(self) -> Path:
        return self.out / f"{self.suite}{'' if self.memory else '-no-memory'}" / f"{self.seed}.json"

    def run(self) -> None:
        cv2.setNumThreads(1)
        mission = make_mission(self.suite, self.seed)
        simulation = Simulation(mission, Settings(memory=self.memory))
        outcome = simulation.run()
        if not outcome.arrived:
            picture = MapPicture(mission.obstacles, mission.goal, PICTURE_SIZE)
            drawn = picture.draw(simulation.track, mission.robot)
            caption = f"{outcome.ending}: {outcome.reason}"
            cv2.putText(drawn, caption, (10, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0))
            write_image(self.out / "failures" / f"{self.file.parent.name}-{self.seed}.png", drawn)
        step_ms = 1000 * statistics.median(simulation.step_seconds)
        self.file.parent.mkdir(parents=True, exist_ok=True)
        partial = self.file.with_suffix(".partial")
        partial.write_text(json.dumps({**asdict(outcome), "step_ms": step_ms}))
        partial.replace(self.file)


def plan_trials(suites: list[str], seeds: range, memory: bool, out: Path) -> list[Trial]:
    if unknown := [name for name in suites if name not in SUITES]:
        raise InputError(f"no suite '{unknown[0]}'. The suites are {', '.join(SUITES)}")
    _claim(out)
    return [
        Trial(suite, seed, memory, out)
        for suite in dict.fromkeys(suites or SUITES)
        for seed in seeds
    ]


def _claim(out: Path) -> None:
    """Refuse to resume results of other code, which the table would pass off as this code's."""
    folders = (Path(package.__path__[0]) for package in (povnav_planner, afrda_simulation))
    sources = b"".join(path.read_bytes() for one in folders for path in sorted(one.rglob("*.py")))
    stamp = json.dumps(
        {"format_version": FORMAT_VERSION, "code": hashlib.sha256(sources).hexdigest()}
    )
    marker = out / "trials.json"
    if marker.exists() and marker.read_text() != stamp:
        raise InputError(
            f"{out} holds trials of another version of the code. Choose another --out."
        )
    out.mkdir(parents=True, exist_ok=True)
    marker.write_text(stamp)


def run_trials(trials: list[Trial], jobs: int) -> Iterator[None]:
    """Yield once for each trial, as it is found done or finishes."""
    waiting = [trial for trial in trials if not trial.file.exists()]
    yield from [None] * (len(trials) - len(waiting))
    with multiprocessing.get_context("spawn").Pool(jobs) as pool:
        yield from pool.imap_unordered(Trial.run, waiting)


def summarise(trials: list[Trial]) -> dict[str, dict[str, Any]]:
    by_suite: dict[str, list[dict[str, Any]]] = {}
    for trial in trials:
        by_suite.setdefault(trial.suite, []).append(json.loads(trial.file.read_text()))
    return {
        suite: {
            "missions": len(rows),
            "arrivals": sum(row["arrived"] for row in rows),
            "contacts": sum(row["contacts"] for row in rows),
            "timeouts": sum(row["ending"] == "timeout" for row in rows),
            "speed_made_good": round(statistics.mean(row["speed_made_good"] for row in rows), 2),
            "least_clearance": round(min(row["least_clearance"] for row in rows), 2),
            "step_ms": round(statistics.median(row["step_ms"] for row in rows), 1),
        }
        for suite, rows in by_suite.items()
    }
