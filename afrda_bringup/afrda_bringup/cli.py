"""The afrda command. Heavy imports wait until a command needs them."""

from pathlib import Path
from typing import Annotated

from rich.progress import track
from typer import Exit, Option

from afrda_bringup.commands.bench.command import bench
from afrda_bringup.commands.replay.command import replay
from afrda_bringup.commands.trials.command import trials
from afrda_segmentation.console import ModelOption, new_app, run_app
from afrda_segmentation.files import require_unused
from afrda_segmentation.segment_files import segment
from afrda_simulation.scenery.looks import TRAINING_LOOKS, Look
from afrda_training.checking.command import check
from afrda_training.commands import export, train
from afrda_training.labelling.command import label
from afrda_training.published.command import import_checkpoint
from afrda_training.scoring.command import evaluate

NamespaceOption = Annotated[
    str | None, Option(help="The robot's namespace. Default: that of this computer's planner.")
]

app = new_app("Drive a Husky through a forest with one camera.")
for command in (segment, replay, label, train, check, evaluate, export, trials, bench):
    app.command()(command)
app.command("import")(import_checkpoint)


@app.command()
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


@app.command()
def goal(
    ahead: Annotated[float, Option(help="Metres ahead of the robot; negative is behind.")],
    left: Annotated[float, Option(help="Metres to its left.")] = 0.0,
    namespace: NamespaceOption = None,
) -> None:
    """Send the robot a goal and follow its progress. Interrupting this cancels the goal."""
    from afrda_bringup.commands.field.goal import drive_to

    if not drive_to(ahead, left, namespace):
        raise Exit(1)


@app.command()
def doctor(
    namespace: NamespaceOption = None,
    seconds: Annotated[float, Option(min=1, max=600, help="How long to listen.")] = 5.0,
    picture: Annotated[
        Path | None, Option(help="A new PNG file for the ground grid. Default: by the time.")
    ] = None,
) -> None:
    """Listen to a running robot, name what is wrong, and draw a grid to check the mount by."""
    from afrda_bringup.commands.field.doctor import examine

    if not examine(namespace, seconds, picture):
        raise Exit(1)


@app.command()
def render(
    out: Annotated[Path, Option(help="A new folder for the frames.")],
    first_seed: Annotated[int, Option(min=0, help="The first forest's seed.")] = 1000,
    forests: Annotated[int, Option(min=1, help="How many forests.")] = 24,
    frames: Annotated[int, Option(min=1, help="Frames per forest.")] = 40,
    look: Annotated[
        list[Look] | None, Option(help="Repeat to take turns. Default: summer, autumn and dusk.")
    ] = None,
) -> None:
    """Render labelled Gazebo frames for training, in YCOR's layout."""
    from afrda_bringup.commands.rendered_frames import render_forest

    require_unused(out)
    looks = look or list(TRAINING_LOOKS)
    for seed in track(range(first_seed, first_seed + forests), "Rendering"):
        render_forest(seed, looks[seed % len(looks)], frames, out)


def main() -> None:
    run_app(app, "afrda")
