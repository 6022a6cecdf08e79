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
WELL_SEEN = (
    2.0  # log-odds. Weaker marks trail behind a thing, and so lie elsewhere on the way back.
)
CHANCE = 0.1  # how well it fits where there was nothing

_CELL = BLUR / 2
_ABEAM = np.mgrid[-STRETCH:0:BLUR, -REACH:REACH:_CELL].reshape(2, -1).T


class Landmarks(NamedTuple):
    obstacles: np.ndarray = np.empty((0, 2))
    trail: np.ndarray = np.empty((0, 2))
    in_view: np.ndarray = np.empty((0, 2))  # samples of all the ground that has been seen

    def placed(self, pose: Pose) -> "Landmarks":
        return Landmarks(*map(pose.to_world, self))


def just_passed(memory: EvidenceMap, pose: Pose) -> Landmarks:
    """In the robot's axes. Each thing is taken once, after the camera's closest look at it."""
    obstacles, ground = (
        pose.to_body(memory.obstacles_within(pose, REACH, WELL_SEEN)),
        pose.to_world(_ABEAM),
    )
    abeam = (obstacles[:, 0] <= 0) & (obstacles[:, 0] > -STRETCH)
    is_trail = memory.ground_cost(ground) < 1 / 2
    return Landmarks(obstacles[abeam], _ABEAM[is_trail], _ABEAM[~memory.is_unseen(ground)])


def likelihood(seen: Landmarks, known: Sequence[Landmarks], shifts: np.ndarray) -> np.ndarray:
    """Of each shift of what is seen. A trail or a hedge tells only sideways shifts apart."""
    obstacles, trail, in_view = map(np.vstack, zip(*known, strict=True))
    kinds = (seen.obstacles, obstacles), (seen.trail, trail)
    return np.prod([CHANCE + _fit(*kind, in_view, shifts) for kind in kinds], axis=0)


def _fit(
    seen: np.ndarray, known: np.ndarray, in_view: np.ndarray, shifts: np.ndarray
) -> np.ndarray:
    """What was never in view tells nothing, or the track's end would always seem farther off."""
    if not (len(seen) and len(known) and len(in_view)):
        return np.zeros(len(shifts))
    places = seen[:, None] + shifts
    counts = _distances(places, in_view) < BLUR * 3 / 4
    fits = (counts * np.exp(-((_distances(places, known) / BLUR) ** 2) / 2)).sum(axis=0)
    usual = fits.sum() / max(counts.sum(), 1)
    return np.asarray((fits + usual) / (counts.sum(axis=0) + 1))


def _distances(places: np.ndarray, points: np.ndarray) -> np.ndarray:
    """To the nearest of the points, as far as a few times the blur."""
    corner = points.min(axis=0) - 4 * BLUR
    size = ((points.max(axis=0) + 4 * BLUR - corner) / _CELL).astype(int)
    empty = np.ones(size + 1, np.uint8)
    empty[tuple(np.rint((points - corner) / _CELL).astype(int).T)] = 0
    cells = np.clip(np.rint((places - corner) / _CELL).astype(int), 0, size)
    return np.asarray(
        _CELL * cv2.distanceTransform(empty, cv2.DIST_L2, 3)[cells[..., 0], cells[..., 1]]
    )
