"""Where the robot is on the earth, from bare fixes and odometry."""

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from povnav_planner.geometry import Pose
from povnav_planner.navigation.earth import Plane, Position, are_places
from povnav_planner.navigation.frames import TransformError
from povnav_planner.navigation.reckoning import LOST, OUTLIER, WANDER_TIME, Reckoning, Surprise
from povnav_planner.navigation.settings import Localisation

FIX_PERIOD = 0.9  # seconds; fixes that come faster repeat each other's errors
HEADING_FOUND = 0.2  # radians of error
REFLECTION_TIME = 5.0  # fixes, for which a jump usually lasts
FROZEN = 0.5  # metres driven, over which a live receiver's position changes
SILENT, DISPUTED = "no fix has come", "the fixes disagree with odometry"


class Account(NamedTuple):
    """One way to explain the fixes so far."""

    misfit: float
    reckoning: Reckoning
    jump: np.ndarray | None = None  # by which a reflection displaces them at present


def _explain(accounts: list[Account], surprises: list[Surprise]) -> list[Account]:
    """The best account in which the latest fix is sound, and the best in which it is not.

    Both are kept, since a jump that is taken for the truth shows what it was when it ends.
    """
    sound, reflected = [], []
    # Displaced fixes follow each other no more closely than sound ones.
    tightest = min(surprises, key=lambda one: one.expected.trace())
    for (misfit, reckoning, jump), surprise in zip(accounts, surprises, strict=True):
        sound.append(Account(misfit + surprise.misfit, reckoning.corrected(surprise)))
        cost = OUTLIER
        if jump is not None:
            change = tightest._replace(metres=surprise.metres - jump)
            cost = min(cost, change.misfit + 1 / REFLECTION_TIME)
        reflected.append(Account(misfit + cost, reckoning, surprise.metres))
    misfit_of = attrgetter("misfit")
    return sorted((min(one, key=misfit_of) for one in (sound, reflected)), key=misfit_of)


class Gps:
    def __init__(self, settings: Localisation) -> None:
        self._settings = settings
        self._plane = Plane(0.0, 0.0)
        self._accounts: list[Account] = []  # the likeliest first
        self._stamp = -math.inf
        self._trust = 0.0  # seconds of fixes that agreed, less those that did not
        self._has_heading = False
        self._latest: tuple[Plane, Pose] | None = None  # and where the robot was when it was new
        self._disputed = 0.0  # seconds of fixes in a row that were set aside
        self.dissent: Position | None = None  # the latest of them, if a reflection should be over
        self.blind_metres = 0.0
        self.excuse = SILENT

    def add(self, stamp: float, place: Plane, error: float, odometry: Pose) -> None:
        """`odometry` is the antenna's pose at the time of the fix."""
        # Receivers without a fix send NaN, or zeros.
        if not (are_places(place) and any(place)):
            self.excuse = "the fixes hold no position"
            return
        if not error <= LOST:
            self.excuse = f"the receiver says that its fixes are over {LOST:g} m off"
            return
        if not self._latest or place != self._latest[0]:
            self._latest = place, odometry
        elif odometry.distance_to(self._latest[1]) > FROZEN:
            self.excuse = "the receiver repeats one position"
            return
        if (seconds := abs(stamp - self._stamp)) < FIX_PERIOD:
            return
        self._stamp, error = stamp, max(error, self._settings.gps_error)
        if self._accounts:
            metres, filters = (
                self._plane.to_metres(place),
                [one.reckoning for one in self._accounts],
            )
            for reckoning in filters:
                reckoning.move(odometry)
            surprises = [reckoning.compare(metres, error, seconds) for reckoning in filters]
            self._accounts = _explain(self._accounts, surprises)
            reckoning, agrees = self._accounts[0].reckoning, self._accounts[0].jump is None
            period = min(seconds, 2 * FIX_PERIOD)
            self._trust = min(self._trust + (period if agrees else -period), WANDER_TIME)
            self._has_heading |= reckoning.heading_error < HEADING_FOUND
            if not agrees and self._trust >= 0:
                self.excuse, self._disputed = DISPUTED, self._disputed + period
                if self._disputed > REFLECTION_TIME:
                    self.dissent = Position(place, None, error)
                return
        if not self._accounts or self._trust < 0:
            self._plane, self._accounts = (
                place,
                [Account(0.0, Reckoning(odometry, (0, 0), None, error))],
            )
            self._trust, self._has_heading = 0.0, False
        self.blind_metres, self.excuse, self._disputed, self.dissent = 0.0, SILENT, 0.0, None

    def require_recent_fix(self) -> None:
        """From its first fix on, a receiver must keep sending."""
        if self._accounts and self.blind_metres > (limit := self._settings.max_blind_distance):
            raise TransformError(f"GPS was lost {limit:g} m ago: {self.excuse}")

    def position(self, odometry: Pose) -> Position:
        if not self._accounts:
            raise TransformError(f"there is no GPS position yet: {self.excuse}")
        self.require_recent_fix()
        best, other = self._accounts[0], self._accounts[-1]
        pose, error = best.reckoning.at(odometry)
        doubt = math.exp((best.misfit - other.misfit) / 2)
        error = math.hypot(error, doubt * math.dist(best.reckoning.place, other.reckoning.place))
        heading = pose.yaw if self._has_heading else None
        return Position(self._plane.to_place(*pose[:2]), heading, error)
