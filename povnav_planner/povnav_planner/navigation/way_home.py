"""The way back along the driven track, found by what stood beside it.

Odometry drifts, and two fixes under trees differ by metres. So each stretch of the track keeps
the obstacles that were seen from it, and on the way back they say where on it the robot is.
"""

import math
from typing import NamedTuple

import numpy as np

from povnav_planner.geometry import Pose
from povnav_planner.navigation.earth import Position
from povnav_planner.navigation.frames import ORIGIN, compose, inverse
from povnav_planner.navigation.reckoning import Reckoning

SPACING = 2.0  # metres between crumbs
NEARBY = 12  # crumbs, over which odometry is taken to be true
LANDMARK_REACH = 5.0
LANDMARK_ERROR = 0.4  # metres between the two sides of a trunk, as the map has them
CHANCE = 0.1  # how well a landmark fits where there was none

_SIGMAS = np.stack(np.meshgrid(*[np.linspace(-3.5, 3.5, 21)] * 2), axis=-1).reshape(-1, 2)
_PRIOR = np.exp(-(_SIGMAS**2).sum(axis=1) / 2)


class Crumb(NamedTuple):
    """In the track's own frame, which is odometry's as it was on the way out."""

    pose: Pose
    landmarks: np.ndarray
    position: Position | None


class WayHome:
    def __init__(self, odometry: Pose) -> None:
        self._crumbs = [Crumb(ORIGIN, np.empty((0, 2)), None)]
        self._nearest = 0  # the crumbs beyond it have been driven back over
        self._reckoning, self._stamp = Reckoning(odometry, (0, 0), 0.0), -math.inf

    @property
    def route(self) -> np.ndarray:
        return np.array([crumb.pose[:2] for crumb in self._crumbs[self._nearest :: -1]])

    def locate(self, odometry: Pose) -> tuple[Pose, float]:
        """The pose in the track's frame, and its RMS error."""
        return self._reckoning.at(odometry)

    def extend(self, odometry: Pose, obstacles: np.ndarray, position: Position | None) -> None:
        """Drop a crumb. Obstacles are in the robot's axes."""
        self._reckoning.move(odometry, drifts=False)
        pose = self.locate(odometry)[0]
        # A dead end that was backed out of need not be visited again.
        recent = range(max(self._nearest - NEARBY, 0), self._nearest)
        met = (index for index in recent if self._gap(index, pose) < SPACING * 3 / 4)
        kept = next(met, self._nearest) + 1
        self._crumbs[kept:] = [Crumb(pose, pose.to_world(_just_passed(obstacles)), position)]
        self._nearest = kept

    def retrace(
        self,
        odometry: Pose,
        obstacles: np.ndarray,
        position: Position | None,
        stamp: float,
        crumbs_left: int,
    ) -> None:
        """Correct the pose, on the way home."""
        self._reckoning.move(odometry)
        pose = self.locate(odometry)[0]
        passed = range(crumbs_left - 1, min(crumbs_left + NEARBY, len(self._crumbs)))
        self._nearest = min(passed, key=lambda index: self._gap(index, pose))
        crumb = self._crumbs[self._nearest]
        if position and (then := crumb.position) and then.heading is not None:
            since = compose(inverse(Pose(0.0, 0.0, then.heading)), position.pose_on(then.place))
            error, seconds = math.hypot(then.error, position.error), abs(stamp - self._stamp)
            self._reckoning.fix(compose(crumb.pose, since)[:2], error, seconds)
            self._stamp = stamp
        self._match(self.locate(odometry)[0].to_world(_just_passed(obstacles)))

    def _match(self, seen: np.ndarray) -> None:
        """Weigh every plausible shift of the pose, so that a hedge corrects it only sideways."""
        around = self._crumbs[max(self._nearest - NEARBY, 0) : self._nearest + NEARBY]
        known = np.vstack([crumb.landmarks for crumb in around])
        shifts = _SIGMAS @ np.linalg.cholesky(self._reckoning.spread).T
        gaps = (seen @ (1, 1j))[:, None] - known @ (1, 1j)
        gaps = gaps[:, (np.abs(gaps) < np.abs(shifts).max() + SPACING).any(axis=0)]
        if not gaps.size:
            return
        misses = np.abs((shifts @ (1, 1j))[:, None, None] + gaps).min(axis=2)
        fits = np.exp(-((misses / LANDMARK_ERROR) ** 2) / 2).mean(axis=1)
        weights = _PRIOR * (CHANCE + fits)
        self._reckoning.weigh(shifts, weights / weights.sum())

    def _gap(self, index: int, pose: Pose) -> float:
        return self._crumbs[index].pose.distance_to(pose)


def _just_passed(obstacles: np.ndarray) -> np.ndarray:
    """Each landmark once, when the camera has had its closest look at it."""
    abeam = obstacles[(obstacles[:, 0] <= 0) & (obstacles[:, 0] > -SPACING)]
    return abeam[np.unique(np.rint(abeam / LANDMARK_ERROR), axis=0, return_index=True)[1]]
