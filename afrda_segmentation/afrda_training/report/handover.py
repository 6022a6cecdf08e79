"""Judging a finished run, and handing over only the models that pass."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import torch

from afrda_segmentation import Segmenter
from afrda_segmentation.console import progress
from afrda_segmentation.files import new_folder
from afrda_segmentation.images import read_rgb
from afrda_segmentation.model_folder import SHIPPED_MODEL, is_model_folder
from afrda_training.checking.comparison import FRAMES, Comparison, compare
from afrda_training.checkpoint import CHECKPOINT_FILE, UNADAPTED_FILE, Checkpoint
from afrda_training.datasets.labelled import LabelledFrames
from afrda_training.drive.stored import StoredDrive, spread
from afrda_training.export import export_run
from afrda_training.networks.frozen import FeatureCache
from afrda_training.packed import is_packed
from afrda_training.packed.complete import complete
from afrda_training.predictor import Predictor
from afrda_training.report import novelty, pictures
from afrda_training.report.shift import ClassShift, Shift
from afrda_training.report.verdict import VERDICT_FILE, Verdict
from afrda_training.run_folder import LARGE_MODEL, MODEL, REPORT, TAUGHT_LABELS
from afrda_training.scoring.evaluation import Model, Scores, rounded

COMPARED_FRAMES, SHOWN_FRAMES, LARGE_MODELS_FRAMES = 24, 6, 8
SHIPPED, BEFORE, AFTER = "shipped model", "before", "after"
UNCHECKED = "With source_only_share at 0 there is no unadapted network, so collapse is unchecked."


def _scored(model: Model, labelled: LabelledFrames) -> dict[str, dict[str, float]]:
    scores = Scores.of(model, labelled)
    by_class = rounded(scores.false_navigable_by_class())
    return {"summary": rounded(scores.summary()), "false_navigable_by_class": by_class}


def _validation(scored: dict[str, dict[str, dict[str, float]]], frames: int) -> str:
    if not scored:
        return "The model is unvalidated: no labelled target frames were given."
    rates = {name: one["summary"].get("false_navigable", np.nan) for name, one in scored.items()}
    listed = ", ".join(f"{rate:.1f} % ({name})" for name, rate in rates.items())
    validation = f"False-navigable on {frames} labelled frames: {listed}."
    if "miou" in scored[AFTER]["summary"]:
        validation += f" The result's mIoU is {scored[AFTER]['summary']['miou']:.2f}."
    if rates[AFTER] > rates[SHIPPED]:
        validation += " The new model is less safe there than the shipped one."
    return validation


def _adapted_from_the_start(before: Model | None) -> bool:
    if not isinstance(before, Predictor):
        return before is None
    self_training = before.recipe.self_training
    return self_training is not None and not self_training.source_only_share


@dataclass
class Handover:
    run: Path
    start: Path | None
    teacher: Path | None
    large: Path | None  # the model that the run's teacher is an adapted copy of
    labelled: LabelledFrames | None
    device: torch.device
    seen: FeatureCache  # by the teacher

    def complete(self) -> Verdict:
        run = self.run
        if not (run / REPORT).exists():
            self._write_report()
        verdict = Verdict.of_run(run)
        if not (verdict.faults(MODEL) or (run / MODEL).exists()):
            export_run(run, run / MODEL, verdict.checks.get(MODEL))
        wanted = self._after.recipe.large_model and not (run / LARGE_MODEL).exists()
        if self.large and self.teacher and wanted and not verdict.faults(LARGE_MODEL):
            if is_packed(self.large) and not self._drive.tracked:
                complete(self.large, run / LARGE_MODEL, self._after.recipe.encoder_weights)
            else:
                export_run(self.teacher, run / LARGE_MODEL, verdict.checks.get(LARGE_MODEL))
        return verdict

    @cached_property
    def _drive(self) -> StoredDrive:
        return StoredDrive.at(self.run)

    @cached_property
    def _after(self) -> Predictor:
        return Predictor(Checkpoint.load(self.run), self.device)

    @cached_property
    def _shipped(self) -> Segmenter:
        return Segmenter(backend="onnxruntime")

    @cached_property
    def _started(self) -> tuple[Model, str]:
        """With its name. A run from nothing has the shipped model to beat."""
        start = self.start
        if start and is_model_folder(start):
            return Segmenter(start, "onnxruntime"), start.absolute().name
        if start and (start / CHECKPOINT_FILE).exists():
            return Predictor(Checkpoint.load(start), self.device), start.absolute().name
        return self._shipped, SHIPPED_MODEL.name

    @cached_property
    def _before(self) -> Model | None:
        """The first network of the run, when it had learnt the source alone, if it ever had."""
        teacher, first = self.teacher, self.teacher or self.run
        if not self._drive.frames:
            return None
        if teacher and is_model_folder(teacher):
            return Segmenter(teacher)
        if (first / UNADAPTED_FILE).exists():
            return self._running(Checkpoint.load(first, UNADAPTED_FILE))
        return self._running(Checkpoint.load(teacher)) if teacher else None

    def _running(self, checkpoint: Checkpoint) -> Predictor:
        return Predictor(checkpoint, self.device, teaching=self.seen)

    def _shifts(self, before: Model) -> list[ClassShift]:
        shift = Shift(self._after.manifest)
        for rgb in map(
            read_rgb, progress(spread(self._drive.frames, COMPARED_FRAMES), "Comparing")
        ):
            start = self._started[0].segment(rgb) if self.start else None
            shift.add(before.segment(rgb), self._after.segment(rgb), start)
        return shift.by_class()

    def _comparisons(self) -> dict[str, Comparison]:
        drive, recipe = self._drive, self._after.recipe
        if not (drive.frames and recipe.check):
            return {}
        frames = [drive.read(frame) for frame in spread(drive.frames, FRAMES)]
        found = {MODEL: compare(*self._started, self._after, frames)}
        large = self._before
        if self.large and isinstance(large, Predictor) and recipe.large_model and drive.tracked:
            frames = [drive.read(frame) for frame in spread(drive.frames, LARGE_MODELS_FRAMES)]
            name = self.large.absolute().name
            found[LARGE_MODEL] = compare(large.without_driven_ground(), name, large, frames)
        return found

    def _novelty(self) -> dict[str, Any]:
        drive, taught = self._drive, self.run / TAUGHT_LABELS
        if not drive.frames:
            return {}
        models = {BEFORE: self._started[0], AFTER: self._after}
        worth = novelty.worth_labelling(self._after, drive, taught) if taught.exists() else []
        return {
            "track": drive.summary,
            "unfamiliar": {
                key: novelty.unfamiliar_ground(one, drive) for key, one in models.items()
            },
            "worth_labelling": [asdict(one) for one in worth],
        }

    def _write_report(self) -> None:
        run, before, after, labelled = self.run, self._before, self._after, self.labelled
        models: dict[str, Model] = {SHIPPED: self._shipped}
        models |= {BEFORE: before} if before else {}
        models[AFTER] = after
        shifts, comparisons = self._shifts(before) if before else [], self._comparisons()
        scored = {name: _scored(one, labelled) for name, one in models.items()} if labelled else {}
        validation = _validation(scored, len(labelled or ()))
        if self._drive.frames and _adapted_from_the_start(before):
            validation += f" {UNCHECKED}"
        findings = {
            "collapses": [shift.complaint for shift in shifts if shift.collapsed],
            "validation": validation,
            "checks": {name: one.result().model_dump() for name, one in comparisons.items()},
            "classes": [asdict(shift) | {"collapsed": shift.collapsed} for shift in shifts],
            "scores": scored,
            **self._novelty(),
        }
        template = Path(__file__).with_name("index.html").read_text(encoding="utf-8")
        page = jinja2.Template(template, autoescape=True).render(
            findings, run=run.absolute().name, comparisons=comparisons
        )
        with new_folder(run / REPORT) as folder:
            if shown := spread(self._drive.frames, SHOWN_FRAMES):
                pictures.draw_frames(shown, models, after, folder / "frames.jpg")
            for name, comparison in comparisons.items():
                if comparison.newly_missed:
                    pictures.draw_misses(comparison.newly_missed, folder / f"missed-by-{name}.jpg")
            runs = {"teacher": self.teacher, "network": run} if self.teacher else {"network": run}
            taught = pictures.taught_curve(run / TAUGHT_LABELS, after.manifest.navigable_ids)
            pictures.draw_curves(runs, taught, folder / "curves.png")
            (folder / VERDICT_FILE).write_text(json.dumps(findings, indent=1), encoding="utf-8")
            (folder / "index.html").write_text(page, encoding="utf-8")
