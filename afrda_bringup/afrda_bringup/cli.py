"""The afrda command. Heavy imports wait until a command needs them."""

import json
import os
from pathlib import Path
from typing import Annotated

from rich import box
from rich.console import Console
from rich.progress import track
from rich.table import Table
from typer import Exit, Option

from afrda_bringup.bench.command import bench
from afrda_segmentation import InputError
from afrda_segmentation.console import JsonOption, ModelOption, new_app, run_app
from afrda_segmentation.segment_files import segment
from afrda_training.commands import evaluate, export, train

app = new_app("Drive a Husky through a forest with one camera.")
for command in (segment, train, evaluate, export, bench):
    app.command()(command)


@app.command()
def demo(
    seed: Annotated[int, Option(min=0, help="Which forest.")] = 0,
    out: Annotated[Path | None, Option(help="A new folder. Default: out/demo-SEED.")] = None,
    distance: Annotated[float, Option(min=5, max=50, help="Metres to the goal.")] = 20.0,
    model: ModelOption = None,
) -> None:
    """Drive through a generated Gazebo forest, and write a video and result.json."""
    from afrda_bringup.demo import default_folder, run_demo

    folder = out or default_folder(seed)
    result = run_demo(seed, distance, folder, model)
    verdict = "Arrived" if result.arrived else f"Did not arrive ({result.ending}, {result.reason})"
    print(
        f"{verdict}: "
        f"{result.metres:.1f} m in {result.seconds:.1f} s, {result.contacts} contacts. See {folder}"
    )
    if not result.arrived or result.contacts:
        raise Exit(1)


@app.command()
def trials(
    suite: Annotated[list[str] | None, Option(help="Repeat to name several. Default: all.")] = None,
    seeds: Annotated[int, Option(min=1, max=100_000, help="Missions per suite.")] = 10,
    first_seed: Annotated[int, Option(min=0)] = 0,
    memory: Annotated[bool, Option(help="Whether the planner remembers.")] = True,
    out: Annotated[Path, Option(help="Results and failures. A rerun resumes.")] = Path(
        "out/trials"
    ),
    jobs: Annotated[int, Option(min=1, help="Processes.")] = len(os.sched_getaffinity(0)),
    as_json: JsonOption = False,
) -> None:
    """Run seeded 20 m missions in the flat simulator, and draw each failure."""
    from afrda_bringup.trials import plan_trials, run_trials, summarise

    planned = plan_trials(suite or [], range(first_seed, first_seed + seeds), memory, out)
    progress = Console(stderr=True)
    for _ in track(
        run_trials(planned, jobs), "Driving", len(planned), console=progress, transient=True
    ):
        pass
    summary = summarise(planned)
    if as_json:
        print(json.dumps(summary))
        return
    table = Table(
        "Suite",
        "Runs",
        "Arrived",
        "Contacts",
        "Timeouts",
        "Made good, m/s",
        "Least gap, m",
        "Step, ms",
        box=box.SIMPLE_HEAD,
        padding=0,
    )
    for name, row in summary.items():
        table.add_row(name, *map(str, row.values()))
    Console().print(table)
    if (out / "failures").exists():
        print(f"Each failure is drawn in {out / 'failures'}")


@app.command()
def render(
    out: Annotated[Path, Option(help="A new folder for the frames.")],
    first_seed: Annotated[int, Option(min=0, help="The first forest's seed.")] = 1000,
    forests: Annotated[int, Option(min=1, help="How many forests.")] = 24,
    frames: Annotated[int, Option(min=1, help="Frames per forest.")] = 40,
) -> None:
    """Render labelled Gazebo frames for training, in YCOR's layout."""
    from afrda_bringup.rendered_frames import render_forest

    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty. Choose another --out.")
    for seed in track(range(first_seed, first_seed + forests), "Rendering"):
        render_forest(seed, frames, out)


def main() -> None:
    run_app(app, "afrda")
