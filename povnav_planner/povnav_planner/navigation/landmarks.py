"""What the map holds beside the robot, and how well that fits what was once seen there."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from povnav_planner.geometry import Pose
from povnav_planner.mapping.evidence import EvidenceMap

STRETCH = 2.0  # metres of track for which they are taken at once
REACH = 4.0  # metres to either side
BLUR = 0.4  # metres by which a thing moves when it is seen from its other side
CHANCE = 0.1  # how well it fits where there was nothing

_CELL = BLUR / 2
_ABEAM = np.mgrid[-STRETCH:0:BLUR, -REACH:REACH:_CELL].reshape(2, -1).T


class Landmarks(NamedTuple):
    obstacles: np.ndarray = np.empty((0, 2))
    trail: np.ndarray = np.empty((0, 2))

    def placed(self, pose: Pose) -> "Landmarks":
        return Landmarks(*map(pose.to_world, self))


def just_passed(memory: EvidenceMap, pose: Pose) -> Landmarks:
    """In the robot's axes. Each thing is taken once, after the camera's closest look at it."""
    obstacles = pose.to_body(memory.obstacles_within(pose, REACH))
    abeam = (obstacles[:, 0] <= 0) & (obstacles[:, 0] > -STRETCH)
    return Landmarks(obstacles[abeam], _ABEAM[memory.ground_cost(pose.to_world(_ABEAM)) < 1 / 2])


def likelihood(seen: Landmarks, known: Sequence[Landmarks], shifts: np.ndarray) -> np.ndarray:
    """Of each shift of what is seen. A trail or a hedge tells only sideways shifts apart."""
    kinds = zip(seen, map(np.vstack, zip(*known, strict=True)), strict=True)
    return np.prod([CHANCE + _fit(ours, theirs, shifts) for ours, theirs in kinds], axis=0)


def _fit(seen: np.ndarray, known: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    if not (len(seen) and len(known)):
        return np.zeros(len(shifts))
    corner = known.min(axis=0) - 4 * BLUR
    size = ((known.max(axis=0) + 4 * BLUR - corner) / _CELL).astype(int)
    empty = np.ones(size + 1, np.uint8)
    empty[tuple(np.rint((known - corner) / _CELL).astype(int).T)] = 0
    nearness = np.exp(-((cv2.distanceTransform(empty, cv2.DIST_L2, 3) * _CELL / BLUR) ** 2) / 2)
    cells = np.clip(np.rint((seen[:, None] + shifts - corner) / _CELL).astype(int), 0, size)
    return nearness[cells[..., 0], cells[..., 1]].mean(axis=0)
