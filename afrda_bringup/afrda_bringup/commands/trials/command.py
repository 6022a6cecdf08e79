"""The trials command."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table
from typer import Option

from afrda_bringup.commands.scenario import (
    LONGEST_MISSION,
    MISSION_LENGTH,
    FlawsOption,
    HazardOption,
    PhotosOption,
    Scenario,
)
from afrda_bringup.commands.trials import report, results
from afrda_segmentation import InputError
from afrda_segmentation.console import JsonOption, ModelOption
from afrda_simulation.scenery.looks import Look


def trials(
    suite: Annotated[list[str] | None, Option(help="Repeat to name several. Default: all.")] = None,
    seeds: Annotated[int, Option(min=1, max=100_000, help="Missions per suite.")] = 10,
    first_seed: Annotated[int, Option(min=0)] = 0,
    memory: Annotated[bool, Option(help="Whether the planner remembers.")] = True,
    search: Annotated[bool, Option(help="Whether a search turns the POG.")] = True,
    in_gazebo: Annotated[bool, Option("--gazebo", help="With physics and the network.")] = False,
    model: ModelOption = None,
    distance: Annotated[
        float, Option(min=5, max=LONGEST_MISSION, help="In Gazebo.")
    ] = MISSION_LENGTH,
    look: Annotated[Look | None, Option(help="In Gazebo. Default: all but snow, in turn.")] = None,
    hazard: HazardOption = None,
    depth: Annotated[
        bool | None, Option(help="A depth camera, with its flaws. Default: only in its own suites.")
    ] = None,
    photos: PhotosOption = None,
    camera_flaws: FlawsOption = False,
    survey: Annotated[
        float | None,
        Option(min=50, max=10_000, help="Metres of trail to survey by GPS, in the flat simulator."),
    ] = None,
    out: Annotated[
        Path | None, Option(help="A rerun resumes. Default: out/trials, gazebo-trials or surveys.")
    ] = None,
    jobs: Annotated[int, Option(min=1, help="Processes.")] = len(os.sched_getaffinity(0)),
    as_json: JsonOption = False,
) -> None:
    """Run seeded missions in the flat simulator or in Gazebo, and draw each failure."""
    scenario = Scenario(distance, frozenset(hazard or ()), photos, bool(depth), camera_flaws)
    if not in_gazebo and (model or look or scenario != Scenario(depth=bool(depth) and not survey)):
        raise InputError(
            "--model, --distance, --look, --hazard, --photos and --camera-flaws need --gazebo, "
            "and --survey takes no --depth"
        )
    if sum(map(bool, (in_gazebo, survey, suite or not (memory and search)))) > 1:
        raise InputError(
            "choose one of --gazebo, --survey, and the suites (--suite, --no-memory, --no-search)"
        )
    chosen = range(first_seed, first_seed + seeds)
    if in_gazebo:
        from afrda_bringup.commands.trials import gazebo

        missions = gazebo.plan_trials(
            chosen, scenario, look, model, out or Path("out/gazebo-trials")
        )
        _run(missions, jobs, fresh_processes=True)  # Gazebo's network is set once a process
        summary, page = gazebo.summarise(missions), missions[0].file.parents[1] / "index.html"
        report.write_page(summary, [*map(results.load, missions)], page)
        tables, footer = [report.outcomes(summary), report.misses(summary)], f"Report: {page}"
    elif survey:
        from afrda_bringup.commands.trials import survey as surveys

        drives = surveys.plan_trials(chosen, survey, out or Path("out/surveys"))
        _run(drives, jobs, fresh_processes=False)
        summary = surveys.summarise(drives)
        tables, footer = [surveys.table(summary)], ""
    else:
        from afrda_bringup.commands.trials import flat
        from povnav_planner import Settings

        settings = Settings(memory=memory, search=search)
        planned = flat.plan_trials(suite or [], chosen, settings, depth, out or Path("out/trials"))
        _run(planned, jobs, fresh_processes=False)
        summary, failures = flat.summarise(planned), planned[0].out / "failures"
        tables = [report.outcomes(summary)]
        footer = f"Each failure is drawn in {failures}" if failures.exists() else ""
    if as_json:
        print(json.dumps(summary))
        return
    for headings, *rows in tables:
        table = Table(*headings, box=box.SIMPLE_HEAD, padding=0)
        for row in rows:
            table.add_row(*row)
        Console().print(table)
    print(footer)


def _run(planned: Sequence[results.Trial], jobs: int, fresh_processes: bool) -> None:
    finished = results.run_trials(planned, jobs, fresh_processes)
    for _ in track(finished, "Driving", len(planned), console=Console(stderr=True), transient=True):
        pass
