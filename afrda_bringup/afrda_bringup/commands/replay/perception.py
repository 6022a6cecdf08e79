"""The segmentation node without ROS, on several frames at once."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from afrda_bringup.commands.replay.cues import Cue
from afrda_segmentation import Segmentation, Segmenter
from afrda_segmentation.frame_check import FrameCheck
from afrda_segmentation.images import half_turned
from afrda_segmentation.model_folder import SETTINGS_TOPIC
from afrda_segmentation.parallel import in_order


class Seen(NamedTuple):
    """Its pictures are upright, even if the camera is not."""

    cue: Cue
    upside_down: bool
    doubt: str
    rgb: np.ndarray | None = None  # None if the frame is damaged
    segmentation: Segmentation | None = None  # None if there is a doubt
    still_for: float = 0.0


class Perception:
    def __init__(self, segmenter: Segmenter, upside_down: bool, fixed_classes: bool) -> None:
        """With `fixed_classes`, the recording cannot change which classes are navigable."""
        self._segmenter, self._upside_down = segmenter, upside_down
        self._fixed_classes, self._navigable = fixed_classes, segmenter.manifest.navigable
        self._check = FrameCheck()
        self.notes: list[str] = []

    def see(self, cues: Iterable[Cue]) -> Iterator[Seen]:
        threads = self._segmenter.frames_at_once
        for navigable, stretch in itertools.groupby(cues, self._navigable_at):
            self._segmenter.set_navigable(navigable)
            yield from map(self._checked, in_order(self._segmented, stretch, threads))

    def _segmented(self, cue: Cue) -> Seen:
        rgb = None
        try:
            rgb = half_turned(cue.frame(), self._upside_down)
            return Seen(cue, self._upside_down, "", rgb, self._segmenter.segment(rgb))
        except ValueError as error:
            return Seen(cue, self._upside_down, str(error), rgb)

    def _checked(self, seen: Seen) -> Seen:
        if seen.rgb is None or seen.segmentation is None:
            return seen
        if doubt := self._check.doubt(seen.rgb, seen.segmentation):
            return seen._replace(doubt=doubt, segmentation=None)
        return seen._replace(still_for=self._check.still_for(seen.rgb, seen.cue.stamp))

    def _navigable_at(self, cue: Cue) -> list[str]:
        for name, message in cue.inputs:
            if name == SETTINGS_TOPIC:
                settings = json.loads(message.data)
                self._note_model(settings.get("model"))
                same_classes = settings["classes"] == self._segmenter.manifest.class_names
                if same_classes and not self._fixed_classes:
                    self._navigable = settings["navigable"]
        return self._navigable

    def _note_model(self, recorded: str | None) -> None:
        ours = self._segmenter.folder.absolute().name
        note = f"Recorded with {recorded} and replayed with {ours} (--model): commands may differ."
        if recorded not in (None, ours) and note not in self.notes:
            self.notes.append(note)
