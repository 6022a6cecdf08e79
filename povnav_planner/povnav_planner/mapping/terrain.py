"""How far the ground in view may be from the plane that ranges assume."""

import math
from dataclasses import replace

import numpy as np

from povnav_planner.geometry import Pose, Tilt
from povnav_planner.povnav.horizon import Horizon
from povnav_planner.scales import LOOKAHEAD

PITCH_ERROR = 0.02  # radians, on the best of ground
SETTLING_DISTANCE, SETTLING_TIME = 0.7, 3.0  # over which the robot's tilt is the ground's slope
CREST_ALLOWANCE = 2.4  # the far side may fall as steeply as this side climbs, and a little more


class Terrain:
    """A change of slope shows in the robot's tilt, and as ground above the robot's plane."""

    def __init__(self) -> None:
        self._last: tuple[Pose, float] | None = None
        self._downhill = self._long_run = 0j  # in the odometry frame
        self._rise = self._unevenness = 0.0
        self.descent = 0.0  # the steepest that depth has lately shown ahead

    @property
    def is_flat(self) -> bool:
        return max(self._rise, self._unevenness) <= PITCH_ERROR

    def tilt_against_ground(self, tilt: Tilt, pose: Pose, stamp: float) -> Tilt:
        """A raised nose is left out: were it a hill and no bump, obstacles would seem farther."""
        heading = complex(math.cos(pose.yaw), math.sin(pose.yaw))
        downhill = complex(tilt.pitch, -tilt.roll) * heading
        moved = pose.distance_to(self._last[0]) if self._last else math.inf
        waited = stamp - self._last[1] if self._last else math.inf
        self._last = pose, stamp
        age = moved / SETTLING_DISTANCE + waited / SETTLING_TIME
        self._downhill += (1 - math.exp(-age)) * (downhill - self._downhill)
        fading = math.exp(-moved / LOOKAHEAD)  # by then, the ground in view is other ground
        self._long_run += (1 - fading) * (downhill - self._long_run)
        self.descent *= fading
        self._rise *= math.exp(-age)
        self._unevenness = max(self._unevenness * fading, abs(downhill - self._long_run))
        # In steps, so that projections can be reused.
        step = PITCH_ERROR / 2
        steps = (downhill - self._downhill) / heading / step
        return Tilt(-round(steps.imag) * step, max(round(steps.real), 0) * step)

    def observe(self, elevation: float, cut_off: bool) -> None:
        """Going down one side of a gully, the robot sees the other at half its steepness."""
        seen = elevation * (2 if cut_off else 1)
        self._rise, self._unevenness = max(self._rise, 2 * seen), max(self._unevenness, seen)

    def with_doubts(self, horizon: Horizon, pose: Pose) -> Horizon:
        """The same free ground, with its errors, and what may be sky over a crest left unseen."""
        fall = max(PITCH_ERROR, self._unevenness)
        horizon = replace(horizon, rise=max(PITCH_ERROR, self._rise), fall=fall)
        uphill = -self._downhill * np.exp(-1j * pose.yaw)
        rise = np.maximum(horizon.scan.rays @ (uphill.real, uphill.imag), fall)
        dip = np.minimum(CREST_ALLOWANCE * rise, 0.5)
        may_be_sky = horizon.blocked & (horizon.far * dip > horizon.scan.camera_height)
        if not may_be_sky.any():
            return horizon
        sky = may_be_sky & ~horizon.stands_out & ~horizon.too_close & ~horizon.person
        return replace(horizon, blocked=horizon.blocked & ~sky)
