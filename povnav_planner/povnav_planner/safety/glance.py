"""A look past the way on, before setting off from a turn on the spot.

Such a turn brings a front corner up to whoever has come up beside the robot, just out of view.
"""

import math

from povnav_planner.geometry import wrap
from povnav_planner.povnav.servo import SPOT_TURN_ALIGNMENT

PAST = SPOT_TURN_ALIGNMENT / 3


class Glance:
    def __init__(self) -> None:
        self._drove_at: float | None = None  # the yaw at which the robot last drove
        self._side = 0.0  # of the turn that is under way
        self._has_looked = False

    def alignment(self, bearing: float, yaw: float, speed: float, wary: bool) -> float | None:
        """What to turn to on the spot, in place of driving along the bearing, if anything."""
        if self._drove_at is None or speed or not wary:
            self._drove_at, self._side = yaw, 0.0
        turned = wrap(yaw - self._drove_at)
        if not self._side and abs(turned) > SPOT_TURN_ALIGNMENT / 2:
            self._side, self._has_looked = math.copysign(1, turned), False
        elif -self._side * bearing > SPOT_TURN_ALIGNMENT:  # the way on now lies to the other side
            self._side, self._has_looked = -self._side, False
        if not self._side:
            return None
        beyond = -self._side * bearing
        self._has_looked |= beyond > PAST
        if not self._has_looked:
            return bearing + self._side * 3 / 2 * PAST
        if beyond > PAST / 3:
            return bearing
        self._drove_at, self._side = yaw, 0.0
        return None
