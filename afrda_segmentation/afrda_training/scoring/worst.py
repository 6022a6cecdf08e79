"""Pictures of the frames on which a model did worst."""

import heapq
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from afrda_segmentation import Segmentation
from afrda_segmentation.drawing import overlay
from afrda_segmentation.files import new_folder
from afrda_segmentation.images import write_image
from afrda_training.scoring.mistakes import Findings, lane_of

SHOWN = 20  # of each mistake
WIDTH, LINE_HEIGHT = 800, 24
MISSED_COLOUR, LANE_COLOUR = (255, 0, 255), (255, 255, 0)


def _caption(name: str, findings: Findings, doubt: str) -> list[str]:
    kinds = Counter(hazard.kind for hazard in findings.missed)
    missed = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    stop = findings.false_stop and f"False stop: {findings.lane_blocked:.0%} of the lane is blocked"
    lines = name, missed and f"Missed: {missed}", stop, doubt and f"Doubted: {doubt}"
    return [line for line in lines if line]


def draw(name: str, rgb: np.ndarray, result: Segmentation, findings: Findings) -> np.ndarray:
    picture = overlay(rgb, result.navigability)
    thickness = max(1, round(2 * rgb.shape[1] / WIDTH))
    for hazard in findings.missed:
        corner = hazard.box[1].start, hazard.box[0].start
        outlines, _ = cv2.findContours(
            hazard.region.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=corner
        )
        cv2.drawContours(picture, outlines, -1, MISSED_COLOUR, thickness)
    if findings.false_stop:
        rows, columns = lane_of(rgb)
        corners = (columns.start, rows.start), (columns.stop, rows.stop)
        cv2.rectangle(picture, *corners, LANE_COLOUR, thickness)
    lines = _caption(name, findings, result.doubt)
    strip = np.zeros((LINE_HEIGHT * len(lines) + 8, WIDTH, 3), np.uint8)
    for number, line in enumerate(lines, 1):
        origin = 8, LINE_HEIGHT * number - 4
        cv2.putText(strip, line, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255,) * 3, 1, cv2.LINE_AA)
    height = max(1, round(WIDTH * rgb.shape[0] / rgb.shape[1]))
    return np.vstack([cv2.resize(picture, (WIDTH, height)), strip])


class WorstFrames:
    """Misses rank by their area that is called navigable, and stops by the lane that is not."""

    def __init__(self) -> None:
        self._heaps: dict[str, list[tuple[float, int, np.ndarray]]] = {"missed": [], "stop": []}
        self._offered = 0

    def offer(self, name: str, rgb: np.ndarray, result: Segmentation, findings: Findings) -> None:
        self._offered += 1
        area = sum(
            np.count_nonzero(result.navigability[one.box][one.region]) for one in findings.missed
        )
        badness = {
            "missed": area / result.navigability.size,
            "stop": findings.false_stop and findings.lane_blocked,
        }
        for mistake, heap in self._heaps.items():
            amount = badness[mistake]
            if amount and (len(heap) < SHOWN or amount > heap[0][0]):
                keep = heapq.heappush if len(heap) < SHOWN else heapq.heapreplace
                keep(heap, (amount, -self._offered, draw(name, rgb, result, findings)))

    def write(self, out: Path) -> int:
        with new_folder(out.absolute()) as folder:
            for mistake, heap in self._heaps.items():
                for rank, (*_, picture) in enumerate(sorted(heap, reverse=True), 1):
                    write_image(folder / f"{mistake}-{rank:02}.jpg", picture)
        return sum(map(len, self._heaps.values()))
