"""The frames that a run keeps of its target, and their tracks."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from afrda_segmentation.files import new_folder
from afrda_segmentation.images import opened_image, read_rgb, write_image
from afrda_training import run_folder
from afrda_training.checking.comparison import DriveFrame
from afrda_training.datasets.labelled import read_mask
from afrda_training.datasets.target import collect
from afrda_training.drive.reading import Drive
from afrda_training.recipe import Target

NOTE_FILE = "skipped.txt"
NEVER_CROSSED = "the odometry shows no ground in view that the robot went on to cross"


@dataclass(frozen=True)
class StoredDrive:
    frames: list[Path]
    _tracks: Path

    @classmethod
    def at(cls, run: Path) -> Self:
        return cls(sorted((run / run_folder.TARGET).glob("[!.]*.jpg")), run / run_folder.TRACKS)

    @classmethod
    def write(cls, target: Target, data_root: Path, input_side: int, run: Path) -> Self:
        """The frames' folder appears last, so that a run which has it has the tracks too."""
        drive = Drive(target, data_root)
        with new_folder(run / run_folder.TARGET) as frames:
            collect(drive.frames(), target.max_frames, input_side, frames)
            shutil.rmtree(run / run_folder.TRACKS, ignore_errors=True)
            with new_folder(run / run_folder.TRACKS) as tracks:
                for frame in () if drive.without_track else frames.glob("*.jpg"):
                    with opened_image(frame) as header:
                        mask = drive.track(int(frame.stem), header.size)
                    if mask is not None:
                        write_image(tracks / f"{frame.stem}.png", mask * np.uint8(255))
                if not any(tracks.iterdir()):
                    (tracks / NOTE_FILE).write_text(drive.without_track or NEVER_CROSSED, "utf-8")
        return cls.at(run)

    @property
    def tracked(self) -> list[Path]:
        return [frame for frame in self.frames if self._track_file(frame).exists()]

    @property
    def summary(self) -> str:
        if tracked := self.tracked:
            return f"The robot's track is in view in {len(tracked)} of {len(self.frames)} frames."
        note = self._tracks / NOTE_FILE
        cause = note.read_text("utf-8") if note.exists() else "this run has none"
        return f"Learning from the robot's track was skipped: {cause}."

    def read(self, frame: Path) -> DriveFrame:
        file = self._track_file(frame)
        return read_rgb(frame), read_mask(file, colours=False) > 0 if file.exists() else None

    def _track_file(self, frame: Path) -> Path:
        return self._tracks / f"{frame.stem}.png"


def spread(frames: list[Path], count: int) -> list[Path]:
    places = np.linspace(0, len(frames) - 1, min(count, len(frames)))
    return [frames[round(place)] for place in places]
