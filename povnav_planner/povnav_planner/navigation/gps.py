"""Where the robot is on the earth, from bare fixes and odometry."""

import math

from povnav_planner.geometry import Pose
from povnav_planner.navigation.earth import Plane, Position, are_places
from povnav_planner.navigation.frames import TransformError
from povnav_planner.navigation.reckoning import WANDER_TIME, Reckoning
from povnav_planner.navigation.settings import Localisation

FIX_PERIOD = 0.9  # seconds; fixes that come faster repeat each other's errors
HEADING_FOUND = 0.3  # radians of error
SILENT = "no fix has come"


class Gps:
    def __init__(self, settings: Localisation) -> None:
        self._settings = settings
        self._filter: tuple[Plane, Reckoning] | None = None
        self._stamp = -math.inf
        self._trust = 0.0  # seconds of fixes that agreed, less those that did not
        self._has_heading = False
        self.blind_metres = 0.0
        self.excuse = SILENT

    def add(self, stamp: float, place: Plane, error: float, odometry: Pose) -> None:
        """`odometry` is the antenna's pose at the time of the fix."""
        # Receivers without a fix send NaN, or zeros.
        if not (are_places(place) and any(place) and math.isfinite(error)):
            self.excuse = "the fixes hold no position"
            return
        if (seconds := abs(stamp - self._stamp)) < FIX_PERIOD:
            return
        self._stamp, error = stamp, max(error, self._settings.gps_error)
        if self._filter:
            plane, reckoning = self._filter
            reckoning.move(odometry)
            agrees = reckoning.fix(plane.to_metres(place), error, seconds)
            self._trust += min(seconds, 2 * FIX_PERIOD) * (1 if agrees else -1)
            self._trust = min(self._trust, WANDER_TIME)
            self._has_heading |= reckoning.heading_error < HEADING_FOUND
            if not agrees and self._trust >= 0:
                self.excuse = "the fixes disagree with odometry"
                return
        if not self._filter or self._trust < 0:
            self._filter = place, Reckoning(odometry, (0, 0), None, error)
            self._trust, self._has_heading = 0.0, False
        self.blind_metres, self.excuse = 0.0, SILENT

    def require_recent_fix(self) -> None:
        """From its first fix on, a receiver must keep sending."""
        if self._filter and self.blind_metres > (limit := self._settings.max_blind_distance):
            raise TransformError(f"GPS was lost {limit:g} m ago: {self.excuse}")

    def position(self, odometry: Pose) -> Position:
        if not self._filter:
            raise TransformError(f"there is no GPS position yet: {self.excuse}")
        self.require_recent_fix()
        plane, reckoning = self._filter
        pose, error = reckoning.at(odometry)
        return Position(plane.to_place(*pose[:2]), pose.yaw if self._has_heading else None, error)
