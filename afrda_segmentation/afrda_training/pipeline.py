"""From data to a model folder. A stage is skipped if its result is already on disk."""

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path

from rich.progress import MofNCompleteColumn, Progress

from afrda_segmentation import InputError
from afrda_segmentation.files import new_folder
from afrda_segmentation.model_folder import UNFAMILIAR
from afrda_training import run_folder
from afrda_training.adaptation import distillation
from afrda_training.adaptation.distillation import PupilFrame
from afrda_training.adaptation.feature_distance import anchored_ids
from afrda_training.checkpoint import CHECKPOINT_FILE, Checkpoint
from afrda_training.datasets.labelled import ClassSet, LabelledFrames
from afrda_training.datasets.pasting import Paster
from afrda_training.datasets.sources import CheckedSource, open_source, translated_frames
from afrda_training.drive.driven_ground import with_driven_ground
from afrda_training.drive.stored import StoredDrive
from afrda_training.earlier_runs import (
    StartingPoint,
    Teacher,
    checkpoint_of,
    located,
    open_teacher,
)
from afrda_training.hardware import start_accelerator
from afrda_training.networks.afrda import Afrda
from afrda_training.networks.encoders import build_encoder
from afrda_training.networks.frozen import FeatureCache
from afrda_training.packed import is_packed
from afrda_training.recipe import Recipe
from afrda_training.report.handover import Handover
from afrda_training.report.verdict import Verdict
from afrda_training.taxonomy import FOREST, Taxonomy
from afrda_training.trainer import Trainer
from afrda_training.training_data import TrainingData

LOSS_SMOOTHING = 0.05


