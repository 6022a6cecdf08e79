"""The render command."""

from pathlib import Path
from typing import Annotated

from rich.progress import track
from typer import Option

from afrda_bringup.commands.scenario import PhotosOption, Scenario
from afrda_segmentation.files import require_unused
from afrda_simulation.scenery.looks import TRAINING_LOOKS, Look


def render(
    out: Annotated[Path, Option(help="A new folder for the frames.")],
    first_seed: Annotated[int, Option(min=0, help="The first forest's seed.")] = 1000,
    forests: Annotated[int, Option(min=1, help="How many forests.")] = 24,
    frames: Annotated[int, Option(min=1, help="Frames per forest.")] = 40,
    look: Annotated[
        list[Look] | None, Option(help="Repeat to take turns. Default: summer, autumn and dusk.")
    ] = None,
    photos: PhotosOption = None,
) -> None:
    """Render labelled Gazebo frames for training, in YCOR's layout."""
    from afrda_bringup.commands.rendered_frames import render_forest

    require_unused(out)
    looks, scenario = look or list(TRAINING_LOOKS), Scenario(photos=photos)
    for seed in track(range(first_seed, first_seed + forests), "Rendering"):
        render_forest(scenario.forest(seed, looks[seed % len(looks)]), frames, out)
