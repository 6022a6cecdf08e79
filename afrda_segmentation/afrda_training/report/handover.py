"""Judging a finished run, and handing over its model only if nothing has collapsed."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import jinja2
import numpy as np
import torch

from afrda_segmentation import Segmenter
from afrda_segmentation.console import progress
from afrda_segmentation.files import new_folder
from afrda_segmentation.images import read_rgb
from afrda_segmentation.model_folder import is_model_folder
from afrda_training import run_folder
from afrda_training.checkpoint import CHECKPOINT_FILE, UNADAPTED_FILE, Checkpoint
from afrda_training.datasets.labelled import LabelledFrames
from afrda_training.export import export_run
from afrda_training.predictor import Predictor
from afrda_training.report import pictures
from afrda_training.report.shift import ClassShift, Shift
from afrda_training.report.verdict import VERDICT_FILE, Verdict
from afrda_training.scoring.evaluation import Model, Scores, rounded

COMPARED_FRAMES, SHOWN_FRAMES = 48, 6
SHIPPED, BEFORE, AFTER = "shipped model", "before", "after"
UNCHECKED = "With source_only_share at 0 there is no unadapted network, so collapse is unchecked."


@dataclass(frozen=True)
class Comparison:
    summary: dict[str, float]
    false_navigable_by_class: dict[str, float]


def _spread(frames: Sequence[Path], count: int) -> list[Path]:
    places = np.linspace(0, len(frames) - 1, min(count, len(frames)))
    return [frames[round(place)] for place in places]


def _before(run: Path, teacher: Path | None, device: torch.device) -> Model | None:
    """The first network of the run, when it had learnt the source alone, if it ever had."""
    if teacher and is_model_folder(teacher):
        return Segmenter(teacher)
    first = teacher or run
    name = UNADAPTED_FILE if (first / UNADAPTED_FILE).exists() else CHECKPOINT_FILE
    return (
        Predictor(Checkpoint.load(first, name), device)
        if teacher or name == UNADAPTED_FILE
        else None
    )


def _adapted_from_the_start(before: Model | None) -> bool:
    if not isinstance(before, Predictor):
        return before is None
    self_training = before.recipe.self_training
    return self_training is not None and not self_training.source_only_share


def _shifts(before: Model, after: Model, frames: Sequence[Path]) -> list[ClassShift]:
    shift = Shift(after.manifest)
    for rgb in map(read_rgb, progress(_spread(frames, COMPARED_FRAMES), "Comparing")):
        shift.add(before.segment(rgb), after.segment(rgb))
    return shift.by_class()


def _scored(model: Model, labelled: LabelledFrames) -> Comparison:
    scores = Scores.of(model, labelled)
    return Comparison(rounded(scores.summary()), rounded(scores.false_navigable_by_class()))


def _verdict(shifts: list[ClassShift], scored: dict[str, Comparison], frames: int) -> Verdict:
    collapses = [
        f"{shift.name} has collapsed into navigable ground: it covered {shift.blocking:.1f} % of "
        f"the target before adaptation, and {shift.now_navigable:.0f} % of that is now navigable."
        for shift in shifts
        if shift.collapsed
    ]
    if not scored:
        return Verdict(collapses, "The model is unvalidated: no labelled target frames were given.")
    rates = {name: one.summary.get("false_navigable", np.nan) for name, one in scored.items()}
    listed = ", ".join(f"{rate:.1f} % ({name})" for name, rate in rates.items())
    validation = f"False-navigable on {frames} labelled frames: {listed}."
    if "miou" in scored[AFTER].summary:
        validation += f" The result's mIoU is {scored[AFTER].summary['miou']:.2f}."
    if rates[AFTER] > rates[SHIPPED]:
        validation += " The new model is less safe there than the shipped one."
    return Verdict(collapses, validation)


def _write_report(
    run: Path,
    teacher: Path | None,
    frames: Sequence[Path],
    labelled: LabelledFrames | None,
    device: torch.device,
) -> None:
    after = Predictor(Checkpoint.load(run), device)
    models: dict[str, Model] = {SHIPPED: Segmenter(backend="onnxruntime")}
    before = _before(run, teacher, device) if frames else None
    models |= {BEFORE: before} if before else {}
    models[AFTER] = after
    shifts = _shifts(before, after, frames) if before else []
    scored = {name: _scored(model, labelled) for name, model in models.items()} if labelled else {}
    verdict = _verdict(shifts, scored, len(labelled or ()))
    if frames and _adapted_from_the_start(before):
        verdict = replace(verdict, validation=f"{verdict.validation} {UNCHECKED}")
    findings = {
        **asdict(verdict),
        "classes": [asdict(shift) | {"collapsed": shift.collapsed} for shift in shifts],
        "scores": {name: asdict(comparison) for name, comparison in scored.items()},
    }
    template = Path(__file__).with_name("index.html").read_text(encoding="utf-8")
    page = jinja2.Template(template, autoescape=True).render(findings, run=run.absolute().name)
    with new_folder(run / run_folder.REPORT) as folder:
        if frames:
            pictures.draw_frames(
                _spread(frames, SHOWN_FRAMES), models, after, folder / "frames.jpg"
            )
        runs = {"teacher": teacher, "network": run} if teacher else {"network": run}
        taught = pictures.taught_curve(run / run_folder.TAUGHT_LABELS, after.manifest.navigable_ids)
        pictures.draw_curves(runs, taught, folder / "curves.png")
        (folder / VERDICT_FILE).write_text(json.dumps(findings, indent=1), encoding="utf-8")
        (folder / "index.html").write_text(page, encoding="utf-8")


def hand_over(
    run: Path,
    teacher: Path | None,
    frames: Sequence[Path],
    labelled: LabelledFrames | None,
    device: torch.device,
) -> Verdict:
    if not (run / run_folder.REPORT).exists():
        _write_report(run, teacher, frames, labelled, device)
    verdict = Verdict.of_run(run)
    if not verdict.collapses and not (run / run_folder.MODEL).exists():
        export_run(run, run / run_folder.MODEL)
    return verdict
