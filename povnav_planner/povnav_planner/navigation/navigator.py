"""The one owner of a goal: its waypoints, its progress and how it ended."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from povnav_planner.config import Settings
from povnav_planner.geometry import Pose
from povnav_planner.plan import Plan, State

MAX_WAYPOINTS = 10_000
MAX_COORDINATE = 1e8
PATIENCE = 25.0  # seconds in one square metre, over all visits since the robot last got nearer
NO_WAY_PATIENCE = 8.0  # seconds of looking at what is in the way


@dataclass(frozen=True)
class Target:
    """The point being made for. Points are in the odometry frame."""

    serial: int  # changes with the point
    point: np.ndarray
    origin: np.ndarray  # where the robot set out for it
    nearest_approach: np.ndarray
    is_hint: bool  # a waypoint on the way, which may be missed


class Navigator:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.result: Plan | None = Plan(State.IDLE, "no goal")  # None while there is a goal
        self.goal_id = self._serial = 0
        self._begin(np.empty((0, 2)), 0.0)

    def _begin(self, points: np.ndarray, trail_metres: float) -> None:
        self._points, self._index, self._trail_left = points, 0, trail_metres
        self._legs = np.hypot(*np.diff(points, axis=0).T)
        self.follows_trail = trail_metres > 0
        self.missed: tuple[int, ...] = ()
        self.metres_left = math.nan
        self.target: Target | None = None
        self.course: Pose | None = None  # the last metre's end, and the direction in which it ran

    @property
    def has_goal(self) -> bool:
        return self.result is None

    def set_waypoints(self, points: Iterable[tuple[float, float]]) -> None:
        """Replace the goal. Points that cannot be used raise ValueError and leave no goal."""
        self.refuse("it cannot be used")
        goals = np.array(list(itertools.islice(points, MAX_WAYPOINTS + 1)), float)
        if not 0 < len(goals) <= MAX_WAYPOINTS or goals.shape[1:] != (2,):
            raise ValueError(f"a route is 1 to {MAX_WAYPOINTS} (x, y) points")
        if not (np.abs(goals) < MAX_COORDINATE).all():
            raise ValueError("a goal is not finite, or is absurdly far")
        self._begin(goals, 0.0)
        self.result, self.goal_id = None, self.goal_id + 1

    def follow_trail(self, metres: float) -> None:
        self.refuse("it cannot be used")
        if not 0 < metres < MAX_COORDINATE:
            raise ValueError(f"a trail is followed for a positive number of metres, not {metres}")
        self._begin(np.empty((0, 2)), metres)
        self.result, self.goal_id = None, self.goal_id + 1

    def refuse(self, why: str) -> None:
        self._begin(np.empty((0, 2)), 0.0)
        self.finish(State.CANCELLED, f"goal refused: {why}")

    def finish(self, state: State, reason: str) -> Plan:
        self.result = Plan(state, reason, missed_waypoints=self.missed)
        return self.result

    def measure(self, pose: Pose, route: np.ndarray | None = None) -> None:
        """Update the distance left: along the route as far as that goes, then by waypoints."""
        if self.follows_trail:
            self.metres_left = max(self._trail_left - self._since_course(pose), 0.0)
        elif len(self._points):
            way = np.vstack([pose[:2], *([] if route is None else [route[3::3]])])
            steps = np.diff(way, axis=0, append=self._points[None, self._index])
            self.metres_left = float(np.hypot(*steps.T).sum() + self._legs[self._index :].sum())

    def advance(self, pose: Pose, seconds: float) -> None:
        """Take note of where the robot is, `seconds` after the last time. This may end the goal."""
        here = np.array(pose[:2])
        self._track_course(pose)
        if self.follows_trail:
            if self._trail_left <= self._since_course(pose):
                self.finish(State.ARRIVED, "the trail has been followed that far")
        else:
            while self._on_hint and self._distance(here) < self._settings.waypoint_tolerance:
                self._index, self.target = self._index + 1, None
            if not self._on_hint and self._distance(here) <= self._settings.goal_tolerance:
                missed = f", having missed {len(self.missed)} waypoint(s)" if self.missed else ""
                self.finish(State.ARRIVED, f"at the goal{missed}")
            elif self.target is None:
                self._make_for(self._points[self._index], here)
        if self.has_goal and self.target:
            self._watch_progress(self.target, here, seconds)

    def lead_along_trail(self, point: np.ndarray | None, pose: Pose) -> None:
        """With no further point in sight, the last one is driven to, for a closer look."""
        here, target = np.array(pose[:2]), self.target
        if point is None:
            if target is None or math.dist(here, target.point) < self._settings.waypoint_tolerance:
                self.finish(State.UNREACHABLE, "the trail ends" if target else "no trail in view")
        elif target is None or math.dist(here, target.origin) > 1:
            self._make_for(point, here)
        else:
            self.target = replace(target, point=point, nearest_approach=here)

    def no_way_on(self, pose: Pose, seconds: float) -> None:
        """The robot is as near to the target as is safe."""
        assert self.target is not None
        forward, left = pose.to_body(self.target.point)
        self._looked += seconds * (abs(left) < forward / 2)
        if self._on_hint or self._looked > NO_WAY_PATIENCE:
            self._give_up(np.array(pose[:2]), "no route to the goal")

    @property
    def _on_hint(self) -> bool:
        return self._index < len(self._points) - 1

    def _distance(self, here: np.ndarray) -> float:
        return math.dist(here, self._points[self._index])

    def _since_course(self, pose: Pose) -> float:
        return pose.distance_to(self.course) if self.course else 0.0

    def _track_course(self, pose: Pose) -> None:
        if self.course is None:
            self.course = pose
        elif (moved := self._since_course(pose)) > 1:
            direction = math.atan2(pose.y - self.course.y, pose.x - self.course.x)
            self.course, self._trail_left = pose._replace(yaw=direction), self._trail_left - moved

    def _make_for(self, point: np.ndarray, here: np.ndarray) -> None:
        self._serial += 1
        self.target = Target(self._serial, point, here, here, self._on_hint)
        self._start_afresh(math.dist(here, point))

    def _start_afresh(self, distance: float) -> None:
        self._dwelt: Counter[tuple[int, int]] = Counter()
        self._milestone, self._looked = distance, 0.0

    def _watch_progress(self, target: Target, here: np.ndarray, seconds: float) -> None:
        """New ground is progress, however it leads away: only standing or circling is not."""
        distance = math.dist(here, target.point)
        if distance < math.dist(target.nearest_approach, target.point):
            self.target = replace(target, nearest_approach=here)
        if distance < self._milestone - 1 / 2:
            self._start_afresh(distance)
        place = round(here[0]), round(here[1])
        self._dwelt[place] += seconds  # type: ignore[assignment]
        if self._dwelt[place] > PATIENCE:
            self._give_up(here, f"no progress for {PATIENCE:.0f} s")

    def _give_up(self, here: np.ndarray, reason: str) -> None:
        if self._on_hint:
            self.missed, self._index = (*self.missed, self._index), self._index + 1
            self._make_for(self._points[self._index], here)
        else:
            self.finish(State.UNREACHABLE, reason)
