"""What the robot's tilt says about the ground in view."""

import math

import numpy as np

from povnav_planner.geometry import Pose, Tilt, clamp

SETTLING_DISTANCE = 0.7
SETTLING_TIME = 3.0
LONG_RUN = 5.0  # times the settling distance
NOTICEABLE, STEEP = 0.03, 0.08  # changes of slope, radians
RESOLUTION = 0.004  # radians; coarser than an IMU's noise, so that projections can be reused
CREST_ALLOWANCE = 2.4  # the far side may fall as steeply as this side climbs, and a little more


class Slope:
    """The ground's slope is the robot's own tilt, averaged over the last metre or so."""

    def __init__(self) -> None:
        self._last: tuple[Pose, float] | None = None
        self._downhill = self._long_run = 0j  # in the odometry frame

    @property
    def unevenness(self) -> float:
        """From 0 to 1. Where the slope has just changed, remembered ranges were misjudged."""
        change = abs(self._downhill - self._long_run)
        return clamp((change - NOTICEABLE) / (STEEP - NOTICEABLE), 0.0, 1.0)

    def tilt_against_ground(self, tilt: Tilt, pose: Pose, stamp: float) -> Tilt:
        """A raised nose is left out: were it a hill and no bump, obstacles would seem farther."""
        heading = np.exp(1j * pose.yaw)
        downhill = complex(tilt.pitch, -tilt.roll) * heading
        age = math.inf
        if self._last:
            then, since = self._last
            age = pose.distance_to(then) / SETTLING_DISTANCE + (stamp - since) / SETTLING_TIME
        self._last = pose, stamp
        self._downhill += (1 - math.exp(-age)) * (downhill - self._downhill)
        self._long_run += (1 - math.exp(-age / LONG_RUN)) * (downhill - self._long_run)
        steps = (downhill - self._downhill) / heading / RESOLUTION
        return Tilt(-round(steps.imag) * RESOLUTION, max(round(steps.real), 0) * RESOLUTION)

    def skyline_ranges(self, rays: np.ndarray, pose: Pose, camera_height: float) -> np.ndarray:
        """How far along each uphill ray a horizon could be mere sky, seen over a crest."""
        uphill = -self._downhill / np.exp(1j * pose.yaw)
        rise = rays @ (uphill.real, uphill.imag)
        return camera_height / np.maximum(CREST_ALLOWANCE * rise, 1e-6)
