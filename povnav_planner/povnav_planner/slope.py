"""Telling a slope, which tilts the ground with the robot, from a bump, which does not."""

import math

import numpy as np

from povnav_planner.geometry import LEVEL, Pose, Tilt

SETTLING_DISTANCE = 1.0
SETTLING_TIME = 4.0
RESOLUTION = 0.002  # radians; coarser than an IMU's noise, so that projections can be reused


class Slope:
    """The ground's slope is the robot's own tilt, averaged over the last metre or so."""

    def __init__(self) -> None:
        self._last: tuple[Pose, float] | None = None
        self._gradient = 0j

    def tilt_against_ground(self, tilt: Tilt, pose: Pose, stamp: float) -> Tilt:
        heading = np.exp(1j * pose.yaw)
        gradient = complex(tilt.pitch, -tilt.roll) * heading
        share = 1.0
        if self._last:
            then, since = self._last
            age = pose.distance_to(then) / SETTLING_DISTANCE + (stamp - since) / SETTLING_TIME
            share = 1 - math.exp(-age)
        self._last = pose, stamp
        self._gradient += share * (gradient - self._gradient)
        steps = (gradient - self._gradient) / heading / RESOLUTION
        if abs(steps) < 1:
            return LEVEL
        return Tilt(-round(steps.imag) * RESOLUTION, round(steps.real) * RESOLUTION)
