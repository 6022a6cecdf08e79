"""The import command."""

import hashlib
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from afrda_segmentation import InputError
from afrda_segmentation.files import require_unused
from afrda_segmentation.model_folder import Manifest
from afrda_segmentation.settings import read_settings
from afrda_training.datasets import cityscapes, rugd
from afrda_training.datasets.labelled import ClassSet
from afrda_training.datasets.masks import ClassFile


class Task(NamedTuple):
    classes: ClassSet
    size: tuple[int, int]
    window: int


FOREST, CITY = Task(rugd.CLASSES, (600, 338), 336), Task(cityscapes.CLASSES, (2048, 1024), 1024)
SideOption = Annotated[int | None, Option(min=64, max=4096, help="Default: the authors'.")]


def whole_cells(size: tuple[int, int]) -> tuple[int, int]:
    """A pass needs sides that are multiples of 8."""
    return size[0] // 8 * 8, size[1] // 8 * 8


def import_checkpoint(
    checkpoint: Annotated[Path, Argument(help="A .pth file of the authors' code.")],
    out: Annotated[Path, Option(help="The model folder to create.")],
    sliding: Annotated[
        bool, Option("--sliding/--single-pass", help="As the authors run it, or far faster.")
    ] = True,
    afr: Annotated[bool, Option(help="--no-afr for a plain HRDA or MIC checkpoint.")] = True,
    classes: Annotated[
        Path | None, Option(help="A classes.yaml, if they are not RUGD's or Cityscapes'.")
    ] = None,
    width: SideOption = None,
    height: SideOption = None,
    window: SideOption = None,
) -> None:
    """Turn a checkpoint of AFRDA's authors into a model folder."""
    require_unused(out)
    from afrda_training.export import write_model_folder
    from afrda_training.published import weights

    tensors = weights.read_tensors(checkpoint)
    count = len(tensors[weights.CLASSIFIER])
    task = CITY if count == len(CITY.classes.names) else FOREST
    described = read_settings(classes, ClassFile) if classes else task.classes
    if len(described.names) != count:
        raise InputError(
            f"{checkpoint} has {count} classes, not {len(described.names)}: name them in --classes"
        )
    size, window = (width or task.size[0], height or task.size[1]), window or task.window
    if window % 16 or any(side % 8 and side < window for side in size):
        raise InputError("--window must be a multiple of 16, and a shorter side a multiple of 8")
    size = size if sliding else whole_cells(size)
    network = weights.build_network(tensors, window if sliding else None, afr)
    with checkpoint.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    manifest = Manifest(
        input_width=size[0],
        input_height=size[1],
        classes=described.classes,
        navigable=described.navigable,
        threshold=0.5,
        provenance={
            "imported": checkpoint.name,
            "sha256": digest,
            "encoder": weights.nearest_encoder(tensors),
            "window": network.window,
            "afr": afr,
        },
    ).with_default_roles()
    card = Path(__file__).with_name("card.md").read_text(encoding="utf-8")
    difference = write_model_folder(network, manifest, out, card)
    print(f"Wrote {out}. Its probabilities are within {difference:.1e} of PyTorch's.")
    print(f"Read {out / 'README.md'} before you drive: logs may be taken for ground.")
