"""Telling people from trees, by their standing on ground that was seen free."""

from collections import deque

import numpy as np

from povnav_planner.geometry import Pose
from povnav_planner.ground_map import NEVER, GroundMap
from povnav_planner.horizon import Horizon

WIDTH, DEPTHS = 0.3, np.array([0.08, 0.16, 0.24])
NEAR, TRACKED_RANGE = 2.5, 3.5
LINGERS = 3.0  # seconds for which someone who has left the view is still about
TRACK_TIME, LONGEST_STEP = 0.55, 0.5  # seconds; metres between frames
CROSSING_SHIFT = 0.22  # metres across the line of sight, within TRACK_TIME
IN_THE_WAY = 0.9  # metres from the robot's centre line
GIVING_WAY_TIME, WARY_TIME = 0.8, 15.0
PASSED = 0.5  # metres behind the robot's centre


class Movers:
    def __init__(self) -> None:
        self.in_blind_zone = False
        self._now = self._near_at = self._crossed_at = self._in_the_way_at = NEVER
        self._crossed_where = np.zeros(2)
        self._track: deque[tuple[float, complex, complex]] = deque()  # stamp, camera, person

    @property
    def about(self) -> bool:
        return self.in_blind_zone or self._now < self._near_at + LINGERS

    @property
    def crossing_ahead(self) -> bool:
        return self._now < self._in_the_way_at + GIVING_WAY_TIME

    def may_step_in(self, pose: Pose) -> bool:
        """Whether the robot has yet to pass someone who was walking, and may be out of view."""
        forward, left = pose.to_body(self._crossed_where)
        abreast = forward > -PASSED and np.hypot(forward, left) < TRACKED_RANGE
        return bool(abreast and self._now < self._crossed_at + WARY_TIME)

    def observe(self, ground: GroundMap, horizon: Horizon, pose: Pose) -> None:
        """Call before the view is entered in the map."""
        self._now = ground.now
        rays = np.flatnonzero(horizon.blocked & ~horizon.too_close & (horizon.far < TRACKED_RANGE))
        inside = pose.to_world(horizon.points(horizon.far[rays, None] + DEPTHS, rays))
        on_free, on_empty = np.zeros((2, len(horizon.far)), bool)
        on_free[rays] = ground.was_free(inside).all(axis=1)
        on_empty[rays] = ground.once_empty[ground.grid.cells(inside)].all(axis=1)
        if horizon.widths(on_empty & (horizon.far < NEAR)).max() > WIDTH:
            self._near_at = self._now
        if (widths := horizon.widths(on_free)).max() > WIDTH:
            stretches = horizon.stretches(on_free)
            widest = on_free & (stretches == stretches[widths.argmax()])
            self._follow(horizon.points(horizon.far[widest], widest).mean(axis=0), horizon, pose)

    def _follow(self, point: np.ndarray, horizon: Horizon, pose: Pose) -> None:
        """A nod or a hill moves a tree along the line of sight, but never across it."""
        camera, person = pose.to_world([horizon.origin, point]) @ (1, 1j)
        track = self._track
        while track and track[0][0] < self._now - TRACK_TIME:
            track.popleft()
        if track and abs(person - track[-1][2]) > LONGEST_STEP:
            track.clear()
        track.append((self._now, camera, person))
        _, camera_then, person_then = track[0]
        sight = np.exp(1j * np.angle(person_then - camera_then))
        leftwards = ((person - camera_then) / sight).imag
        if abs(leftwards) > CROSSING_SHIFT:
            self._crossed_at = self._near_at = self._now
            self._crossed_where = pose.to_world(point)
            if leftwards * point[1] < 0 or abs(point[1]) < IN_THE_WAY:
                self._in_the_way_at = self._now
