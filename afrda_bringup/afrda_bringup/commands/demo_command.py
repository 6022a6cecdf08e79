"""The demo command."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from afrda_segmentation.console import ModelOption
from afrda_simulation.scenery.looks import Look


def demo(
    seed: Annotated[int, Option(min=0, help="Which forest.")] = 0,
    out: Annotated[Path | None, Option(help="A new folder. Default: out/demo-SEED.")] = None,
    distance: Annotated[float, Option(min=5, max=50, help="Metres to the goal.")] = 20.0,
    look: Annotated[Look, Option(help="The season and light.")] = Look.SUMMER,
    model: ModelOption = None,
    record: Annotated[bool, Option("--record", help="Also save a bag, to replay.")] = False,
) -> None:
    """Drive through a generated Gazebo forest, and write a video and result.json."""
    from afrda_bringup.commands.demo import default_folder, run_demo
    from afrda_simulation.forest import generate_forest

    folder = out or default_folder(seed)
    result = run_demo(generate_forest(seed, distance, look=look), folder, model, record)
    verdict = "Arrived" if result.arrived else f"Did not arrive ({result.ending}, {result.reason})"
    print(
        f"{verdict}: "
        f"{result.metres:.1f} m in {result.seconds:.1f} s, {result.contacts} contacts. See {folder}"
    )
    if not result.arrived or result.contacts:
        raise Exit(1)
