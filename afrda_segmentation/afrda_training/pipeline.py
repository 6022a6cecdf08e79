"""From data to a model folder. A stage is skipped if its result is already on disk."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from rich.progress import MofNCompleteColumn, Progress

from afrda_segmentation import InputError
from afrda_segmentation.model_folder import is_model_folder, read_manifest
from afrda_training import run_folder
from afrda_training.adaptation import distillation
from afrda_training.adaptation.feature_distance import anchored_ids
from afrda_training.checkpoint import CHECKPOINT_FILE, Checkpoint
from afrda_training.datasets import target
from afrda_training.datasets.sources import CheckedSource, open_source
from afrda_training.hardware import start_accelerator
from afrda_training.networks.encoders import build_encoder
from afrda_training.predictor import ExportedPredictor, Predictor
from afrda_training.recipe import Recipe
from afrda_training.report.handover import hand_over
from afrda_training.report.verdict import Verdict
from afrda_training.trainer import Trainer

LOSS_SMOOTHING = 0.05


class Pipeline:
    def __init__(self, recipe: Recipe, run: Path, data_root: Path) -> None:
        self._recipe, self._run, self._data_root = recipe, run, data_root
        self._accelerator = start_accelerator(recipe)
        self._leads = self._accelerator.is_main_process
        self._sources = self._checked_sources()
        self._classes = self._sources[0].frames.classes
        self._labelled = None
        if recipe.labelled_target:
            frames = open_source(recipe.labelled_target, data_root)
            trained_on = {image.resolve() for one in self._sources for image, _ in one.frames.pairs}
            if seen := [image for image, _ in frames.pairs if image.resolve() in trained_on]:
                raise InputError(f"{seen[0]} is in the source, so it cannot validate the model")
            self._labelled = CheckedSource.of(frames, 1.0).frames
        self._teacher, self._earlier = self._teacher_folder(), self._earlier_run()

    def complete(self, resume: bool) -> Verdict | None:
        """Only the first process has a verdict."""
        recipe, run = self._recipe, self._run
        self._accelerator.wait_for_everyone()
        conditions = run_folder.Conditions(
            data_root=self._data_root.absolute(),
            processes=self._accelerator.num_processes,
            source_frames=[len(source.frames) for source in self._sources],
        )
        with run_folder.claimed(run, recipe, conditions, resume) if self._leads else nullcontext():
            self._check_stages()
            frames, sources = self._target_frames(), self._sources
            if self._teacher:
                if not recipe.teacher_run:
                    self._train("teacher", recipe.of_teacher(), sources, frames, self._teacher)
                sources = [*sources, self._taught_source(self._teacher, frames)]
            self._train("network", recipe, sources, frames, run, self._earlier)
            device = self._accelerator.device
            if self._leads:
                return hand_over(run, self._teacher, frames, self._labelled, device)
        return None

    def _checked_sources(self) -> list[CheckedSource]:
        listed = self._recipe.sources
        opened = [open_source(source, self._data_root) for source in listed]
        for source, frames in zip(listed, opened, strict=True):
            if frames.classes != opened[0].classes:
                raise InputError(f"{source.root} and {listed[0].root} have different classes")
        return [*map(CheckedSource.of, opened, (source.weight for source in listed))]

    def _teacher_folder(self) -> Path | None:
        recipe = self._recipe
        if not recipe.target.path:
            self._accelerator.print("There is no target, so the network learns the source alone.")
            return None
        if not recipe.teacher_run:
            return self._run / run_folder.TEACHER if recipe.teacher else None
        folder = self._data_root / recipe.teacher_run.expanduser()
        if is_model_folder(folder):
            if read_manifest(folder).class_names != self._classes.names:
                raise InputError(f"the teacher in {folder} has other classes than the source")
            if recipe.consensus:
                raise InputError("consensus needs a teacher's training run, not its model folder")
            return folder
        folder = folder / run_folder.TEACHER if (folder / run_folder.TEACHER).is_dir() else folder
        teacher = Checkpoint.load(folder)
        if teacher.recipe.teacher_run:
            raise InputError(
                f"{folder} has no teacher of its own: give {teacher.recipe.teacher_run}"
            )
        if teacher.step < teacher.recipe.steps:
            raise InputError(f"the teacher in {folder} has not finished training")
        if teacher.classes != self._classes:
            raise InputError(f"the teacher in {folder} has other classes than the source")
        return folder

    def _earlier_run(self) -> Checkpoint | None:
        recipe = self._recipe
        if not recipe.start_from or (self._run / CHECKPOINT_FILE).exists():
            return None
        earlier = Checkpoint.load(self._data_root / recipe.start_from.expanduser())
        if earlier.classes != self._classes:
            raise InputError(f"start_from: {recipe.start_from} has other classes than the source")
        if earlier.recipe.network != recipe.network:
            raise InputError(f"start_from: {recipe.start_from} has another network than this one")
        return earlier

    def _check_stages(self) -> None:
        """What would stop the second network must not wait for the first to be trained."""
        recipe = self._recipe
        if unknown := sorted(set(recipe.unscored) - set(self._classes.names)):
            raise InputError(f"unscored names {unknown}, but the classes are {self._classes.names}")
        stages = {self._run: recipe}
        if self._teacher and not recipe.teacher_run:
            stages[self._teacher] = recipe.of_teacher()
        for folder, stage in stages.items():
            if stage.feature_distance:
                anchored_ids(stage.feature_distance, self._classes)
            for pasted in filter(None, (stage.strays, stage.logs)):
                self._classes.blocking_id(pasted.label)
            if not (stage.start_from or (folder / CHECKPOINT_FILE).exists()):
                network = stage.network
                build_encoder(
                    network.encoder,
                    network.pretrained,
                    stage.encoder_weights,
                    network.output_stride,
                )

    def _target_frames(self) -> list[Path]:
        recipe, folder = self._recipe, self._run / run_folder.TARGET
        if recipe.target.path and self._leads and not folder.exists():
            side = max(stage.network.frame_size[0] for stage in (recipe, recipe.teacher or recipe))
            frames = target.target_frames(recipe.target, self._data_root)
            target.collect(frames, recipe.target.max_frames, side, folder)
        self._accelerator.wait_for_everyone()
        if not (self._run / run_folder.RECIPE_FILE).exists():
            raise InputError(f"{self._run} must be on storage that all the machines share")
        if kept := sorted(folder.glob("[!.]*.jpg")):
            self._accelerator.print(f"Adapting to the {len(kept)} frames in {folder}", flush=True)
        return kept

    def _taught_source(self, teacher: Path, frames: Sequence[Path]) -> CheckedSource:
        folder = self._run / run_folder.TAUGHT_LABELS
        if self._leads and not folder.exists():
            predictor = (
                ExportedPredictor(teacher)
                if is_model_folder(teacher)
                else Predictor(Checkpoint.load(teacher), self._accelerator.device)
            )
            distillation.write_labels(predictor, frames, self._recipe, folder)
        self._accelerator.wait_for_everyone()
        share = self._recipe.distilled_share
        weight = sum(source.weight for source in self._sources) * share / (1 - share)
        return CheckedSource.of(distillation.taught_frames(self._classes, frames, folder), weight)

    def _train(
        self,
        title: str,
        recipe: Recipe,
        sources: Sequence[CheckedSource],
        frames: Sequence[Path],
        folder: Path,
        earlier: Checkpoint | None = None,
    ) -> None:
        accelerator = self._accelerator
        trainer = Trainer(recipe, sources, frames, folder, accelerator, earlier)
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, disable=not self._leads) as progress:
            task = progress.add_task(title, total=recipe.steps, completed=trainer.step)
            average = None
            for loss in trainer.steps():
                average = loss if average is None else average + LOSS_SMOOTHING * (loss - average)
                status = f"{title} on {accelerator.device.type}, loss {average:.3f}"
                progress.update(task, completed=trainer.step, description=status)
                if trainer.step % recipe.checkpoint_every == 0 and not progress.console.is_terminal:
                    accelerator.print(f"step {trainer.step}/{recipe.steps}: {status}", flush=True)
