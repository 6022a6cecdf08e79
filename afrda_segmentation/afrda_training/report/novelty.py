"""What was new in the target, and which of its frames labels would help most."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from afrda_segmentation.console import progress
from afrda_segmentation.model_folder import UNFAMILIAR
from afrda_training.datasets.labelled import IGNORED, read_mask
from afrda_training.drive.stored import StoredDrive, spread
from afrda_training.scoring.evaluation import Model, percent
from afrda_training.scoring.mistakes import lane_of

MEASURED, RANKED, LISTED = 48, 200, 10


def unfamiliar_ground(model: Model, drive: StoredDrive) -> float | None:
    """Per cent of the robot's track, or without one of the lane ahead."""
    names, counts = model.manifest.class_names, np.zeros(2)
    if UNFAMILIAR not in names:
        return None
    for rgb, track in map(drive.read, spread(drive.tracked or drive.frames, MEASURED)):
        ground = model.segment(rgb).classes[lane_of(rgb) if track is None else track]
        counts += int(np.sum(ground == names.index(UNFAMILIAR))), ground.size
    return percent(*counts)


@dataclass(frozen=True)
class DoubtfulFrame:
    name: str
    share: float  # per cent of its pixels


def worth_labelling(model: Model, drive: StoredDrive, taught: Path) -> list[DoubtfulFrame]:
    """Those with the most that the teacher does not know, or that its pupil decides otherwise."""
    manifest, found = model.manifest, []
    unfamiliar = [index for index, name in enumerate(manifest.class_names) if name == UNFAMILIAR]
    for frame in progress(spread(drive.frames, RANKED), "Ranking"):
        labels = read_mask(taught / f"{frame.stem}.png", colours=False)
        navigable = model.segment(drive.read(frame)[0]).navigability > 0
        disputed = (navigable != np.isin(labels, manifest.navigable_ids)) & (labels != IGNORED)
        share = 100 * np.mean(disputed | np.isin(labels, unfamiliar))
        found.append(DoubtfulFrame(frame.name, float(share)))
    return sorted(found, key=lambda one: -one.share)[:LISTED]
