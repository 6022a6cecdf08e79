"""The bench command."""

import json
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, Any

from rich.console import Console
from rich.table import Table
from typer import Option

from afrda_segmentation.console import JsonOption, ModelOption

CAMERA_RATE, OVERLOAD, FULL_HD = 30, 10, (1920, 1080)


def _pipeline(
    report: dict[str, Any], model: Path | None, seconds: float, soak: float
) -> dict[str, Any]:
    from afrda_bringup.commands.bench.pipeline import Load, run_pipeline
    from afrda_bringup.commands.bench.stages import HEIGHT, SEGMENT, WIDTH

    size, capacity = (WIDTH, HEIGHT), 1000 / report["median_ms"][SEGMENT]
    loads = {
        "30 Hz": Load(CAMERA_RATE, size, seconds),
        "30 Hz, best effort": Load(CAMERA_RATE, size, seconds, reliable=False),
        "ten times too fast": Load(OVERLOAD * capacity, size, seconds),
        "30 Hz, 1920×1080": Load(CAMERA_RATE, FULL_HD, seconds),
    }
    loads = loads if seconds else {}
    loads |= {"30 Hz, soak": Load(CAMERA_RATE, size, soak)} if soak else {}
    # The stand-in drivers get a fresh process each time, without PyTorch and the baseline in it.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return {
            name: pool.submit(run_pipeline, load, model, report["backend"]).result()
            for name, load in loads.items()
        }


def _print(report: dict[str, Any]) -> None:
    machine = report["hardware"]
    print(", ".join([f"{machine['cores']} cores of {machine['cpu']}", *machine["gpus"]]))
    print(f"Using {report['backend']}, because {report['backend_reason']}")
    table = Table("640×480", "Median, ms", "99th percentile, ms")
    for name, median in report["median_ms"].items():
        table.add_row(name, f"{median:.1f}", f"{report['p99_ms'][name]:.1f}")
    Console().print(table)
    step = report["step_to_baseline"]
    print(
        f"The segmenter is {report['speed_ratio']:.2f}× as fast as the baseline, "
        f"and takes {report['segmenter_megabytes']:.0f} MB.\n"
        f"A planning step in dense forest takes {report['step_share']:.2f}× the segmenter's time.\n"
        f"Against the baseline's median, its median is {step['median']:.3f}× "
        f"and its 99th percentile {step['p99']:.2f}×."
    )
    for metres, cost in report["endurance"].items():
        print(f"After {metres} m: {cost['median_ms']:.2f} ms a step, {cost['state_bytes']:,} bytes")
    for name, milliseconds in report["paper"].items():
        print(f"{name}: {milliseconds:,.1f} ms a frame")
    if report["pipeline"]:
        table = Table(
            "Frame to cmd_vel",
            "Sent, Hz",
            "Served, %",
            "Median, ms",
            "99th percentile, ms",
            "Nodes at start, middle and end, MB",
        )
        for name, run in report["pipeline"].items():
            figures = run["sent_hz"], 100 * run["served_share"], run["median_ms"], run["p99_ms"]
            totals = (
                f"{sum(sample):.0f}" for sample in zip(*run["megabytes"].values(), strict=True)
            )
            table.add_row(name, *(f"{figure:.1f}" for figure in figures), ", ".join(totals))
        Console().print(table)


def bench(
    model: ModelOption = None,
    backend: Annotated[str, Option(help="auto, tensorrt or onnxruntime.")] = "auto",
    frames: Annotated[int, Option(min=1, help="Timed frames per stage.")] = 200,
    endurance: Annotated[bool, Option("--endurance", help="Also plan a 2 km drive.")] = False,
    pipeline: Annotated[
        float, Option(min=0, help="Seconds under each of four loads, over ROS.")
    ] = 0,
    soak: Annotated[float, Option(min=0, help="Seconds at 30 Hz over ROS, to watch memory.")] = 0,
    paper: Annotated[bool, Option("--paper", help="Also time the paper's network.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Time each stage on 640×480 frames, with LR-ASPP MobileNetV3 as the baseline."""
    from afrda_bringup.commands.bench.paper import run_paper
    from afrda_bringup.commands.bench.stages import run_endurance, run_stages

    report = run_stages(model, backend, frames)
    report["endurance"] = run_endurance() if endurance else {}
    report["pipeline"] = _pipeline(report, model, pipeline, soak) if pipeline or soak else {}
    report["paper"] = run_paper(model, backend) if paper else {}
    if as_json:
        print(json.dumps(report))
    else:
        _print(report)
