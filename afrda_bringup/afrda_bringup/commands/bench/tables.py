"""The bench's report, for people."""

from typing import Any

from rich.console import Console
from rich.table import Table

Report = dict[str, Any]


def _print_table(headings: tuple[str, ...], rows: dict[str, tuple[str, ...]]) -> None:
    table = Table(*headings)
    for name, cells in rows.items():
        table.add_row(name, *cells)
    if rows:
        Console().print(table)


def _percent(cores: dict[str, float]) -> str:
    return " + ".join(f"{100 * share:.0f}" for share in cores.values())


def _print_stages(report: Report) -> None:
    _print_table(
        ("640×480", "Median, ms", "99th percentile, ms"),
        {
            name: (f"{median:.1f}", f"{report['p99_ms'][name]:.1f}")
            for name, median in report["median_ms"].items()
        },
    )
    step = report["step_to_baseline"]
    print(
        f"The segmenter is {report['speed_ratio']:.2f}× as fast as the baseline, "
        f"and takes {report['segmenter_megabytes']:.0f} MB.\n"
        f"A planning step in dense forest takes {report['step_share']:.2f}× the segmenter's time.\n"
        f"Against the baseline's median, its median is {step['median']:.3f}× "
        f"and its 99th percentile {step['p99']:.2f}×.\n"
        f"With depth it takes {report['depth_step_ratio']:.2f}× as long as without."
    )


def _print_pipeline(runs: Report) -> None:
    _print_table(
        ("Frame to cmd_vel", "Sent, Hz", "Served, %", "Median, ms", "× baseline", "99th, ms"),
        {
            name: (
                f"{run['sent_hz']:.0f}",
                f"{100 * run['served_share']:.1f}",
                f"{run['median_ms']:.1f}",
                f"{run['median_to_baseline']:.2f}",
                f"{run['p99_ms']:.1f}",
            )
            for name, run in runs.items()
        },
    )
    _print_table(
        ("Segmentation + planner", "Start, s", "Idle, % core", "Busy, % core", "MB, over time"),
        {
            name: (
                f"{run['start_up_seconds']:.1f}",
                _percent(run["idle_cores"]),
                _percent(run["busy_cores"]),
                ", ".join(f"{sum(at):.0f}" for at in zip(*run["megabytes"].values(), strict=True)),
            )
            for name, run in runs.items()
        },
    )


def print_report(report: Report) -> None:
    machine = report["hardware"]
    print(", ".join([f"{machine['cores']} cores of {machine['cpu']}", *machine["gpus"]]))
    print(f"Using {report['backend']}, because {report['backend_reason']}")
    _print_stages(report)
    for metres, cost in report["endurance"].items():
        print(f"After {metres} m: {cost['median_ms']:.2f} ms a step, {cost['state_bytes']:,} bytes")
    for name, milliseconds in report["paper"].items():
        print(f"{name}: {milliseconds:,.1f} ms a frame")
    _print_pipeline(report["pipeline"])
    _print_table(
        ("afrda", "Seconds", "CPU seconds", "Frames", "Frames a baseline pass"),
        {
            name: (
                f"{run['seconds']:.2f}",
                f"{run['cpu_seconds']:.2f}",
                *((f"{run['frames']}", f"{run['frames_a_pass']:.2f}") if "frames" in run else ()),
            )
            for name, run in report["commands"].items()
        },
    )
