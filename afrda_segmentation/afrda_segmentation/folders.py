"""Which files of a folder are a camera's pictures, and in what order."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from afrda_segmentation.images import IMAGE_SUFFIXES

# What labelling tools, datasets and our own commands draw, and depth.
OTHER_FOLDERS = re.compile(
    "masks|labels|annotations|segmentation(class|object).*|visualization|gtfine|previews|cutouts"
    "|depth",
    re.IGNORECASE,
)
OTHER_PICTURES = re.compile(
    r"(.*labels|label|label_viz|.*_mask|.*_overlay|ground_grid_.*|task-\d+-annotation-\d+-.*)\.png"
)
GOPRO = re.compile(r"G(?:OPR|[HXP](?P<chapter>\d\d))(?P<film>\d{4})", re.IGNORECASE)


def is_photograph(file: Path, folder: Path) -> bool:
    return (
        file.suffix.lower() in IMAGE_SUFFIXES
        and not OTHER_PICTURES.fullmatch(file.name)
        and not any(map(OTHER_FOLDERS.fullmatch, file.relative_to(folder).parent.parts))
    )


def _rank(path: Path) -> list[str]:
    name = path.stem
    if gopro := GOPRO.fullmatch(name):
        name = f"GOPRO {gopro['film']} {gopro['chapter'] or 0}"
    parts = *path.parent.parts, name, path.suffix
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), part) for part in parts]


def in_recorded_order(paths: Iterable[Path]) -> list[Path]:
    """Part 10 comes after part 9, and a GoPro's film after all chapters of the one before."""
    return sorted(paths, key=_rank)


def left_out(files: Iterable[Path], used: Iterable[Path], folder: Path) -> Iterator[str]:
    """A note on each kind of file that is not used."""
    unused = sorted({*files} - {*used}, reverse=True)
    examples = {file.suffix.lower(): file.relative_to(folder) for file in unused}
    for suffix, count in sorted(Counter(file.suffix.lower() for file in unused).items()):
        more = f" and {count - 1} more {suffix or 'such'} file(s)" if count > 1 else ""
        why = "labels, depth or a drawing" if suffix in IMAGE_SUFFIXES else "not read here"
        yield f"Left out {examples[suffix]}{more}: {why}."
