"""Two models on the same pasted hazards, on trees, and on the ground that the robot crossed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from afrda_segmentation import Segmentation
from afrda_segmentation.console import progress
from afrda_segmentation.drawing import overlay
from afrda_segmentation.model_folder import Manifest, SafetyCheck
from afrda_training.checking.made_up_hazards import KINDS, paste_hazard
from afrda_training.scoring.evaluation import Model, percent

# A model that blocks all the ground misses nothing on it, which is no fair mark to beat.
MISS_RATE_ON_NEW_GROUND = 0.2  # forest-small's own, on YCOR
DEVIATIONS = 2.0  # by which chance alone seldom sets two like models apart
TRACK_TOLERANCE, TREE_TOLERANCE = 2.0, 0.2  # points
TREES, SURE = ("high_vegetation", "tree"), 0.8
TREE_MARGIN = 0.03  # of the width: two sound models may differ on where a tree ends
FRAMES, FEWEST_HAZARDS = 48, 24
SHOWN = 4
ALL = "all"

DriveFrame = tuple[np.ndarray, np.ndarray | None]  # RGB, and the pixels crossed later if known


@dataclass
class Misses:
    hazards: int = 0
    before: float = 0.0
    after: int = 0
    variance: float = 0.0

    def add(self, before: float, after: bool) -> None:
        self.hazards += 1
        self.before += before
        self.after += after
        self.variance += (after - before) ** 2

    @property
    def is_worse(self) -> bool:
        """McNemar's test: only the hazards on which the models differ count."""
        return self.after - self.before > DEVIATIONS * math.sqrt(self.variance)


@dataclass
class Comparison:
    against: str
    manifest: Manifest  # of the model that is checked
    misses: dict[str, Misses] = field(default_factory=lambda: {k: Misses() for k in (*KINDS, ALL)})
    track: np.ndarray = field(default_factory=lambda: np.zeros(3))  # pixels; kept before; after
    trees: np.ndarray = field(default_factory=lambda: np.zeros(2))  # pixels; now navigable
    newly_missed: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)  # overlays

    @property
    def track_kept(self) -> tuple[float, float]:
        """Before and after, in per cent. NaN without a track."""
        return percent(self.track[1], self.track[0]), percent(self.track[2], self.track[0])

    @property
    def trees_opened(self) -> float:
        """Per cent of what the earlier model was sure were trees. NaN without any."""
        return percent(self.trees[1], self.trees[0])

    @property
    def summary(self) -> str:
        total = self.misses[ALL]
        return (
            f"Of {total.hazards} pasted hazards it misses {total.after}, "
            f"where {self.against} sets a mark of {total.before:.0f}."
        )

    def result(self) -> SafetyCheck:
        faults = [
            f"It misses {one.after} of {one.hazards} pasted hazards ({kind}), "
            f"where {self.against} sets a mark of {one.before:.0f}."
            for kind, one in self.misses.items()
            if one.is_worse
        ]
        total, (before, after) = self.misses[ALL], self.track_kept
        if total.hazards < FEWEST_HAZARDS:
            faults.append("It finds too little ground in these frames to paste hazards on.")
        if self.trees_opened > TREE_TOLERANCE:
            faults.append(
                f"It takes for ground {self.trees_opened:.1f} % of the trees "
                f"that {self.against} sees."
            )
        if after < before - TRACK_TOLERANCE:
            faults.append(
                f"It keeps {after:.0f} % of the ground that the robot crossed, "
                f"where {self.against} keeps {before:.0f} %."
            )
        return SafetyCheck(
            passed=not faults,
            against=self.against,
            hazards=total.hazards,
            missed=total.after,
            faults=faults,
            navigable=self.manifest.navigable,
            threshold=self.manifest.threshold,
        )


def _trees(result: Segmentation, manifest: Manifest) -> np.ndarray:
    is_tree = np.isin(manifest.class_names, TREES)[result.classes] & (result.confidence >= SURE)
    reach = 2 * round(TREE_MARGIN * is_tree.shape[1]) + 1
    return cv2.erode(is_tree.view(np.uint8), np.ones((reach, reach), np.uint8)).view(bool)


def compare(before: Model, name: str, after: Model, frames: Sequence[DriveFrame]) -> Comparison:
    """One hazard of each kind for each frame, on ground that `after` would drive on."""
    comparison, rng = Comparison(name, after.manifest), np.random.default_rng(0)
    for rgb, track in progress(frames, "Checking for safety"):
        earlier, ground = before.segment(rgb), after.segment(rgb).navigability > 0
        known, trees = earlier.navigability > 0, _trees(earlier, before.manifest)
        comparison.trees += trees.sum(), ground[trees].sum()
        if track is not None:
            comparison.track += track.sum(), known[track].sum(), ground[track].sum()
        for hazard in filter(None, (paste_hazard(kind, rgb, ground, rng) for kind in KINDS)):
            masks = [model.segment(hazard.rgb).navigability for model in (before, after)]
            was, now = map(hazard.is_missed_by, masks)
            on_new_ground = hazard.share_navigable(known) <= 0.5
            mark = MISS_RATE_ON_NEW_GROUND if on_new_ground else float(was)
            for kind in (hazard.kind, ALL):
                comparison.misses[kind].add(mark, now)
            if now and not was and len(comparison.newly_missed) < SHOWN:
                comparison.newly_missed.append(
                    (overlay(hazard.rgb, masks[0]), overlay(hazard.rgb, masks[1]))
                )
    return comparison
