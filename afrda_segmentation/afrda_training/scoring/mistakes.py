"""The two mistakes that a robot feels: a hazard that it would drive into, and a needless stop."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from afrda_segmentation import Segmentation
from afrda_training.datasets.labelled import IGNORED

SMALLEST_HAZARD = 0.002  # of the frame
NEVER_MET = {"sky"}  # blocks, but stands on no ground
LANE_ROWS, LANE_COLUMNS = (0.6, 0.9), (1 / 3, 2 / 3)
CLEAR_LANE, STOPPING_SHARE = 0.99, 0.05

Box = tuple[slice, slice]


@dataclass(frozen=True)
class Hazard:
    kind: str
    box: Box
    region: np.ndarray  # bool, within the box
    missed: bool


@dataclass(frozen=True)
class Findings:
    hazards: list[Hazard]
    lane_blocked: float | None  # the share of a clear lane; None if the lane is not clear

    @property
    def missed(self) -> list[Hazard]:
        return [hazard for hazard in self.hazards if hazard.missed]

    @property
    def false_stop(self) -> bool:
        return self.lane_blocked is not None and self.lane_blocked > STOPPING_SHARE


def lane_of(image: np.ndarray) -> Box:
    rows, columns = (
        slice(int(start * length), int(end * length))
        for (start, end), length in zip((LANE_ROWS, LANE_COLUMNS), image.shape, strict=False)
    )
    return rows, columns


def foot_of(region: np.ndarray) -> np.ndarray:
    """The lowest quarter of a region's rows, where a robot would meet it."""
    rows = np.flatnonzero(region.any(axis=1))
    foot = region.copy()
    foot[: rows[-1] + 1 - max(1, (rows[-1] + 1 - rows[0]) // 4)] = False
    return foot


def _hazards(kind: str, labelled: np.ndarray, navigability: np.ndarray) -> Iterator[Hazard]:
    _, regions, stats, _ = cv2.connectedComponentsWithStats(labelled.view(np.uint8), connectivity=8)
    for number, (left, top, width, height, area) in enumerate(stats[1:].tolist(), 1):
        if area >= SMALLEST_HAZARD * labelled.size:
            box = np.s_[top : top + height, left : left + width]
            region = regions[box] == number
            called = navigability[box][foot_of(region)]
            yield Hazard(kind, box, region, bool(np.count_nonzero(called) > called.size / 2))


class Mistakes:
    """Counts over frames. Each class that blocks is a kind of hazard."""

    def __init__(self, names: list[str], navigable: np.ndarray) -> None:
        self._ground = np.isin(np.arange(IGNORED + 1), np.flatnonzero(navigable))
        self._kinds = {
            index: name
            for index, name in enumerate(names)
            if not navigable[index] and name not in NEVER_MET
        }
        self.hazards = dict.fromkeys(self._kinds.values(), 0)
        self.missed = dict(self.hazards)
        self.frames = self.doubted = self.clear_lanes = self.false_stops = 0

    def add(self, result: Segmentation, labels: np.ndarray) -> Findings:
        findings = self._find(result.navigability, labels)
        for hazard in findings.hazards:
            self.hazards[hazard.kind] += 1
            self.missed[hazard.kind] += hazard.missed
        self.frames += 1
        self.doubted += bool(result.doubt)
        self.clear_lanes += findings.lane_blocked is not None
        self.false_stops += findings.false_stop
        return findings

    def _find(self, navigability: np.ndarray, labels: np.ndarray) -> Findings:
        areas = cv2.calcHist([labels], [0], None, [IGNORED], [0, IGNORED]).ravel()
        hazards = [
            hazard
            for index, kind in self._kinds.items()
            if areas[index]
            for hazard in _hazards(kind, labels == index, navigability)
        ]
        lane = lane_of(labels)
        ground = self._ground[labels[lane]]
        clear = np.count_nonzero(ground) > CLEAR_LANE * ground.size
        return Findings(hazards, float(np.mean(navigability[lane] == 0)) if clear else None)
