"""A replay's video and its table of commands."""

import csv
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from afrda_bringup.commands import video
from afrda_bringup.commands.replay.perception import Seen
from afrda_bringup.commands.replay.pictures import picture
from afrda_segmentation import InputError
from afrda_segmentation.model_folder import Manifest
from afrda_segmentation.parallel import in_order
from povnav_planner import Plan

VIDEO_FILE, TABLE_FILE, NOTES_FILE = "replay.mp4", "commands.csv", "notes.txt"
COLUMNS = ("stamp", "linear", "angular", "recorded_linear", "recorded_angular", "state", "reason")
SAME_COMMAND = 1e-3


def _as_text(cell: str) -> str:
    """A reason can begin with a file's name, which a spreadsheet must not take for a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


def write_outputs(frames: Iterable[tuple[Seen, Plan]], manifest: Manifest, out: Path) -> list[str]:
    """Return a summary."""
    states: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    moved = False
    compared = same = readable = 0
    with (
        video.VideoWriter(out / VIDEO_FILE) as film,
        (out / TABLE_FILE).open("w", newline="", encoding="utf-8", errors="replace") as stream,
    ):
        table = csv.writer(stream)
        table.writerow(COLUMNS)
        for seen, plan, drawn in in_order(lambda one: (*one, picture(*one, manifest)), frames, 1):
            cue, step = seen.cue, seen.cue.recorded
            command = plan.linear, plan.angular
            recorded = (step.linear, step.angular) if step else ()
            numbers = [f"{value:.4f}" for value in (cue.stamp, *command, *recorded)]
            table.writerow(
                [*numbers, *[""] * (5 - len(numbers)), plan.state, _as_text(plan.reason)]
            )
            film.write(drawn, cue.stamp)
            states[plan.state] += 1
            reasons[plan.reason] += 1
            readable, moved = readable + (seen.rgb is not None), moved or any(command)
            if recorded:
                compared += 1
                same += np.allclose(command, recorded, rtol=0, atol=SAME_COMMAND)
    complaint = max(reasons, key=reasons.__getitem__, default="it has no frame")
    if not readable:
        raise InputError(f"nothing could be replayed: {complaint}")
    counts = ", ".join(f"{count} {state}" for state, count in states.most_common())
    agreement = [f"{same} of {compared} commands are as recorded."] if compared else []
    standstill = [] if moved else [f"It never moved. The commonest reason: {complaint}."]
    return [f"{states.total()} frames: {counts}.", *standstill, *agreement]
