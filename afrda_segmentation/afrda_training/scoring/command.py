"""The evaluate command. What it scores with is imported late, to keep the other commands quick."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from typer import Argument, Option

from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.console import JsonOption, ModelOption
from afrda_segmentation.files import require_unused
from afrda_segmentation.model_folder import write_manifest
from afrda_training.recipe import Source

if TYPE_CHECKING:
    from afrda_training.datasets.labelled import LabelledFrames

DEFAULT_SPLIT = "val"


def _open(data: Path, split: str) -> tuple["LabelledFrames", str]:
    """The frames, and their title."""
    from afrda_training.datasets.sources import READERS, open_source
    from afrda_training.scoring import hazard_layout

    name = data.absolute().name
    if not hazard_layout.is_at(data) or any(reader.is_at(data) for reader in READERS.values()):
        return open_source(Source(root=data, split=split)), f"{name}/{split}"
    frames = hazard_layout.open_frames(data)
    if split != DEFAULT_SPLIT:
        raise InputError(f"{data} is in the hazards layout, which has no splits: leave out --split")
    print(f"Reading {data} in the hazards layout: {hazard_layout.MEANING}.", file=sys.stderr)
    return frames, name


def evaluate(
    data: Annotated[Path, Argument(help="Labelled frames: see docs/evaluating.md.")],
    split: Annotated[str, Option(help="The split to score.")] = DEFAULT_SPLIT,
    model: ModelOption = None,
    as_json: JsonOption = False,
    record: Annotated[bool, Option("--record", help="Store the scores in the model.")] = False,
    worst: Annotated[Path | None, Option(help="A new folder, for the worst frames.")] = None,
    degrade: Annotated[
        list[str] | None, Option(help="brightness=SHARE, fog=DENSITY or blur=PIXELS.")
    ] = None,
    lying_people: Annotated[
        Path | None, Option(help="A folder of cut-out people, to lay on the frames' ground.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="For --degrade and --lying-people.")] = 0,
) -> None:
    """Count the hazards that a model misses and its false stops, and score its pixels."""
    from afrda_training.scoring.degraded import Degraded, read_amounts
    from afrda_training.scoring.evaluation import Scores, navigable_classes, segmented
    from afrda_training.scoring.frames import Frames
    from afrda_training.scoring.lying_people import LyingPeople
    from afrda_training.scoring.mistakes import Mistakes
    from afrda_training.scoring.results import Results
    from afrda_training.scoring.worst import WorstFrames

    if worst:
        require_unused(worst)
    labelled, title = _open(data, split)
    frames: Frames = labelled
    names = ["/".join(image.parts[-2:]) for image, _ in labelled.pairs]
    if lying_people:
        frames = people = LyingPeople(frames, lying_people, seed)
        names = [people.cutout_of(index).name for index in range(len(people))]
        title += " lying people"
    if amounts := read_amounts(degrade or []):
        frames = Degraded(frames, amounts, seed)
        title += "".join(f" {name}={amount:g}" for name, amount in sorted(amounts.items()))

    segmenter = Segmenter(model, threads=1)  # whole frames go side by side instead
    manifest, classes = segmenter.manifest, frames.classes
    print(f"Scoring {segmenter.folder} on {segmenter.backend.name}.", file=sys.stderr)
    scores, pictures = Scores(classes, manifest), WorstFrames()
    mistakes = Mistakes(classes.names, navigable_classes(classes, manifest))
    if not scores.by_class:
        print("The model has other classes, so only navigability is scored.", file=sys.stderr)
    seen = segmented(segmenter, frames, segmenter.frames_at_once)
    for name, (rgb, labels, result) in zip(names, seen, strict=True):
        scores.add(result, labels)
        findings = mistakes.add(result, labels)
        if worst:
            pictures.offer(name, rgb, result, findings)

    # Printed first, so that a folder that cannot be written does not cost the scores.
    results = Results(title, str(segmenter.folder), scores, mistakes)
    if as_json:
        print(json.dumps(results.for_json()))
    else:
        Console().print(results.table())
    if record:
        recorded = manifest.scores | results.for_manifest()
        write_manifest(segmenter.folder, manifest.model_copy(update={"scores": recorded}))
    if worst:
        print(f"Drew {pictures.write(worst)} frame(s) in {worst}.", file=sys.stderr)
