"""A recording as a series of cues: a frame, and what the planner had been told by then."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.images import read_rgb
from afrda_segmentation.recordings import Recording, frame_rate, video_frames
from povnav_planner.steps import Step


@dataclass(frozen=True)
class Cue:
    stamp: float
    frame: Callable[[], np.ndarray]  # raises InputError if the frame is damaged
    inputs: list[tuple[str, Any]] = field(default_factory=list)  # by the planner's names for them
    recorded: Step | None = None
    frame_id: str = ""


class Script(Protocol):
    topics: dict[str, str]  # that the recording has, by the planner's names for them
    parameters: dict[str, Any]  # that the planner ran with
    notes: list[str]

    def cues(self) -> Iterator[Cue]: ...


class FramesOnly:
    def __init__(self, recording: Recording, frames_a_second: float) -> None:
        self._recording, self._rate = recording, frames_a_second
        self.topics: dict[str, str] = {}
        self.parameters: dict[str, Any] = {}
        self.notes = []
        if recording.images:
            self.notes.append(f"Assumed {frames_a_second:g} images a second (--fps).")

    def cues(self) -> Iterator[Cue]:
        stamp = 0.0
        for video in self._recording.videos:
            rate = frame_rate(video)
            try:
                for rgb in video_frames(video):
                    yield Cue(stamp, rgb.view)
                    stamp += 1 / (rate if rate > 0 else self._rate)
            except InputError as error:
                if len(self._recording.videos) + len(self._recording.images) == 1:
                    raise
                self.notes.append(f"Skipped: {error}.")
        for then, image in zip(itertools.count(stamp, 1 / self._rate), self._recording.images):
            yield Cue(then, partial(read_rgb, image))
