"""Dead reckoning in some other frame than odometry's, corrected by fixes of position."""

import math
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from povnav_planner.geometry import Pose, clamp, directions
from povnav_planner.navigation.frames import compose, inverse

POSITION_DRIFT, HEADING_DRIFT = 0.1, 0.015  # metres and radians, per root metre driven
METRES_PER_RADIAN = 10.0  # a skid-steered turn loses as much heading as so long a drive
WANDER_TIME = 60.0  # seconds for which a fix's error stays much the same
SCATTER = 1 / 3  # the part of that error which is new in each fix
LOST = 15.0  # metres RMS, beyond which a position is of no use
OUTLIER = 10.0  # the misfit of a fix that a reflection has thrown anywhere

_PLACE, _HEADING, _OFFSET = slice(0, 2), slice(2, 4), slice(4, 6)
_FIX = np.hstack([np.eye(2), np.zeros((2, 2)), np.eye(2)])


class Surprise(NamedTuple):
    metres: np.ndarray  # from where a fix was expected
    expected: np.ndarray  # its covariance
    scatter: float  # the variance that even a perfect belief would leave

    @property
    def misfit(self) -> float:
        """The negative log-likelihood."""
        distance = self.metres @ np.linalg.solve(self.expected, self.metres)
        return float(distance + math.log(np.linalg.det(self.expected / self.scatter))) / 2


class Reckoning:
    """A Kalman filter of place, heading and the fixes' wandering offset.

    The heading is a vector and not an angle. That makes the filter linear, so it can start with
    no heading at all, and the vector's length takes up the wheels' error of scale.
    """

    def __init__(
        self, odometry: Pose, place: ArrayLike, heading: float | None, error: float = 0.0
    ) -> None:
        """`place` is a fix with this RMS error."""
        self._odometry, self._state = odometry, np.zeros(6)
        self._state[_PLACE] = place
        self._state[_HEADING] = 0 if heading is None else directions(heading)
        half, unknown = error**2 / 2, (heading is None) / 2
        axis = [(half * (1 + SCATTER**2), 0, -half), (0, unknown, 0), (-half, 0, half)]
        self._covariance = np.kron(axis, np.eye(2))

    @property
    def place(self) -> np.ndarray:
        return self._state[_PLACE]

    @property
    def spread(self) -> np.ndarray:
        """The covariance of the place."""
        return self._covariance[_PLACE, _PLACE]

    @property
    def heading_error(self) -> float:
        length = clamp(math.hypot(*self._state[_HEADING]), 1e-9, 1.0)
        return math.sqrt(self._covariance[_HEADING, _HEADING].trace() / 2) / length

    def at(self, odometry: Pose) -> tuple[Pose, float]:
        """The pose when odometry reads so, and its RMS error."""
        state, covariance = self._moved(odometry)
        x, y, cos, sin = state[:4].tolist()
        return Pose(x, y, math.atan2(sin, cos)), math.sqrt(covariance[_PLACE, _PLACE].trace())

    def move(self, odometry: Pose, drifts: bool = True) -> None:
        self._state, self._covariance = self._moved(odometry, drifts)
        self._odometry = odometry

    def compare(self, place: ArrayLike, error: float, seconds: float) -> Surprise:
        """Wait so long after the last fix, and set one of this RMS error against the belief."""
        kept = np.ones(6)
        kept[_OFFSET] = math.exp(-seconds / WANDER_TIME)
        self._state *= kept
        self._covariance *= np.outer(kept, kept)
        self._covariance += np.diag(1 - kept**2) * error**2 / 2
        scatter = (SCATTER * error) ** 2 / 2
        expected = _FIX @ self._covariance @ _FIX.T + scatter * np.eye(2)
        return Surprise(np.asarray(place) - _FIX @ self._state, expected, scatter)

    def corrected(self, surprise: Surprise) -> "Reckoning":
        gain, other = np.linalg.solve(surprise.expected, _FIX @ self._covariance).T, copy(self)
        other._state = self._state + gain @ surprise.metres
        other._covariance = self._covariance - gain @ surprise.expected @ gain.T
        return other

    def weigh(self, shifts: np.ndarray, probabilities: np.ndarray) -> None:
        """Replace the belief in the place by one given as shifts of it. The rest follows."""
        mean = probabilities @ shifts
        spread = (probabilities * (shifts - mean).T) @ (shifts - mean)
        gain = np.linalg.solve(self.spread, self._covariance[_PLACE]).T
        self._state += gain @ mean
        self._covariance += gain @ (spread - self.spread) @ gain.T

    def _moved(self, odometry: Pose, drifts: bool = True) -> tuple[np.ndarray, np.ndarray]:
        step = compose(inverse(self._odometry), odometry)
        cos, sin, metres = math.cos(step.yaw), math.sin(step.yaw), math.hypot(step.x, step.y)
        motion = np.eye(6)
        motion[_PLACE, _HEADING] = (step.x, -step.y), (step.y, step.x)
        motion[_HEADING, _HEADING] = (cos, -sin), (sin, cos)
        if not drifts:
            return motion @ self._state, self._covariance
        effort = metres + METRES_PER_RADIAN * abs(step.yaw)
        drift = np.repeat([POSITION_DRIFT**2 * metres, HEADING_DRIFT**2 * effort, 0], 2)
        return motion @ self._state, motion @ self._covariance @ motion.T + np.diag(drift)