class Pipeline:
    def __init__(self, recipe: Recipe, run: Path, data_root: Path) -> None:
        self._recipe, self._run, self._data_root = recipe, run, data_root
        self._accelerator = start_accelerator(recipe)
        self._leads = self._accelerator.is_main_process
        opened = [open_source(source, data_root) for source in recipe.sources]
        given = self._given_teacher()
        self._start = self._starting_point()
        self._taxonomy = Taxonomy(self._classes_of_run(opened, given))
        self._classes = self._taxonomy.classes
        self._sources = [
            CheckedSource.of(translated_frames(frames, source, self._taxonomy), source.weight)
            for frames, source in zip(opened, recipe.sources, strict=True)
        ]
        self._labelled = None
        if recipe.labelled_target:
            frames = open_source(recipe.labelled_target, data_root)
            trained_on = {image.resolve() for one in self._sources for image, _ in one.frames.pairs}
            if seen := [image for image, _ in frames.pairs if image.resolve() in trained_on]:
                raise InputError(f"{seen[0]} is in the source, so it cannot validate the model")
            self._labelled = CheckedSource.of(frames, 1.0).frames
        self._teacher = given.folder if given else None
        self._seen = FeatureCache()  # the track, the labels and the report use the same frames
        if not recipe.has_pupil_frames:
            self._accelerator.print("There is no target, so the network learns the source alone.")
        elif recipe.teacher and not given:
            self._teacher = run / run_folder.TEACHER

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
            drive, sources, teacher = self._drive(), self._sources, self._teacher
            frames = drive.frames
            if teacher:
                if recipe.teacher_run:
                    teacher = self._shown_the_track(teacher, drive)
                else:
                    self._train("teacher", recipe.of_teacher(), sources, frames, teacher)
                sources = self._taught_sources(teacher, drive)
            earlier = self._start.network if self._start else None
            self._train("network", recipe, sources, frames, run, earlier)
            if self._leads:
                return Handover(
                    run,
                    start=recipe.start_from and located(recipe.start_from, self._data_root),
                    teacher=teacher,
                    large=self._teacher if teacher != self._teacher else None,
                    labelled=self._labelled,
                    device=self._accelerator.device,
                    seen=self._seen,
                ).complete()
        return None

    def _given_teacher(self) -> Teacher | None:
        given = self._recipe.teacher_run
        return Teacher.at(located(given, self._data_root)) if given else None

    def _starting_point(self) -> StartingPoint | None:
        recipe = self._recipe
        if not recipe.start_from or (self._run / CHECKPOINT_FILE).exists():
            return None
        return StartingPoint.at(
            located(recipe.start_from, self._data_root), recipe.network, recipe.seed
        )

    def _classes_of_run(self, opened: list[LabelledFrames], teacher: Teacher | None) -> ClassSet:
        """The sources' own classes if all is in those, or else the forest's."""
        recipe, own = self._recipe, opened[0].classes if opened else FOREST
        if (self._run / CHECKPOINT_FILE).exists() and Checkpoint.load(self._run).classes == FOREST:
            return FOREST  # what decided that may be gone by now
        earlier = {one.folder: one.class_names for one in (teacher, self._start) if one}
        needs_forest = (
            recipe.taxonomy == "forest"
            or FOREST.names in earlier.values()
            or any(frames.classes != own for frames in opened)
        )
        classes = FOREST if needs_forest else own
        for folder, names in earlier.items():
            if names != classes.names:
                raise InputError(f"the network in {folder} has other classes than the source")
        return classes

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
            network = stage.network
            needs_class = network.familiarity or network.adapter_width or stage.toppled_share
            if needs_class and UNFAMILIAR not in self._classes.names:
                raise InputError(
                    f"familiarity, an adapter and toppled_share need the class '{UNFAMILIAR}': "
                    "set taxonomy to forest"
                )
            self._paster(stage)
            if not (stage.start_from or (folder / CHECKPOINT_FILE).exists()):
                build_encoder(
                    network.encoder,
                    network.pretrained,
                    stage.encoder_weights,
                    network.output_stride,
                )

    def _paster(self, stage: Recipe) -> Paster | None:
        return Paster(stage.pasting, self._taxonomy, self._data_root) if stage.pasting else None

    def _drive(self) -> StoredDrive:
        recipe, folder = self._recipe, self._run / run_folder.TARGET
        if recipe.target.path and self._leads and not folder.exists():
            side = max(stage.network.frame_size[0] for stage in (recipe, recipe.teacher or recipe))
            StoredDrive.write(recipe.target, self._data_root, side, self._run)
        self._accelerator.wait_for_everyone()
        if not (self._run / run_folder.RECIPE_FILE).exists():
            raise InputError(f"{self._run} must be on storage that all the machines share")
        drive = StoredDrive.at(self._run)
        if drive.frames:
            said = f"Adapting to the {len(drive.frames)} frames in {folder}\n{drive.summary}"
            self._accelerator.print(said, flush=True)
        return drive

    def _shown_the_track(self, given: Path, drive: StoredDrive) -> Path:
        """A teacher that judges by familiarity gets a copy in the run, which knows the track."""
        own = self._run / run_folder.TEACHER
        if self._leads and (drive.tracked or is_packed(given)) and not own.exists():
            large = checkpoint_of(given, self._recipe.encoder_weights)
            shown = large and with_driven_ground(large, drive, self._accelerator.device, self._seen)
            if large and (shown or is_packed(given)):
                with new_folder(own) as folder:
                    (shown or large).save(folder)
        self._accelerator.wait_for_everyone()
        return own if own.exists() else given

    def _taught_sources(self, teacher: Path, drive: StoredDrive) -> list[CheckedSource]:
        """The sources, with the teacher's labels for those that ask, and then the target."""
        recipe, sources = self._recipe, list(self._sources)
        for index, source in enumerate(sources):
            if recipe.sources[index].taught:
                folder = self._run / f"{run_folder.TAUGHT_LABELS}_of_source_{index}"
                pairs = [
                    (image, folder / f"{number:06d}.png")
                    for number, (image, _) in enumerate(source.frames.pairs)
                ]
                known = (PupilFrame(*source.frames[number]) for number in range(len(pairs)))
                sources[index] = self._taught(teacher, known, pairs, source.weight)
        if frames := drive.frames:
            folder, share = self._run / run_folder.TAUGHT_LABELS, recipe.distilled_share
            pairs = [(frame, folder / f"{frame.stem}.png") for frame in frames]
            is_driven = bool(drive.tracked)
            unknown = (PupilFrame(rgb, None, on, is_driven) for rgb, on in map(drive.read, frames))
            weight = sum(source.weight for source in sources) * share / (1 - share) or 1.0
            sources.append(self._taught(teacher, unknown, pairs, weight))
        return sources

    def _taught(
        self,
        teacher: Path,
        frames: Iterable[PupilFrame],
        pairs: list[tuple[Path, Path]],
        weight: float,
    ) -> CheckedSource:
        paths, recipe = [labels for _, labels in pairs], self._recipe
        if self._leads and not paths[0].parent.exists():
            predictor = open_teacher(teacher, self._accelerator.device, self._seen)
            labels = (
                distillation.completed(predictor, one, self._taxonomy, recipe) for one in frames
            )
            distillation.write_labels(labels, paths)
        self._accelerator.wait_for_everyone()
        return CheckedSource.of(distillation.taught_frames(self._classes, pairs), weight)

    def _train(
        self,
        title: str,
        recipe: Recipe,
        sources: Sequence[CheckedSource],
        frames: Sequence[Path],
        folder: Path,
        earlier: Afrda | None = None,
    ) -> None:
        accelerator = self._accelerator
        data = TrainingData(self._taxonomy, sources, frames, self._paster(recipe))
        trainer = Trainer(recipe, data, folder, accelerator, earlier)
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
