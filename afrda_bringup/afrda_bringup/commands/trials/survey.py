"""Surveys by GPS, out and home, in the flat simulator."""

from dataclasses import asdict, dataclass
from pathlib import Path

import afrda_simulation
import povnav_planner
from afrda_bringup.commands.trials import results
from afrda_segmentation.images import write_image
from afrda_simulation.flat.survey import Survey, make_survey
from afrda_simulation.map_picture import MapPicture

PICTURE_SIZE = (2000, 3000)
HEADINGS = {
    "surveys": "Surveys",
    "finished": "Finished",
    "contacts": "Contacts",
    "speed": "m/s",
    "on_trail": "% on trail",
    "worst_end_error": "Worst end, m",
}


@dataclass(frozen=True)
class Trial:
    seed: int
    metres: float
    out: Path

    @property
    def file(self) -> Path:
        return self.out / f"survey-{self.metres:g}m" / f"{self.seed}.json"

    def run(self) -> None:
        world = make_survey(self.seed, self.metres)
        survey = Survey(world)
        out, home = survey.go_out(), survey.go_home()
        if not (out.finished and home.finished):
            picture = MapPicture(world.obstacles, world.goal, PICTURE_SIZE)
            name = f"{self.file.parent.name}-{self.seed}.png"
            write_image(self.out / "failures" / name, picture.draw(survey.track, world.robot))
        results.store(self.file, {"out": asdict(out), "home": asdict(home)})


def plan_trials(seeds: range, metres: float, out: Path) -> list[Trial]:
    results.claim(out, (povnav_planner, afrda_simulation))
    return [Trial(seed, metres, out) for seed in seeds]


def summarise(trials: list[Trial]) -> dict[str, results.Row]:
    """Speed is metres of trail a second, so that a detour counts against it."""
    summary = {}
    for way in ("out", "home"):
        legs = [results.load(trial)[way] for trial in trials]
        total = {name: sum(leg[name] for leg in legs) for name in legs[0] if name != "reason"}
        seconds = sum(leg["seconds"] for leg in legs if leg["finished"])
        summary[way] = {
            "surveys": len(legs),
            "finished": total["finished"],
            "contacts": total["contacts"],
            "speed": round(trials[0].metres * total["finished"] / max(seconds, 1e-9), 2),
            "on_trail": round(100 * total["metres_on_trail"] / max(total["metres"], 1e-9), 1),
            "worst_end_error": max(leg["end_error"] for leg in legs),
        }
    return summary


def table(summary: dict[str, results.Row]) -> list[list[str]]:
    rows = [[way, *(str(row[name]) for name in HEADINGS)] for way, row in summary.items()]
    return [["Way", *HEADINGS.values()], *rows]
