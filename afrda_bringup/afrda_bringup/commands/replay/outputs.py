"""A replay's video, its table of commands, its page and its notes."""

import csv
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from afrda_bringup.commands.replay.journal import Journal, Status
from afrda_bringup.commands.replay.page import page_lines
from afrda_bringup.commands.replay.pictures import camera_picture, picture
from afrda_bringup.commands.replay.player import Played
from afrda_bringup.commands.replay.reports import Reports
from afrda_bringup.commands.video import VideoWriter
from afrda_segmentation import InputError
from afrda_segmentation.model_folder import Manifest
from afrda_segmentation.parallel import in_order

VIDEO_FILE, TABLE_FILE = "replay.mp4", "commands.csv"
PAGE_FILE, NOTES_FILE = "replay.html", "notes.txt"
COLUMNS = ("stamp", "linear", "angular", "recorded_linear", "recorded_angular", "state", "reason")
SAME_COMMAND = 1e-3


def _as_text(cell: str) -> str:
    """A reason can begin with a file's name, which a spreadsheet must not take for a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


class Outputs:
    def __init__(self, folder: Path, reports: Reports | None) -> None:
        self._folder, self._reports = folder, reports
        self._journal = Journal(recorded=reports is not None)
        self._states, self._reasons = Counter[str](), Counter[str]()
        self._moved = self._readable = self._upside_down = False
        self._compared = self._same = 0

    def write_frames(self, frames: Iterable[Played], manifest: Manifest) -> None:
        drawings = in_order(lambda one: (one, picture(one.seen, one.plan, manifest)), frames, 1)
        table_file = self._folder / TABLE_FILE
        with (
            VideoWriter(self._folder / VIDEO_FILE) as film,
            table_file.open("w", newline="", encoding="utf-8", errors="replace") as stream,
        ):
            table = csv.writer(stream)
            table.writerow(COLUMNS)
            for played, drawn in drawings:
                table.writerow(self._counted_row(played))
                film.write(drawn, played.seen.cue.stamp)
                self._enter(played, drawn)
        for report in self._reports.take() if self._reports else ():
            self._journal.note(report.status, partial(camera_picture, report, self._upside_down))

    def finish(self, title: str, notes: list[str]) -> str:
        """Write the notes, with a summary, and the page. Return the notes."""
        notes = [*notes, *self._summary()]
        page = page_lines(title, self._journal, notes)
        for name, lines in ((NOTES_FILE, notes), (PAGE_FILE, page)):
            with (self._folder / name).open("w", encoding="utf-8", errors="replace") as stream:
                stream.writelines(f"{line}\n" for line in lines)
        return "\n".join(notes)

    def _counted_row(self, played: Played) -> list[str]:
        cue, plan = played.seen.cue, played.plan
        command = plan.linear, plan.angular
        recorded = (cue.recorded.linear, cue.recorded.angular) if cue.recorded else ()
        self._states[plan.state] += 1
        self._reasons[plan.reason] += 1
        self._readable |= played.seen.rgb is not None
        self._moved |= any(command)
        if recorded:
            self._compared += 1
            self._same += np.allclose(command, recorded, rtol=0, atol=SAME_COMMAND)
        numbers = [f"{value:.4f}" for value in (cue.stamp, *command, *recorded)]
        return [*numbers, *[""] * (5 - len(numbers)), plan.state, _as_text(plan.reason)]

    def _enter(self, played: Played, drawn: np.ndarray) -> None:
        journal, (seen, plan, pose) = self._journal, played
        self._upside_down = seen.upside_down
        for report in seen.cue.reports:
            unplanned = partial(camera_picture, report, seen.upside_down)
            journal.note(report.status, drawn.view if report.at_step else unplanned)
        if pose:
            journal.move((pose.x, pose.y))
        for name, fix in seen.cue.inputs:
            if name == "gps" and fix.status.status >= 0:
                journal.fix = fix.latitude, fix.longitude
        if not journal.recorded:
            journal.note(Status(seen.cue.stamp, plan.state, plan.reason), drawn.view)

    def _summary(self) -> list[str]:
        complaint = max(self._reasons, key=self._reasons.__getitem__, default="it has no frame")
        if not self._readable:
            raise InputError(f"nothing could be replayed: {complaint}")
        counts = ", ".join(f"{count} {state}" for state, count in self._states.most_common())
        lines = [f"{self._states.total()} frames: {counts}."]
        if not self._moved:
            lines.append(f"It never moved. The commonest reason: {complaint}.")
        if self._compared:
            lines.append(f"{self._same} of {self._compared} commands are as recorded.")
        return lines
