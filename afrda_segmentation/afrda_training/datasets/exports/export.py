"""What a labelling tool exported, in one form for all of them."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
from pydantic import ConfigDict

from afrda_segmentation import InputError
from afrda_segmentation.settings import Settings

BACKGROUND, VOID = "background", "__ignore__"
MAX_JSON_BYTES = 1_000_000_000
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # which Label Studio gives a file
Ids = Mapping[str, int]  # the label for each class's name


class Entry(NamedTuple):
    image: Path
    labels: Path  # FILE/NUMBER where one file holds the labels of many frames
    read: Callable[[Ids], np.ndarray]
    split: str = ""


class Export(NamedTuple):
    kind: str
    names: list[str]
    entries: list[Entry]


class Exported(Settings):
    """A part of a tool's JSON."""

    model_config = ConfigDict(extra="ignore")


def class_name(exported: str) -> str:
    name = unicodedata.normalize("NFC", exported.strip())
    return BACKGROUND if name.strip("_").lower() == BACKGROUND else name


def read_json(path: Path) -> Any:
    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(f"{path} is over the {MAX_JSON_BYTES:,}-byte limit for labels")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error


def _parts(name: str) -> list[str]:
    """From the file's own name outwards."""
    return re.split(r"[/\\=]", unicodedata.normalize("NFC", unquote(name)))[::-1]


class Photographs:
    """Finds the files that an export names by their paths or addresses on another computer."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._named: dict[str, list[Path]] = defaultdict(list)
        for file in files:
            self._named[_parts(file.name)[0]].append(file)

    def find(self, name: str, listing: Path, split: str = "") -> Path:
        own, *folders = _parts(name)
        namesakes = self._named.get(own) or self._named.get(UPLOAD_PREFIX.sub("", own))
        if not namesakes:
            raise InputError(
                f"{listing} labels '{name}', which is not in the folder. "
                "Export with the images, or copy them in."
            )

        def likeness(file: Path) -> tuple[bool, bool, bool]:
            ours = file.parent.parts[::-1]
            beside = file.parent == listing.parent
            return list(ours[: len(folders)]) == folders, split in ours[: len(folders) + 1], beside

        best = max(map(likeness, namesakes))
        found, *others = (file for file in namesakes if likeness(file) == best)
        if others:
            raise InputError(f"'{name}' in {listing} may be {found} or {others[0]}: keep one")
        return found
