"""A recording as a series of cues: a frame, and what the planner had been told by then."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from afrda_bringup.commands.replay.reports import Report, Reports
from afrda_segmentation import InputError
from afrda_segmentation.images import read_rgb
from afrda_segmentation.recordings import Recording
from afrda_segmentation.recordings.videos import video_frames
from povnav_planner.steps import Step


@dataclass(frozen=True)
class Cue:
    stamp: float
    frame: Callable[[], np.ndarray]  # raises InputError if the frame is damaged
    inputs: list[tuple[str, Any]] = field(default_factory=list)  # by the planner's names for them
    recorded: Step | None = None
    frame_id: str = ""
    reports: list[Report] = field(default_factory=list)  # since the cue before


class Script(Protocol):
    topics: dict[str, str]  # that the recording has, by the planner's names for them
    parameters: dict[str, Any]  # that the planner ran with
    notes: list[str]
    reports: Reports | None  # if the planner's own were recorded

    def cues(self) -> Iterator[Cue]: ...

    def mount(self, base_height: float) -> dict[str, float]:
        """By TF, as camera.* parameters. Raises ValueError, saying why there are none."""


class FramesOnly:
    def __init__(self, recording: Recording, frames_a_second: float) -> None:
        self._recording, self._rate = recording, frames_a_second
        self.topics: dict[str, str] = {}
        self.parameters: dict[str, Any] = {}
        self.notes = []
        self.reports: Reports | None = None
        self._due = 0.0  # when the frame after the latest would come
        if recording.images:
            self.notes.append(f"Assumed {frames_a_second:g} images a second (--fps).")

    def cues(self) -> Iterator[Cue]:
        for video in self._recording.videos:
            try:
                yield from self._filmed(video)
            except InputError as error:
                if len(self._recording.videos) + len(self._recording.images) == 1:
                    raise
                self.notes.append(f"Skipped: {error}.")
        for then, image in zip(itertools.count(self._due, 1 / self._rate), self._recording.images):
            yield Cue(then, partial(read_rgb, image))

    def mount(self, base_height: float) -> dict[str, float]:
        raise ValueError("only a bag has TF")

    def _filmed(self, video: Path) -> Iterator[Cue]:
        """Each file goes on from where the last one ended."""
        start, latest = self._due, None
        untimed = f"Assumed {self._rate:g} frames a second in {video.name} (--fps)."
        for time, rgb in video_frames(video):
            if time is None and untimed not in self.notes:
                self.notes.append(untimed)
            stamp = self._due if time is None else start + time
            self._due = stamp + (1 / self._rate if latest is None else abs(stamp - latest))
            latest = stamp
            yield Cue(stamp, rgb.view)
