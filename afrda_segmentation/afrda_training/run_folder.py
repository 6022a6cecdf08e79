"""Claiming a run's folder, so that no run is overwritten or mixed with another."""

import errno
import fcntl
import json
import os
import platform
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Literal

from afrda_segmentation import InputError
from afrda_segmentation.files import replacing
from afrda_segmentation.settings import Settings, read_settings
from afrda_training.recipe import Recipe, read_recipe

RECIPE_FILE, CONDITIONS_FILE, VERSIONS_FILE = "recipe.yaml", "conditions.yaml", "versions.json"
TARGET, TEACHER, TAUGHT_LABELS = "target", "teacher", "teacher_labels"
TRACKS, MODEL, LARGE_MODEL, REPORT = "tracks", "model", "model-large", "report"
# These say where files lie, who reads them and how often they are written, and change no weight.
FREE_TO_CHANGE = {"encoder_weights": True, "workers": True, "checkpoint_every": True}
NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


class Conditions(Settings):
    """What shapes a run's weights besides its recipe."""

    format_version: Literal[1] = 1
    data_root: Path
    processes: int
    source_frames: list[int]

    @classmethod
    def of_run(cls, run: Path) -> "Conditions | None":
        path = run / CONDITIONS_FILE
        return read_settings(path, cls) if path.exists() else None

    def check_same_as(self, run: Path) -> None:
        before = self.of_run(run) or self
        for key in ("processes", "source_frames"):
            if (then := getattr(before, key)) != (now := getattr(self, key)):
                raise InputError(
                    f"{run} was started with {key} {then}, and cannot go on with {now}"
                )


def _essentials(recipe: Recipe) -> dict[str, object]:
    return recipe.model_dump(exclude={**FREE_TO_CHANGE, "sources": {"__all__": {"format"}}})


def check_is_usable(run: Path, recipe: Recipe, resume: bool) -> None:
    if resume:
        before, now = _essentials(read_recipe(run / RECIPE_FILE)), _essentials(recipe)
        if changed := ", ".join(key for key in now if before[key] != now[key]):
            raise InputError(
                f"{run} was started with another recipe, which differs in {changed}. "
                f"To continue with that one: afrda train --out {run} --resume"
            )
    elif run.exists() and any(path.suffix != ".partial" for path in run.iterdir()):
        advice = "Add --resume, or choose" if (run / RECIPE_FILE).is_file() else "Choose"
        raise InputError(f"{run} is not empty. {advice} another --out.")


def _versions() -> dict[str, str]:
    installed = {package.name: package.version for package in metadata.distributions()}
    return {"python": platform.python_version(), **dict(sorted(installed.items()))}


@contextmanager
def _locked(run: Path) -> Iterator[None]:
    descriptor = os.open(run, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another process is training in {run}") from None
        yield
    finally:
        os.close(descriptor)


@contextmanager
def claimed(run: Path, recipe: Recipe, conditions: Conditions, resume: bool) -> Iterator[None]:
    run.mkdir(parents=True, exist_ok=True)
    with _locked(run):
        check_is_usable(run, recipe, resume)
        conditions.check_same_as(run)
        kept = {
            RECIPE_FILE: recipe.to_yaml(),
            CONDITIONS_FILE: conditions.to_yaml(),
            VERSIONS_FILE: json.dumps(_versions(), indent=1),
        }
        missing = {name: text for name, text in kept.items() if not (run / name).exists()}
        for name, text in missing.items():
            with replacing(run / name) as stream:
                stream.write(text.encode())
        try:
            yield
        except InputError:
            # A run that was refused before it made anything must not block the corrected command.
            if {path.name for path in run.iterdir()} == set(missing):
                for name in missing:
                    (run / name).unlink()
            raise
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            raise InputError(
                f"there is no room for {error.filename or run}: {error.strerror}. Free some, and "
                f"go on from the checkpoint: afrda train --out {shlex.quote(str(run))} --resume"
            ) from error
