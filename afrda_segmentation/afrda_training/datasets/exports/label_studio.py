"""Label Studio's brush labels: a PNG for each stroke, named after its task."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.images import IMAGE_SUFFIXES
from afrda_training.datasets.exports import regions
from afrda_training.datasets.exports.export import (
    BACKGROUND,
    Entry,
    Export,
    Ids,
    Photographs,
    class_name,
)
from afrda_training.datasets.labelled import read_mask

STROKE = re.compile(
    r"task-(?P<task>\d+)-annotation-(?P<version>\d+)-by-[^-]*-[^-]+-(?P<name>.+)-\d+\.png"
)


def _covered(path: Path, _shape: regions.Shape | None = None) -> np.ndarray:
    return read_mask(path, colours=True)[..., 0] > 127  # a brush has soft edges


def _labels(strokes: dict[Path, str], ids: Ids) -> np.ndarray:
    drawn = [regions.Region(name, partial(_covered, path)) for path, name in strokes.items()]
    return regions.painted(drawn, _covered(min(strokes)).shape, min(strokes), ids)


def _images_of_tasks(documents: dict[Path, Any]) -> dict[str, tuple[str, Path]]:
    """From the JSON or JSON-MIN export."""
    return {
        str(task.get("id")): (value, path)
        for path, document in documents.items()
        if isinstance(document, list)
        for task in document
        if isinstance(task, dict) and isinstance(data := task.get("data", task), dict)
        for value in data.values()
        if isinstance(value, str) and Path(value).suffix.lower() in IMAGE_SUFFIXES
    }


def read_export(files: list[Path], documents: dict[Path, Any], photographs: Photographs) -> Export:
    """Of a task that was labelled more than once, the latest counts."""
    tasks: dict[str, dict[int, dict[Path, str]]] = defaultdict(lambda: defaultdict(dict))
    for file in files:
        if stroke := STROKE.fullmatch(file.name):
            tasks[stroke["task"]][int(stroke["version"])][file] = class_name(stroke["name"])
    images, names, entries = _images_of_tasks(documents), set[str](), []
    for task, versions in tasks.items():
        strokes = versions[max(versions)]
        if task not in images:
            raise InputError(
                f"{min(strokes)} is a Label Studio mask, whose name does not say which photograph "
                "it is for. Put the project's JSON export in the folder too."
            )
        names |= {*strokes.values()}
        image = photographs.find(*images[task])
        entries.append(Entry(image, min(strokes), partial(_labels, strokes)))
    return Export("Label Studio's masks", [BACKGROUND, *sorted(names)], entries)
