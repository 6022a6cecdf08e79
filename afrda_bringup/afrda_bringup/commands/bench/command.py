"""The bench command."""

import json
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from afrda_segmentation.console import JsonOption, ModelOption

OVERLOAD, FULL_HD, RECORDED_SECONDS = 10, (1920, 1080), 9.0


def _pipeline(
    report: dict[str, Any], model: Path | None, seconds: float, soak: float, bag: Path
) -> dict[str, Any]:
    from afrda_bringup.commands.bench.drivers import Load
    from afrda_bringup.commands.bench.pipeline import run_pipeline
    from afrda_bringup.commands.bench.stages import SEGMENT

    loads = {
        "30 Hz": Load(seconds),
        "best effort": Load(seconds, reliable=False),
        "JPEG": Load(seconds, jpeg=True),
        "1920×1080": Load(seconds, size=FULL_HD),
        "1920×1080, JPEG": Load(seconds, size=FULL_HD, jpeg=True),
        "depth": Load(seconds, depth=True),
        "1 kHz clock": Load(seconds, fast_clock=True),
        "ten times too fast": Load(seconds, OVERLOAD * 1000 / report["median_ms"][SEGMENT]),
        "recording": Load(RECORDED_SECONDS),
    }
    loads = (loads if seconds else {}) | ({"soak": Load(soak)} if soak else {})
    # The stand-in drivers get a fresh process each time, without PyTorch and the baseline in it.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return {
            name: pool.submit(
                run_pipeline, load, model, report["backend"], bag if name == "recording" else None
            ).result()
            for name, load in loads.items()
        }


def _add_ratios(report: dict[str, Any], baseline_ms: float) -> None:
    for run in report["pipeline"].values():
        run["median_to_baseline"] = run["median_ms"] / baseline_ms
    for run in report["commands"].values():
        if "frames" in run:
            run["frames_a_pass"] = run["frames"] * baseline_ms / (1000 * run["seconds"])


def bench(
    model: ModelOption = None,
    backend: Annotated[str, Option(help="auto, tensorrt or onnxruntime.")] = "auto",
    frames: Annotated[int, Option(min=1, help="Timed frames per stage.")] = 200,
    endurance: Annotated[bool, Option("--endurance", help="Also plan a 2 km drive.")] = False,
    pipeline: Annotated[float, Option(min=0, help="Seconds under each load, over ROS.")] = 0,
    commands: Annotated[
        int, Option(min=0, max=10_000, help="Frames to time whole commands on.")
    ] = 0,
    soak: Annotated[float, Option(min=0, help="Seconds at 30 Hz over ROS, to watch memory.")] = 0,
    paper: Annotated[bool, Option("--paper", help="Also time the paper's network.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Time each stage on 640×480 frames, with LR-ASPP MobileNetV3 as the baseline."""
    from afrda_bringup.commands.bench.paper import run_paper
    from afrda_bringup.commands.bench.stages import BASELINE, run_endurance, run_stages
    from afrda_bringup.commands.bench.tables import print_report
    from afrda_bringup.commands.bench.whole_commands import run_commands

    report = run_stages(model, backend, frames)
    report["endurance"] = run_endurance() if endurance else {}
    with tempfile.TemporaryDirectory() as scratch:
        bag = Path(scratch, "drive")
        over_ros = pipeline or soak
        report["pipeline"] = _pipeline(report, model, pipeline, soak, bag) if over_ros else {}
        report["commands"] = run_commands(commands, model, bag, Path(scratch)) if commands else {}
    _add_ratios(report, report["median_ms"][BASELINE])
    report["paper"] = run_paper(model, backend) if paper else {}
    if as_json:
        print(json.dumps(report))
    else:
        print_report(report)
