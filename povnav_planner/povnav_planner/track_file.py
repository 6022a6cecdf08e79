"""Keeps the driven track on disk as GPX, off the thread that commands the robot."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from datetime import datetime
from itertools import count
from pathlib import Path

from povnav_planner.navigation.track import Track

UNSAVED_POINTS = 10  # that a power cut may cost a drive


class TrackFile:
    def __init__(self, folder: str, warn: Callable[[str], object]) -> None:
        """An empty `folder` saves nothing."""
        self._folder, self._warn = folder, warn
        self._worker = ThreadPoolExecutor(1)
        self._track, self._saved = Track(), 1
        self.path: Path | None = None

    def keep(self, track: Track, is_driving: bool) -> None:
        if track is not self._track:
            self._save()
            self._track, self._saved, self.path = track, 1, None
        if not is_driving or len(track.points) >= self._saved + UNSAVED_POINTS:
            self._save()

    def close(self) -> None:
        self._save()
        self._worker.shutdown()

    def _save(self) -> None:
        if not self._folder or len(self._track.points) <= self._saved:
            return
        snapshot, self._saved = copy(self._track), len(self._track.points)
        snapshot.points = list(snapshot.points)
        self.path = self.path or self._new_path()
        self._worker.submit(self._write, snapshot, self.path)

    def _new_path(self) -> Path:
        folder, name = Path(self._folder).expanduser(), f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
        paths = (folder / f"{name}{f'_{number}' if number else ''}.gpx" for number in count())
        return next(path for path in paths if not os.path.exists(path))

    def _write(self, track: Track, path: Path) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            (partial := path.with_suffix(".partial")).write_text(track.gpx(), encoding="utf-8")
            partial.replace(path)
        except OSError as error:
            self._warn(f"the track cannot be saved: {error}")
