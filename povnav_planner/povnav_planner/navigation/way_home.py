"""The way back along the driven track, found by what stood beside it.

Odometry drifts, and two fixes under trees differ by metres. So each stretch of the track keeps
the obstacles and trail seen from it, and on the way back they say where on it the robot is.
"""

import math
from typing import NamedTuple

import numpy as np

from povnav_planner.geometry import Pose
from povnav_planner.navigation.earth import Position
from povnav_planner.navigation.frames import ORIGIN, TransformError, compose, inverse
from povnav_planner.navigation.landmarks import STRETCH, Landmarks, likelihood
from povnav_planner.navigation.reckoning import LOST, OUTLIER, Reckoning

NEARBY = 12  # crumbs, over which odometry is taken to be true

_SIGMAS = np.stack(np.meshgrid(*[np.linspace(-3.5, 3.5, 21)] * 2), axis=-1).reshape(-1, 2)
_PRIOR = np.exp(-(_SIGMAS**2).sum(axis=1) / 2)


class Crumb(NamedTuple):
    """In the track's own frame, which is odometry's as it was on the way out."""

    pose: Pose
    landmarks: Landmarks
    position: Position | None


class WayHome:
    def __init__(self, odometry: Pose) -> None:
        self._crumbs = [Crumb(ORIGIN, Landmarks(), None)]
        self._nearest = 0  # the crumbs beyond it have been driven back over
        self._reckoning, self._stamp = Reckoning(odometry, (0, 0), 0.0), -math.inf

    @property
    def route(self) -> np.ndarray:
        return np.array([crumb.pose[:2] for crumb in self._crumbs[self._nearest :: -1]])

    def locate(self, odometry: Pose) -> tuple[Pose, float]:
        """The pose in the track's frame, and its RMS error."""
        pose, error = self._reckoning.at(odometry)
        if error > LOST:
            raise TransformError(
                "the way home is lost: neither landmarks nor GPS have confirmed it"
            )
        return pose, error

    def extend(self, odometry: Pose, seen: Landmarks, position: Position | None) -> None:
        """Drop a crumb. What is seen is in the robot's axes."""
        self._reckoning.move(odometry, drifts=False)
        pose = self._reckoning.at(odometry)[0]
        # A dead end that was backed out of need not be visited again.
        recent = range(max(self._nearest - NEARBY, 0), self._nearest)
        met = (index for index in recent if self._gap(index, pose) < STRETCH * 3 / 4)
        kept = next(met, self._nearest) + 1
        self._crumbs[kept:] = [Crumb(pose, seen.placed(pose), position)]
        self._nearest = kept

    def retrace(
        self,
        odometry: Pose,
        seen: Landmarks,
        position: Position | None,
        stamp: float,
        crumbs_left: int,
    ) -> None:
        """Correct the pose, on the way home."""
        self._reckoning.move(odometry)
        pose = self._reckoning.at(odometry)[0]
        passed = range(crumbs_left - 1, min(crumbs_left + NEARBY, len(self._crumbs)))
        self._nearest = min(passed, key=lambda index: self._gap(index, pose))
        crumb = self._crumbs[self._nearest]
        if position and (then := crumb.position) and then.heading is not None:
            since = compose(inverse(Pose(0.0, 0.0, then.heading)), position.pose_on(then.place))
            error, seconds = math.hypot(then.error, position.error), abs(stamp - self._stamp)
            surprise = self._reckoning.compare(compose(crumb.pose, since)[:2], error, seconds)
            if surprise.misfit < OUTLIER:
                self._reckoning = self._reckoning.corrected(surprise)
            self._stamp = stamp
        around = self._crumbs[max(self._nearest - NEARBY, 0) : self._nearest + NEARBY]
        seen = seen.placed(self._reckoning.at(odometry)[0])
        shifts = _SIGMAS @ np.linalg.cholesky(self._reckoning.spread).T
        weights = _PRIOR * likelihood(seen, [one.landmarks for one in around], shifts)
        self._reckoning.weigh(shifts, weights / weights.sum())

    def _gap(self, index: int, pose: Pose) -> float:
        return self._crumbs[index].pose.distance_to(pose)
