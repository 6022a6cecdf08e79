"""Missions on exact masks, in the flat simulator."""

import statistics
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import cv2

import afrda_simulation
import povnav_planner
from afrda_bringup.commands.trials import results
from afrda_segmentation import InputError
from afrda_segmentation.images import write_image
from afrda_simulation.flat.mission import Simulation
from afrda_simulation.flat.suites import SUITES, make_mission
from afrda_simulation.map_picture import MapPicture
from povnav_planner import Settings

PICTURE_SIZE = (700, 900)


@dataclass(frozen=True)
class Trial:
    suite: str
    seed: int
    settings: Settings
    depth: bool | None  # None leaves it to the suite
    out: Path

    @property
    def file(self) -> Path:
        without = [
            f"-no-{part}" for part in ("memory", "search") if not getattr(self.settings, part)
        ]
        with_depth = {None: "", True: "-depth", False: "-no-depth"}[self.depth]
        return self.out / "".join([self.suite, *without, with_depth]) / f"{self.seed}.json"

    def run(self) -> None:
        mission = make_mission(self.suite, self.seed)
        mission = mission if self.depth is None else replace(mission, depth=self.depth)
        simulation = Simulation(mission, self.settings)
        outcome = simulation.run()
        if not outcome.arrived:
            picture = MapPicture(mission.obstacles, mission.goal, PICTURE_SIZE)
            drawn = picture.draw(simulation.track, mission.robot)
            caption = f"{outcome.ending}: {outcome.reason}"
            cv2.putText(drawn, caption, (10, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0))
            write_image(self.out / "failures" / f"{self.file.parent.name}-{self.seed}.png", drawn)
        step_ms = 1000 * statistics.median(simulation.step_seconds)
        measures = {"step_ms": step_ms, "on_trail": simulation.share_on_trail}
        results.store(self.file, {**asdict(outcome), **measures})


def plan_trials(
    suites: list[str], seeds: range, settings: Settings, depth: bool | None, out: Path
) -> list[Trial]:
    if unknown := [name for name in suites if name not in SUITES]:
        raise InputError(f"no suite '{unknown[0]}'. The suites are {', '.join(SUITES)}")
    results.claim(out, (povnav_planner, afrda_simulation))
    return [
        Trial(suite, seed, settings, depth, out)
        for suite in dict.fromkeys(suites or SUITES)
        for seed in seeds
    ]


def _on_trail(rows: list[results.Row]) -> results.Row:
    if rows[0]["on_trail"] is None:
        return {}
    metres = sum(row["on_trail"] * row["metres"] for row in rows)
    return {"on_trail": round(100 * metres / max(sum(row["metres"] for row in rows), 1e-9), 1)}


def summarise(trials: list[Trial]) -> dict[str, results.Row]:
    by_suite: dict[str, list[results.Row]] = {}
    for trial in trials:
        by_suite.setdefault(trial.suite, []).append(results.load(trial))
    return {
        suite: results.totals(rows)
        | {"step_ms": round(statistics.median(row["step_ms"] for row in rows), 1)}
        | _on_trail(rows)
        for suite, rows in by_suite.items()
    }
