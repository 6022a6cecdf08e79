"""Where people have lately been seen."""

import math

import numpy as np

from povnav_planner.geometry import Pose, distances_between
from povnav_planner.povnav.horizon import Horizon
from povnav_planner.scales import LOOKAHEAD, SAME_THING

COMPANY_TIME = 15.0  # seconds for which someone who walked may come up beside the robot
STRIDE_TIME = 0.8  # someone who has not moved on for this long is standing
PAUSE_TIME = 6.0  # for which one who stops in the lane is waited for, and so kept in view


class People:
    def __init__(self) -> None:
        self.points = np.empty((0, 2))  # in the odometry frame
        self._now = self._walked_at = self._approached_at = self._near_at = -math.inf
        self._patience = STRIDE_TIME
        self._place: np.ndarray | None = None  # of the nearest, when last seen to move
        self._last_seen = np.zeros(2)
        self._intruded: set[int] = set()  # the last view's rays

    @property
    def about(self) -> bool:
        return self._now < self._walked_at + COMPANY_TIME

    @property
    def standing(self) -> np.ndarray:
        """Their points, unless someone has lately walked. A walker is waited for instead."""
        return self.points[:0] if self.about else self.points

    @property
    def crossing(self) -> bool:
        """Whether someone nearby is walking towards the robot's lane, or has just paused in it."""
        return self._now < min(self._approached_at + self._patience, self._near_at + STRIDE_TIME)

    def observe(self, horizon: Horizon, pose: Pose, stamp: float, half_lane: float) -> None:
        """For a view that has a mask of people."""
        self._now, rays = stamp, self._remember(horizon, horizon.person, pose)
        if rays.any():
            ends, ranges = horizon.ends[rays], horizon.far[rays]
            first = ranges.argmin()
            # Two who are equally far are not one who is between them.
            is_beside = np.hypot(*(ends - ends[first]).T) < 2 * SAME_THING
            nearest = ends[is_beside & (ranges < ranges[first] + SAME_THING)]
            self._follow(nearest.mean(axis=0), horizon, pose, half_lane)
        else:
            self._place = None

    def suspect(self, horizon: Horizon, intruders: np.ndarray, pose: Pose, stamp: float) -> None:
        """For a view that has none. `intruders` are the rays to what was not there before.

        Then someone is about, and anything may be them. They are not given way to.
        """
        self._now, intruded = stamp, set(np.flatnonzero(intruders).tolist())
        # A blot in one frame is nobody, and nor is what has stopped changing.
        if intruded & self._intruded and intruded != self._intruded:
            self._walked_at = stamp
        self._intruded = intruded
        anyone = (intruders | horizon.stands_out & ~horizon.speck) & self.about
        self._remember(horizon, anyone, pose)

    def _remember(self, horizon: Horizon, rays: np.ndarray, pose: Pose) -> np.ndarray:
        """Returns those of the rays that end on something as wide as a person."""
        if len(self.points):
            # Someone out of view may be waiting for the robot to pass, however long that takes.
            theirs, ranges, shown = horizon.locate(pose.to_body(self.points))
            gone = shown & (ranges < horizon.far[theirs] - SAME_THING)
            self.points = self.points[~gone & (shown | (ranges < LOOKAHEAD))]
        if rays.any():
            rays = (horizon.widths(rays) > SAME_THING / 2) | (rays & horizon.too_close)
        if len(seen := horizon.ends[rays]):
            outline = pose.to_world(seen[:: max(len(seen) // 8, 1)])
            others = distances_between(self.points, outline).min(axis=1) > 2 * SAME_THING
            self.points = np.vstack([self.points[others], outline])
        return rays

    def forget(self) -> None:
        self.points = self.points[:0]

    def _follow(self, person: np.ndarray, horizon: Horizon, pose: Pose, half_lane: float) -> None:
        """A nod or a hill moves someone along the line of sight, but only walking across it."""
        distance = math.hypot(*person)
        is_near = distance < LOOKAHEAD + SAME_THING
        self._near_at = self._now if is_near else self._near_at
        # Wider for one who stands, since the robot may have begun to turn away from them.
        lane = half_lane * (1 if self._now < self._walked_at + STRIDE_TIME else 2)
        self._patience = PAUSE_TIME if abs(person[1]) < lane else STRIDE_TIME
        last_seen, self._last_seen = self._last_seen, pose.to_world(person)
        someone_else = math.dist(last_seen, self._last_seen) > 2 * SAME_THING
        if self._place is None or someone_else or not is_near:
            self._place = self._last_seen
            return
        before = pose.to_body(self._place)
        leftwards = (before[0] * person[1] - before[1] * person[0]) / distance
        # Marks flicker over a birch, and slide along a body as the image's edge cuts it off.
        # Only a walker is seen to have left their place empty.
        (ray,), (was_at,), (shown,) = horizon.locate(before[None])
        is_empty = horizon.far[ray] > was_at + SAME_THING and not horizon.person[ray]
        if not shown:
            self._place = self._last_seen
        elif is_empty and abs(leftwards) > SAME_THING:
            self._place, self._walked_at = self._last_seen, self._now
            if leftwards * person[1] < 0 or abs(person[1]) < half_lane:
                self._approached_at = self._now
