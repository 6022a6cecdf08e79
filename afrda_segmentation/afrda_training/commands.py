"""The train and export commands. Each imports torch only when it needs it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from afrda_segmentation import InputError
from afrda_segmentation.console import new_app, run_app
from afrda_segmentation.model_folder import LARGE_MODEL, PACKED_LARGE_MODEL, SKELETON_FILE
from afrda_segmentation.settings import parse_yaml
from afrda_training import run_folder
from afrda_training.packed import is_packed
from afrda_training.recipe import read_recipe
from afrda_training.report.verdict import Verdict

DEFAULT_RECIPE = Path("cpu")
TextOption = str | None
EncoderWeightsOption = Annotated[Path | None, Option(help="A folder to use instead of the hub.")]


def _assignments(changes: list[str]) -> dict[str, object]:
    values = {}
    for change in changes:
        key, equals, value = change.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{change}'")
        values[key.strip()] = parse_yaml(value, f"the value in --set '{change}'")
    return values


def _absolute(path: Path | None) -> str | None:
    return str(path.expanduser().absolute()) if path else None


def train(
    recipe: Annotated[
        Path | None, Argument(help="A YAML recipe, or a shipped one's name. Default: cpu.")
    ] = None,
    source: Annotated[Path | None, Option(help="Labelled frames: see docs/datasets.md.")] = None,
    source_split: Annotated[TextOption, Option(help="Default: train.")] = None,
    target: Annotated[Path | None, Option(help="Your forest: images, a video or a bag.")] = None,
    target_split: Annotated[TextOption, Option(help="If the target is a dataset.")] = None,
    topic: Annotated[TextOption, Option(help="The bag's image topic, if it has several.")] = None,
    labelled: Annotated[
        Path | None, Option(help="A few labelled target frames, to score by.")
    ] = None,
    labelled_split: Annotated[TextOption, Option(help="Default: val.")] = None,
    teacher: Annotated[
        Path | None, Option(help="An earlier run or a model folder, to teach.")
    ] = None,
    encoder_weights: EncoderWeightsOption = None,
    changes: Annotated[
        list[str] | None, Option("--set", help="KEY=VALUE, to change the recipe.")
    ] = None,
    out: Annotated[Path | None, Option(help="The run's folder. Default: runs/RECIPE.")] = None,
    data_root: Annotated[
        Path | None, Option(help="Where the recipe's relative paths start.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Continue an interrupted run.")] = False,
) -> None:
    """Train an AFRDA network, adapt it to the target, and export it with a report."""
    if (source_split and not source) or (labelled_split and not labelled):
        raise InputError("--source-split needs --source, and --labelled-split needs --labelled")
    given = {
        "sources": source and [{"root": _absolute(source), "split": source_split or "train"}],
        "target.path": _absolute(target),
        "target.split": target_split,
        "target.topic": topic,
        "labelled_target": labelled
        and {"root": _absolute(labelled), "split": labelled_split or "val"},
        "teacher_run": _absolute(teacher),
        "encoder_weights": _absolute(encoder_weights),
    }
    overrides = {key: value for key, value in given.items() if value} | _assignments(changes or [])
    run = out or Path("runs") / (recipe or DEFAULT_RECIPE).stem
    if teacher and any(key.startswith("teacher.") for key in overrides):
        raise InputError("--teacher reuses a finished teacher, which --set cannot change")
    if resume:
        if not (run / run_folder.RECIPE_FILE).is_file():
            raise InputError(f"{run} is not a training run, so there is nothing to resume")
        recipe, conditions = (
            recipe or run / run_folder.RECIPE_FILE,
            run_folder.Conditions.of_run(run),
        )
        data_root = data_root or (conditions.data_root if conditions else None)
    settings = read_recipe(recipe or DEFAULT_RECIPE, overrides)
    run_folder.check_is_usable(run, settings, resume)
    from afrda_training.pipeline import Pipeline

    if verdict := Pipeline(settings, run, data_root or Path()).complete(resume):
        print(f"{verdict.validation}\nReport: {run / run_folder.REPORT / 'index.html'}")
        if verdict.collapses:
            raise InputError(" ".join([*verdict.collapses, "The run hands over no model."]))
        print(f"Model: {run / run_folder.MODEL}")


def export(
    source: Annotated[
        Path, Argument(help="A training run, forest-large, or a folder from --head-only.")
    ],
    out: Annotated[
        Path | None,
        Option(help="The model folder to create. Without it, forest-large joins this install."),
    ] = None,
    despite_collapse: Annotated[
        bool, Option("--despite-collapse", help="Export a model that its run refused.")
    ] = False,
    head_only: Annotated[
        bool, Option("--head-only", help="Leave out the run's frozen DINOv2.")
    ] = False,
    encoder_weights: EncoderWeightsOption = None,
) -> None:
    """Write a model folder, and check it against PyTorch's answer."""
    is_run, installing = (source / run_folder.RECIPE_FILE).is_file(), out is None
    if source == Path("forest-large") and not (is_run or is_packed(source)):
        source, out = PACKED_LARGE_MODEL, out or LARGE_MODEL
        if not is_packed(source):
            raise InputError(f"this install is incomplete: it lacks {source / SKELETON_FILE}")
    if out is None:
        raise InputError("--out is missing: name the model folder to create")
    if is_packed(source):
        if head_only:
            raise InputError(f"--head-only takes a training run, and {source} is a head already")
        from afrda_training.packed.complete import complete

        complete(source, out, encoder_weights, replace=installing)
        print(f"Wrote {out}, which passes its self-check.")
        return
    judged = (source / run_folder.REPORT).exists() and not despite_collapse
    if judged and (collapses := Verdict.of_run(source).collapses):
        raise InputError(
            " ".join([*collapses, "If the report proves it right: --despite-collapse"])
        )
    if head_only:
        from afrda_training.packed.pack import pack_run

        pack_run(source, out, encoder_weights)
        print(f"Wrote {out}. To make a model of it: afrda export {out} --out DIR")
    elif encoder_weights:
        raise InputError(f"{source} is exported with its own encoder: leave out --encoder-weights")
    else:
        from afrda_training.export import export_run

        difference = export_run(source, out)
        print(f"Wrote {out}. Its probabilities are within {difference:.1e} of PyTorch's.")


def train_main() -> None:
    """The entry point of 'ros2 run afrda_segmentation train'."""
    app = new_app()
    app.command()(train)
    run_app(app, "train")
