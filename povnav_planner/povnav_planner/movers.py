"""Telling people from trees, by their moving across ground that was seen free."""

from collections import deque

import numpy as np

from povnav_planner.geometry import Pose
from povnav_planner.ground_map import NEVER, GroundMap
from povnav_planner.horizon import Horizon

WIDTH, DEPTHS = 0.3, np.array([0.08, 0.16, 0.24])
SEEN_OVER = 0.5  # metres of ground
NEAR, TRACKED_RANGE = 2.5, 3.5
LINGERS, COMPANY_TIME = 3.0, 30.0  # seconds for which someone out of view is near, or about
SHORTEST_TRACK, TRACK_TIME, FEWEST_STEPS = 0.25, 0.55, 3  # seconds; frames
SLOWEST_PERIOD = 0.35  # seconds between frames; the robot does not drive on slower ones
FASTEST, LONGEST_STEP = (
    5.0,
    0.5,
)  # m/s, metres; a longer leap between frames is flicker, or something else
CROSSING_SPEED, CROSSING_SHIFT = 0.4, 0.2  # across the line of sight: m/s, metres
IN_THE_WAY = 0.9  # metres from the robot's centre line
LOST_TIME, PAUSE_TIME = 0.8, 7.0  # seconds of giving way: to someone gone, and someone standing


class Movers:
    def __init__(self) -> None:
        self.in_blind_zone = False
        self.in_the_way = False
        self._now = self._near_at = self._crossed_at = NEVER
        self._crossed_where, self._crossed_the_way = np.zeros(2), False
        self._track_time = TRACK_TIME
        self._track: deque[tuple[float, complex, complex]] = deque()  # stamp, camera, person

    @property
    def near(self) -> bool:
        return self.in_blind_zone or self._now < self._near_at + LINGERS

    @property
    def about(self) -> bool:
        """Whether someone walked by lately, and may come up beside the robot unseen."""
        return self._now < self._crossed_at + COMPANY_TIME

    def observe(self, ground: GroundMap, horizon: Horizon, pose: Pose) -> None:
        """Call before the view is entered in the map."""
        period, self._now = min(ground.now - self._now, SLOWEST_PERIOD), ground.now
        self._track_time = max(TRACK_TIME, (FEWEST_STEPS + 0.5) * period)
        self._look_for_people(ground, horizon, pose)
        since = self._now - self._crossed_at
        self.in_the_way = self._crossed_the_way and (
            since < LOST_TIME or (since < PAUSE_TIME and self._still_there(ground, pose))
        )

    def _look_for_people(self, ground: GroundMap, horizon: Horizon, pose: Pose) -> None:
        rays = np.flatnonzero(horizon.blocked & ~horizon.too_close & (horizon.far < TRACKED_RANGE))
        inside = pose.to_world(horizon.points(horizon.far[rays, None] + DEPTHS, rays))
        on_free, on_empty = np.zeros((2, len(horizon.far)), bool)
        on_free[rays] = ground.was_free(inside).all(axis=1)
        if not on_free.any():
            return
        on_empty[rays] = ground.once_empty[ground.grid.cells(inside)].all(axis=1)
        if horizon.widths(on_empty & (horizon.far < NEAR)).max() > WIDTH:
            self._near_at = self._now
        # A puddle or a log that slides into view seems to move too, but ground shows over it.
        on_free &= horizon.ground_beyond < SEEN_OVER
        if (widths := horizon.widths(on_free)).max() > WIDTH:
            # The whole thing is followed: the part that is on free ground shifts as ranges settle.
            stretches = horizon.stretches(horizon.blocked)
            widest = horizon.blocked & (stretches == stretches[widths.argmax()])
            self._follow(horizon.points(horizon.far[widest], widest).mean(axis=0), horizon, pose)

    def _still_there(self, ground: GroundMap, pose: Pose) -> bool:
        place = ground.grid.window(self._crossed_where + np.array([[-WIDTH], [WIDTH]]))
        return bool(ground.blocked[place].any() and pose.to_body(self._crossed_where)[0] > 0)

    def _follow(self, point: np.ndarray, horizon: Horizon, pose: Pose) -> None:
        """A nod or a hill moves a tree along the line of sight, but never steadily across it."""
        camera, person = pose.to_world([horizon.origin, point]) @ (1, 1j)
        track = self._track
        while track and track[0][0] < self._now - self._track_time:
            track.popleft()
        if track and abs(person - track[-1][2]) > min(
            FASTEST * (self._now - track[-1][0]), LONGEST_STEP
        ):
            track.clear()
        track.append((self._now, camera, person))
        if len(track) <= FEWEST_STEPS or self._now - track[0][0] < SHORTEST_TRACK:
            return
        stamps, cameras, people = np.array(track).T
        leftwards = ((people - cameras[0]) / np.exp(1j * np.angle(people[0] - cameras[0]))).imag
        speeds = np.sign(leftwards[-1]) * np.diff(leftwards) / np.diff(stamps.real)
        if abs(leftwards[-1]) > CROSSING_SHIFT and np.median(speeds) > CROSSING_SPEED:
            self._crossed_at = self._near_at = self._now
            self._crossed_where = pose.to_world(point)
            self._crossed_the_way = leftwards[-1] * point[1] < 0 or abs(point[1]) < IN_THE_WAY
