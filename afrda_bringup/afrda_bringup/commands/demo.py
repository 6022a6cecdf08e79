"""One Gazebo mission, filmed."""

import itertools
import json
import math
import signal
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
from rich.progress import Progress

from afrda_bringup.commands import video
from afrda_bringup.commands.gps_survey import survey
from afrda_bringup.commands.mission import started_mission
from afrda_bringup.commands.scenario import Scenario
from afrda_bringup.launch_arguments import IMAGE_TOPIC
from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.drawing import colour_classes
from afrda_segmentation.images import write_image
from afrda_simulation.forest import Forest
from afrda_simulation.gazebo.husky import ROBOT
from afrda_simulation.map_picture import MapPicture
from afrda_simulation.scoring import Outcome

VIEWS = (IMAGE_TOPIC, "classes", "navigability", "plan_image")


def default_folder(seed: int) -> Path:
    repeats = (Path(f"out/demo-{seed}-{repeat}") for repeat in itertools.count(2))
    return next(
        path for path in itertools.chain([Path(f"out/demo-{seed}")], repeats) if not path.exists()
    )


def run_demo(
    forest: Forest, scenario: Scenario, out: Path, model: Path | None, record: bool, gps: bool
) -> list[Outcome]:
    """The outcome of the drive and, after a survey by GPS, that of the way home."""
    for name in ("result.json", "demo.mp4", "map.png", "route.gpx", "bag"):
        if (out / name).exists():
            raise InputError(f"{out / name} exists. Choose another --out.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the video is closed
    began, manifest = time.monotonic(), Segmenter(model).manifest
    parameters = scenario.parameters(**{"model": str(model.resolve())} if model else {})
    bag = out / "bag" if record else None
    picture = MapPicture(forest.obstacles, forest.goal, video.MAP_SIZE, forest.trail)
    with Progress() as progress:
        task = progress.add_task("Starting Gazebo and the nodes", total=forest.goal[0])
        with (
            started_mission(forest, VIEWS, out / "logs", parameters, bag) as mission,
            video.VideoWriter(out / "demo.mp4") as film,
        ):
            observer, referee = mission.observer, mission.referee
            outcomes: list[Outcome] = []
            frames = survey(mission, out / "route.gpx", outcomes) if gps else mission.drive()
            for stamp, (rgb, classes, navigability, plan) in frames:
                coloured = colour_classes(classes[..., 0], manifest)
                views = video.four_panels(rgb, coloured, navigability, plan, observer.reason)
                seconds = max(stamp - mission.started, 0)
                caption = f"True pose   {seconds:.1f} s   {referee.contacts} contacts"
                above = picture.draw(referee.track(stamp), ROBOT, observer.route)
                film.write(np.hstack([views, video.titled(above, video.MAP_SIZE, caption)]), stamp)
                doing = f"{observer.state:<10}"
                progress.update(task, description=doing, completed=referee.latest_pose.x)
            outcome, *home = outcomes or [mission.outcome(forest.goal)]
            write_image(out / "map.png", picture.draw(referee.track(math.inf), ROBOT))
    details = mission.details() | {
        "goal": forest.goal,
        "wall_seconds": round(time.monotonic() - began, 1),
    }
    details |= {"home": asdict(home[0])} if home else {}
    (out / "result.json").write_text(json.dumps({**asdict(outcome), **details}, indent=2) + "\n")
    return [outcome, *home]
