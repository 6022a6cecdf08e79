"""Refusing masks that lack what a model must learn, as those of only 0 and 255 do."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from afrda_segmentation import InputError
from afrda_training.datasets.labelled import LabelledFrames, label_counts

ADVICE = (
    "Among indices 255 is ignored, so read black-and-white masks with 'masks: colours'. "
    "If the labels are meant to be incomplete, put 'partial: true' in classes.yaml."
)


def _absent(
    frames: LabelledFrames, masks: Iterable[Path], groups: list[set[int]]
) -> list[set[int]]:
    """The groups of classes of which no mask has a pixel. Reads no more masks than it must."""
    for mask in masks:
        present = set(np.flatnonzero(label_counts(frames.read_labels(mask))).tolist())
        if not (groups := [group for group in groups if group.isdisjoint(present)]):
            break
    return groups


def require_coverage(frames: LabelledFrames, root: Path) -> None:
    names, ground = frames.classes.names, set(frames.classes.navigable_ids)
    blocking, absent = set(range(len(names))) - ground, []
    if frames.shows_both_sides:
        absent = _absent(frames, (mask for _, mask in frames.pairs), [blocking, ground])
    if frames.every_mask and not absent:
        absent = _absent(frames, frames.every_mask, [{one} for one in blocking])
    if absent:
        lacking = " or ".join(names[one] for one in sorted(set[int]().union(*absent)))
        raise InputError(f"no pixel is labelled {lacking} in {root}. {ADVICE}")
