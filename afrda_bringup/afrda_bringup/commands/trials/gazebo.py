"""Missions in Gazebo, driven by the network's view of the camera."""

import math
from collections import Counter, defaultdict, deque
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

import afrda_segmentation
import afrda_simulation
import povnav_planner
from afrda_bringup.commands.mission import started_mission
from afrda_bringup.commands.scenario import Scenario
from afrda_bringup.commands.trials import results
from afrda_bringup.commands.video import PANEL, titled
from afrda_bringup.launch_arguments import IMAGE_TOPIC
from afrda_segmentation import Segmenter, model_folder
from afrda_segmentation.drawing import overlay
from afrda_segmentation.encodings import rgb_of
from afrda_segmentation.images import find_images, write_image
from afrda_simulation.forest import Forest
from afrda_simulation.gazebo.husky import CAMERA, FRAME_PERIOD, ROBOT
from afrda_simulation.gazebo.sightings import Sightings
from afrda_simulation.map_picture import MapPicture
from afrda_simulation.obstacles import Kind
from afrda_simulation.scenery.looks import TRIAL_LOOKS, Look

DENSITIES = (5.0, 10.0)  # trunks per 100 m²
MAP_SIZE = (360, 560)
SECONDS_SHOWN = 3  # before a failure
COUNTED = "falls", "limb_contacts", "gave_way_to_nothing"


@dataclass(frozen=True)
class Trial:
    seed: int
    scenario: Scenario
    look: Look | None
    model: Path
    out: Path

    @property
    def file(self) -> Path:
        words = ["gazebo", f"{self.scenario.distance:g}m", self.look, *self.scenario.additions]
        return self.out / "-".join(filter(None, words)) / str(self.seed) / "result.json"

    def forest(self) -> Forest:
        density = np.random.default_rng([self.seed, 4]).uniform(*DENSITIES)
        look = self.look or TRIAL_LOOKS[self.seed % len(TRIAL_LOOKS)]
        return self.scenario.forest(self.seed, look, density)

    def run(self) -> None:
        forest, folder = self.forest(), self.file.parent
        sightings, frames_a_second = Sightings(forest, CAMERA), round(1 / FRAME_PERIOD)
        recent: deque[list[np.ndarray]] = deque(maxlen=SECONDS_SHOWN * frames_a_second + 1)
        views = (IMAGE_TOPIC, "navigability")
        parameters = self.scenario.parameters(model=str(self.model), threads=1)
        with started_mission(forest, views, folder / "logs", parameters) as mission:
            referee = mission.referee
            for stamp, (rgb, mask) in mission.drive():
                if stance := referee.stance_at(stamp):
                    sightings.judge(mask[..., 0], stance)
                recent.append([rgb, mask[..., 0]])
            outcome, track = mission.outcome(forest.goal), referee.track(math.inf)
        picture = MapPicture(forest.obstacles, forest.goal, MAP_SIZE, forest.trail)
        write_image(folder / "map.png", picture.draw(track, ROBOT))
        if outcome.contacts or not outcome.arrived:
            shown = list(enumerate(list(recent)[::-frames_a_second]))[::-1]
            panels = [titled(overlay(*view), PANEL, f"{ago} s before") for ago, view in shown]
            if mission.observer.is_in_doubt or not panels:
                last = rgb_of(mission.observer.latest[IMAGE_TOPIC])
                panels.append(titled(last, PANEL, "The last frame"))
            write_image(folder / "failure.png", np.hstack(panels))
        puddles = forest.obstacles.of_kind(Kind.PUDDLE)
        details = mission.details() | {
            "wet": min(puddles.gap_to(ROBOT, pose) for pose in track) < 0,
            "sightings": sightings.by_kind(),
        }
        results.store(self.file, asdict(outcome) | details)


def plan_trials(
    seeds: range, scenario: Scenario, look: Look | None, model: Path | None, out: Path
) -> list[Trial]:
    folder = Segmenter(model).folder.absolute()
    trials = [Trial(seed, scenario, look, folder, out) for seed in seeds]
    trials[0].forest()  # refuses what cannot be built, before anything is written
    files = [folder / model_folder.GRAPH_FILE, folder / model_folder.MANIFEST_FILE]
    results.claim(out, (povnav_planner, afrda_simulation, afrda_segmentation), files)
    if scenario.photos:
        results.claim(trials[0].file.parents[1], (), find_images(scenario.photos))
    return trials


def summarise(trials: list[Trial]) -> dict[str, results.Row]:
    rows = [*map(results.load, trials)]
    groups = {look.value: [row for row in rows if row["look"] == look] for look in Look}
    return {
        name: results.totals(group)
        | {key: sum(row[key] for row in group) for key in COUNTED}
        | {"through_puddles": sum(row["wet"] for row in group), "sightings": _sightings(group)}
        for name, group in (groups | {"all": rows}).items()
        if group
    }


def _sightings(rows: list[results.Row]) -> dict[str, Counter[str]]:
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for kind, counts in row["sightings"].items():
            kinds[kind].update(counts)
    return dict(sorted(kinds.items()))
