"""The train, evaluate and export commands. Each imports torch only when it needs it."""

import json
import math
from pathlib import Path
from typing import Annotated

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, track
from rich.table import Table
from rich.text import Text
from typer import Argument, Option

from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.console import JsonOption, ModelOption, new_app, run_app
from afrda_segmentation.model_folder import write_manifest
from afrda_training.recipe import read_recipe

LOSS_SMOOTHING = 0.05


def train(
    recipe: Annotated[Path, Argument(help="A YAML recipe, or the name of a shipped one.")],
    out: Annotated[Path | None, Option(help="The run's folder. Default: runs/RECIPE.")] = None,
    data_root: Annotated[Path, Option(help="Where the recipe's relative paths start.")] = Path(),
    resume: Annotated[bool, Option("--resume", help="Continue from the checkpoint.")] = False,
) -> None:
    """Train an AFRDA network from a recipe."""
    settings = read_recipe(recipe)
    from afrda_training.trainer import Trainer

    run = out or Path("runs") / recipe.stem
    trainer = Trainer(settings, run, data_root, resume)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn()) as progress:
        task = progress.add_task("starting", total=settings.steps, completed=trainer.step)
        average = None
        for loss in trainer.steps():
            average = loss if average is None else average + LOSS_SMOOTHING * (loss - average)
            status = f"{trainer.device.type}, loss {average:.3f}"
            progress.update(task, completed=trainer.step, description=status)
            if trainer.step % settings.checkpoint_every == 0 and not progress.console.is_terminal:
                print(f"step {trainer.step}/{settings.steps}: {status}", flush=True)
    print(f"Trained. Next: afrda export {run} --out MODEL_FOLDER")


def evaluate(
    data: Annotated[Path, Argument(help="Labelled frames in YCOR's layout.")],
    split: Annotated[str, Option(help="The split to score.")] = "val",
    model: ModelOption = None,
    as_json: JsonOption = False,
    record: Annotated[bool, Option("--record", help="Store the scores in the model.")] = False,
) -> None:
    """Print per-class IoU, navigable IoU and the false-navigable rate."""
    from afrda_training.datasets.ycor import CLASS_IDS, YcorFrames
    from afrda_training.evaluation import Scores

    frames, segmenter = YcorFrames(data, split), Segmenter(model)
    manifest = segmenter.manifest
    if manifest.class_names != list(CLASS_IDS):
        raise InputError(f"the model's classes {manifest.class_names} are not {list(CLASS_IDS)}")
    scores = Scores(manifest)
    for index in track(range(len(frames)), "Scoring", console=Console(stderr=True), transient=True):
        rgb, labels = frames[index]
        scores.add(segmenter.segment(rgb), labels)
    summary, per_class = scores.summary(), scores.class_iou()
    title = f"{data.absolute().name}/{split}"
    if record:
        recorded = {**manifest.scores, title: _rounded(summary)}
        write_manifest(segmenter.folder, manifest.model_copy(update={"scores": recorded}))
    if as_json:
        print(json.dumps({**_rounded(summary), "class_iou": _rounded(per_class)}))
        return
    table = Table("Score", "%", title=Text(f"{title}, {len(frames)} frames"))
    rows = {f"IoU {name}": value for name, value in per_class.items()}
    rows |= zip(("mIoU", "Navigable IoU", "False-navigable"), summary.values(), strict=True)
    for name, value in rows.items():
        table.add_row(name, "absent" if math.isnan(value) else f"{value:.1f}")
    Console().print(table)


def _rounded(scores: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in scores.items() if not math.isnan(value)}


def export(
    run: Annotated[Path, Argument(help="A training run's folder.")],
    out: Annotated[Path, Option(help="The model folder to create.")],
) -> None:
    """Write a model folder, and check it against PyTorch."""
    from afrda_training.export import export_run

    difference = export_run(run, out)
    print(f"Wrote {out}. Its probabilities are within {difference:.1e} of PyTorch's.")


def train_main() -> None:
    """The entry point of 'ros2 run afrda_segmentation train'."""
    app = new_app()
    app.command()(train)
    run_app(app, "train")
