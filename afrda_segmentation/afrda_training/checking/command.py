"""The check command. It needs no PyTorch."""

import tempfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.model_folder import SHIPPED_MODEL, write_manifest
from afrda_training.commands import OdomOption, ParamsOption, TopicOption
from afrda_training.recipe import Target


def check(
    model: Annotated[Path, Argument(help="The model folder to check.")],
    target: Annotated[Path, Option(help="Your forest: images, a video or a bag.")],
    target_split: Annotated[str | None, Option(help="If the target is a dataset.")] = None,
    topic: TopicOption = None,
    odom: OdomOption = None,
    params: ParamsOption = None,
) -> None:
    """Test that a model misses no more than the shipped one, and record that in its folder."""
    from afrda_training.checking.comparison import FRAMES, compare
    from afrda_training.drive.stored import StoredDrive

    shipped, checked = Segmenter(SHIPPED_MODEL), Segmenter(model)
    wanted = Target(
        path=target, split=target_split, topic=topic, odom=odom, params=params, max_frames=FRAMES
    )
    with tempfile.TemporaryDirectory() as scratch:
        drive = StoredDrive.write(wanted, Path(), checked.manifest.input_width, Path(scratch))
        print(drive.summary)
        frames = [drive.read(frame) for frame in drive.frames]
    comparison = compare(shipped, SHIPPED_MODEL.name, checked, frames)
    result = comparison.result()
    print(comparison.summary)
    write_manifest(model, checked.manifest.model_copy(update={"check": result}))
    if not result.passed:
        raise InputError(" ".join([f"{model} fails the check.", *result.faults]))
    print(f"{model} passes, and its model.yaml now says so.")
