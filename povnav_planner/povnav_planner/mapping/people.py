"""Where people have lately been seen."""

import math

import numpy as np

from povnav_planner.geometry import Pose, distances_between
from povnav_planner.povnav.horizon import SAME_THING, Horizon

LINGERS = 5.0  # seconds for which someone out of view is taken to be where they were
COMPANY_TIME = 15.0  # seconds for which someone who walked may come up beside the robot
STRIDE_TIME = 0.8  # someone who has not moved on for this long is standing
PAUSE_TIME = 6.0  # for which one who stops in the lane is waited for, and so kept in view
GIVE_WAY_RANGE = 3.5


class People:
    def __init__(self) -> None:
        self.points = np.empty((0, 2))  # in the odometry frame
        self._stamps = np.empty(0)
        self._now = self._walked_at = self._approached_at = self._near_at = -math.inf
        self._patience = STRIDE_TIME
        self._place: np.ndarray | None = None

    @property
    def about(self) -> bool:
        return self._now < self._walked_at + COMPANY_TIME

    @property
    def crossing(self) -> bool:
        """Whether someone nearby is walking towards the robot's lane, or has just paused in it."""
        return self._now < min(self._approached_at + self._patience, self._near_at + STRIDE_TIME)

    def observe(
        self, horizon: Horizon, rays: np.ndarray, pose: Pose, stamp: float, half_lane: float
    ) -> None:
        """`rays` may end on someone. Only those whom the segmenter marks are given way to."""
        self._now = stamp
        if len(self.points):
            theirs, ranges, shown = horizon.locate(pose.to_body(self.points))
            gone = shown & (ranges < horizon.far[theirs] - SAME_THING)
            kept = ~gone & (self._stamps > stamp - LINGERS)
            self.points, self._stamps = self.points[kept], self._stamps[kept]
        if rays.any():
            rays = (horizon.widths(rays) > SAME_THING / 2) | (rays & horizon.too_close)
        if not rays.any():
            self._place = None
            return
        seen = horizon.ends[rays]
        outline = pose.to_world(seen[:: max(len(seen) // 8, 1)])
        others = distances_between(self.points, outline).min(axis=1) > 2 * SAME_THING
        self.points = np.vstack([self.points[others], outline])
        self._stamps = np.append(self._stamps[others], np.full(len(outline), stamp))
        if not horizon.person.any():
            self._walked_at = stamp
            return
        nearest = horizon.far[rays] < horizon.far[rays].min() + SAME_THING
        self._follow(seen[nearest].mean(axis=0), pose, half_lane)

    def _follow(self, person: np.ndarray, pose: Pose, half_lane: float) -> None:
        """A nod or a hill moves someone along the line of sight, but only walking across it."""
        distance = math.hypot(*person)
        self._near_at = self._now if distance < GIVE_WAY_RANGE else self._near_at
        # Wider for one who stands, since the robot may have begun to turn away from them.
        lane = half_lane * (1 if self._now < self._walked_at + STRIDE_TIME else 2)
        self._patience = PAUSE_TIME if abs(person[1]) < lane else STRIDE_TIME
        if self._place is None or distance > GIVE_WAY_RANGE + SAME_THING:
            self._place = pose.to_world(person)
            return
        before = pose.to_body(self._place)
        leftwards = (before[0] * person[1] - before[1] * person[0]) / distance
        if abs(leftwards) > SAME_THING:
            self._place, self._walked_at = pose.to_world(person), self._now
            if leftwards * person[1] < 0 or abs(person[1]) < half_lane:
                self._approached_at = self._now
