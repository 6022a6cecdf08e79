"""The demo command."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from afrda_bringup.commands.scenario import (
    LONGEST_MISSION,
    MISSION_LENGTH,
    DepthOption,
    FlawsOption,
    HazardOption,
    PhotosOption,
    Scenario,
)
from afrda_segmentation import InputError
from afrda_segmentation.console import ModelOption
from afrda_simulation.forest import MAX_DISTANCE
from afrda_simulation.scenery.looks import Look


def demo(
    seed: Annotated[int, Option(min=0, help="Which forest.")] = 0,
    out: Annotated[Path | None, Option(help="A new folder. Default: out/demo-SEED.")] = None,
    distance: Annotated[
        float, Option(min=5, max=MAX_DISTANCE, help="Metres to the goal.")
    ] = MISSION_LENGTH,
    look: Annotated[Look, Option(help="The season and light.")] = Look.SUMMER,
    hazard: HazardOption = None,
    depth: DepthOption = False,
    photos: PhotosOption = None,
    camera_flaws: FlawsOption = False,
    gps: Annotated[
        bool, Option("--gps", help="Survey the trail from a GPX file, and come home.")
    ] = False,
    model: ModelOption = None,
    record: Annotated[bool, Option("--record", help="Also save a bag, to replay.")] = False,
) -> None:
    """Drive through a generated Gazebo forest, and write a video and result.json."""
    from afrda_bringup.commands.demo import default_folder, run_demo

    if distance > LONGEST_MISSION and not gps:
        raise InputError(f"a --distance of over {LONGEST_MISSION:g} m needs --gps")
    folder = out or default_folder(seed)
    scenario = Scenario(distance, frozenset(hazard or ()), photos, depth, camera_flaws)
    results = run_demo(scenario.forest(seed, look), scenario, folder, model, record, gps)
    for result, success in zip(results, ("Arrived", "Came home"), strict=False):
        verdict = (
            success if result.arrived else f"Did not arrive ({result.ending}, {result.reason})"
        )
        print(
            f"{verdict}: {result.metres:.1f} m in {result.seconds:.1f} s, "
            f"{result.contacts} contacts. See {folder}"
        )
    if not results[-1].arrived or results[-1].contacts:
        raise Exit(1)
