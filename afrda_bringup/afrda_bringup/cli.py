"""The afrda command. Heavy imports wait until a command needs them."""

import json
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import track
from rich.table import Table
from typer import Exit, Option

from afrda_segmentation import InputError
from afrda_segmentation.console import new_app, run_app
from afrda_segmentation.segment_files import segment
from afrda_training.commands import evaluate, export, train

ModelOption = Annotated[Path | None, Option(help="A model folder. Default: the shipped one.")]

app = new_app("Drive a Husky through a forest with one camera.")
for command in (segment, train, evaluate, export):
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
    print(
        f"{'Arrived' if result.arrived else 'Did not arrive'} ({result.ending}): "
        f"{result.metres:.1f} m in {result.seconds:.1f} s, {result.contacts} contacts. See {folder}"
    )
    if not result.arrived or result.contacts:
        raise Exit(1)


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


@app.command()
def bench(
    model: ModelOption = None,
    frames: Annotated[int, Option(min=1, help="Timed frames per stage.")] = 200,
    as_json: Annotated[bool, Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Time the segmenter against LR-ASPP MobileNetV3, on 640×480 frames."""
    from afrda_bringup.bench import run_bench

    report = run_bench(model, frames)
    if as_json:
        print(json.dumps(report))
        return
    table = Table("640×480", "Median, ms", "99th percentile, ms")
    for name, median in report["median_ms"].items():
        table.add_row(name, f"{median:.1f}", f"{report['p99_ms'][name]:.1f}")
    Console().print(table)
    print(
        f"The segmenter is {report['speed_ratio']:.2f}× as fast as the baseline "
        f"({report['backend']}, {report['cores']} cores)."
    )


def main() -> None:
    run_app(app, "afrda")
