"""The label command."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afrda_segmentation import InputError
from afrda_segmentation.console import progress
from afrda_segmentation.files import new_folder, require_unused
from afrda_segmentation.images import read_rgb
from afrda_segmentation.settings import read_settings


def label(
    photographs: Annotated[Path, Argument(help="A folder of photographs.")],
    out: Annotated[Path, Option(help="The dataset's folder, to create.")],
    prompts: Annotated[
        Path | None, Option(help="Points and boxes to outline: see docs/labelling.md.")
    ] = None,
    detect: Annotated[
        bool, Option("--detect", help="Also find and outline people, animals and objects.")
    ] = False,
) -> None:
    """Model-label photographs with SAM 2, and cut out the things in them."""
    from afrda_training.datasets.masks import by_name
    from afrda_training.labelling.prompts import PERSON, Prompts

    if not (prompts or detect):
        raise InputError("there is nothing to label: give --prompts, --detect or both")
    require_unused(out)
    asked = (
        read_settings(prompts, Prompts)
        if prompts
        else Prompts(navigable=["ground"], blocking=[PERSON])
    )
    if not (found := by_name(photographs)):
        raise InputError(f"{photographs} holds no photograph")
    if absent := sorted(set(asked.photographs) - set(found)):
        if len(absent) == len(asked.photographs):
            raise InputError(
                f"{prompts} names no photograph in {photographs}: "
                f"it has '{absent[0]}', where a name looks like '{min(found)}'"
            )
        print(f"{len(absent)} prompted photograph(s) are absent: {absent[0]}, …", file=sys.stderr)
    from afrda_training.labelling.dataset import Outline, write_classes, write_photograph
    from afrda_training.labelling.models import Detector, Outliner

    try:
        outliner, detector = Outliner(), Detector() if detect else None
    except OSError as error:
        raise InputError(f"the labelling models cannot be loaded from the hub: {error}") from error
    with new_folder(out.absolute()) as folder:
        write_classes(folder, asked.classes)
        for name, path in progress(found.items(), "Labelling"):
            rgb, by_class = read_rgb(path), asked.photographs.get(name, {})
            wanted = [(kind, one) for kind, listed in by_class.items() for one in listed]
            wanted += detector.find(rgb) if detector else []
            masks = outliner.outline(rgb, [prompt for _, prompt in wanted]) if wanted else []
            outlines = [
                Outline(kind, mask, isinstance(prompt, tuple))
                for (kind, prompt), mask in zip(wanted, masks, strict=True)
            ]
            write_photograph(folder, name, rgb, outlines, asked.classes)
    print(f"Labelled {len(found)} photograph(s). Look at {out / 'previews'} before you train.")
