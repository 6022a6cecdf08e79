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

ADAPTING, FROM_NOTHING = Path("adapt"), Path("cpu")
TextOption = str | None
TopicOption = Annotated[TextOption, Option(help="The bag's image topic, if it has several.")]
OdomOption = Annotated[TextOption, Option(help="The bag's odometry topic, if it has several.")]
ParamsOption = Annotated[
    Path | None, Option(help="The robot's parameter file, if the bag does not hold the mount.")
]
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


def _default_recipe(overrides: dict[str, object]) -> Path:
    """A source with a teacher of the user's own choosing has no use for the shipped models."""
    keys = {key.partition(".")[0] for key in overrides}
    own_teacher = "sources" in keys and keys & {"teacher", "teacher_run"}
    return ADAPTING if "target.path" in overrides and not own_teacher else FROM_NOTHING


def train(
    recipe: Annotated[
        Path | None,
        Argument(help="A YAML recipe or a shipped one. Default: adapt, or cpu with no target."),
    ] = None,
    source: Annotated[Path | None, Option(help="Labelled frames: see docs/datasets.md.")] = None,
    source_split: Annotated[TextOption, Option(help="Default: train.")] = None,
    target: Annotated[Path | None, Option(help="Your forest: images, a video or a bag.")] = None,
    target_split: Annotated[TextOption, Option(help="If the target is a dataset.")] = None,
    topic: TopicOption = None,
    odom: OdomOption = None,
    params: ParamsOption = None,
    labelled: Annotated[
        Path | None, Option(help="A few labelled target frames, to score by.")
    ] = None,
    labelled_split: Annotated[TextOption, Option(help="Default: val.")] = None,
    teacher: Annotated[
        Path | None, Option(help="An earlier run or a model folder, to teach.")
    ] = None,
    small_only: Annotated[
        bool, Option("--small-only", help="Leave out the large model, which is for a GPU.")
    ] = False,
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
    """Adapt the shipped models to a drive, or train by a recipe, and check the result."""
    if (source_split and not source) or (labelled_split and not labelled):
        raise InputError("--source-split needs --source, and --labelled-split needs --labelled")
    given = {
        "sources": source and [{"root": _absolute(source), "split": source_split or "train"}],
        "target.path": _absolute(target),
        "target.split": target_split,
        "target.topic": topic,
        "target.odom": odom,
        "target.params": _absolute(params),
        "labelled_target": labelled
        and {"root": _absolute(labelled), "split": labelled_split or "val"},
        "teacher_run": _absolute(teacher),
        "encoder_weights": _absolute(encoder_weights),
    }
    overrides = {key: value for key, value in given.items() if value} | _assignments(changes or [])
    overrides |= {"large_model": False} if small_only else {}
    default = _default_recipe(overrides)
    run = out or Path("runs") / (recipe or default).stem
    if resume and not (out or recipe or run.exists()):
        run = run.with_name((FROM_NOTHING if default == ADAPTING else ADAPTING).name)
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
    settings = read_recipe(recipe or default, overrides)
    run_folder.check_is_usable(run, settings, resume)
    from afrda_training.pipeline import Pipeline

    if verdict := Pipeline(settings, run, data_root or Path()).complete(resume):
        _announce(verdict, run)


def _announce(verdict: Verdict, run: Path) -> None:
    print(f"{verdict.validation}\nReport: {run / run_folder.REPORT / 'index.html'}")
    withheld = []
    for title, name in (("Model", run_folder.MODEL), ("Large model", run_folder.LARGE_MODEL)):
        if faults := verdict.faults(name):
            withheld += [*faults, f"The run hands over no {title.lower()}."]
        elif (run / name).exists():
            print(f"{title}: {run / name}")
    if withheld:
        raise InputError(" ".join(withheld))
    if not verdict.checks:
        print(f"Before it drives: afrda check {run / run_folder.MODEL} --target MY_DRIVE")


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
    verdict = Verdict.of_run(source) if (source / run_folder.REPORT).exists() else Verdict([], "")
    if verdict.faults() and not despite_collapse:
        raise InputError(
            " ".join([*verdict.faults(), "If the report proves it right: --despite-collapse"])
        )
    if head_only:
        from afrda_training.packed.pack import pack_run

        pack_run(source, out, encoder_weights)
        print(f"Wrote {out}. To make a model of it: afrda export {out} --out DIR")
    elif encoder_weights:
        raise InputError(f"{source} is exported with its own encoder: leave out --encoder-weights")
    else:
        from afrda_training.export import export_run

        difference = export_run(source, out, verdict.checks.get(run_folder.MODEL))
        print(f"Wrote {out}. Its probabilities are within {difference:.1e} of PyTorch's.")


def train_main() -> None:
    """The entry point of 'ros2 run afrda_segmentation train'."""
    app = new_app()
    app.command()(train)
    run_app(app, "train")
