"""The one owner of a goal: its waypoints, its progress and how it ended."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from povnav_planner.config import Settings
from povnav_planner.geometry import Pose
from povnav_planner.navigation.frames import ORIGIN
from povnav_planner.navigation.goals import MAX_WAYPOINTS, Code, Progress
from povnav_planner.plan import Plan, State

MAX_COORDINATE = 1e8
PATIENCE = 25.0  # seconds in one square metre, over all visits since the robot last got nearer
VIEWS, LOOK_TIME = 8, 1.5  # directions round a place, and the seconds that each is worth
NO_WAY_PATIENCE = 8.0  # seconds of looking at what is in the way
HEADING_RUN = 40.0  # metres, within which GPS must have given a heading
NO_HEADING = "GPS gave no heading: drive some metres by joystick under open sky, then resume"
CODES = {State.ARRIVED: Code.NONE, State.UNREACHABLE: Code.NO_ROUTE, State.STUCK: Code.NO_PROGRESS}


@dataclass(frozen=True)
class Target:
    """The point being made for. Points are in the odometry frame."""

    serial: int  # changes with the waypoint, but not as localisation nudges it
    point: np.ndarray
    origin: np.ndarray  # where the robot set out for it
    nearest_approach: np.ndarray
    is_hint: bool  # a waypoint on the way, which may be missed
    is_goal: bool  # the drive ends there


def checked_points(points: Iterable[tuple[float, float]], first: int = 0) -> np.ndarray:
    goals = np.array(list(itertools.islice(points, MAX_WAYPOINTS + 1)), float)
    if not 0 < len(goals) <= MAX_WAYPOINTS or goals.shape[1:] != (2,):
        raise ValueError(f"a route is 1 to {MAX_WAYPOINTS} (x, y) points")
    if not (np.abs(goals) < MAX_COORDINATE).all():
        raise ValueError("a goal is not finite, or is absurdly far")
    if not 0 <= first < len(goals):
        raise ValueError(f"it has {len(goals)} waypoints, and cannot begin at number {first + 1}")
    return goals


class Navigator:
    """A goal that has been stopped keeps its route and its place in it, until another is set."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.result: Plan | None = Plan(State.IDLE, "no goal")  # None while there is a goal
        self._code = Code.STOPPED
        self.goal_id = self._serial = 0
        self._keep(np.empty((0, 2)), 0.0)

    def _keep(
        self, points: np.ndarray, trail_metres: float, first: int = 0, loops: int = 0
    ) -> None:
        self._count, self._points = len(points), np.tile(points, (1 + loops, 1))
        self._index, self._metres_to_drive = first, trail_metres
        legs = np.hypot(*np.diff(self._points, axis=0, append=self._points[-1:]).T)
        self._metres_beyond = np.cumsum(legs[::-1])[::-1]
        self.follows_trail = trail_metres > 0
        self.can_resume = self.follows_trail or len(points) > 0
        self._placement: Pose | None = ORIGIN
        self._error = 0.0
        self.missed: tuple[int, ...] = ()
        self.metres_left = math.nan
        self.target: Target | None = None
        self.course: Pose | None = None  # the last metre's end, and the direction in which it ran

    @property
    def has_goal(self) -> bool:
        return self.result is None

    @property
    def progress(self) -> Progress:
        code, reason = (self._code, self.result.reason) if self.result else (None, "")
        waypoint = self._index % max(self._count, 1)
        missed = self.result.missed_waypoints if self.result else self.missed
        resumable = self.can_resume and not self.has_goal
        return Progress(
            self.goal_id, code, reason, waypoint, self._count, self.metres_left, missed, resumable
        )

    @property
    def waypoints(self) -> np.ndarray:
        """Those that are left, in the odometry frame."""
        if self._placement is None or not self.can_resume:
            return np.empty((0, 2))
        return self._placement.to_world(self._points[self._index :])

    def set_waypoints(
        self, points: Iterable[tuple[float, float]], first: int = 0, loops: int = 0
    ) -> None:
        """Replace the goal. Points that cannot be used raise ValueError and leave no goal."""
        self.refuse("it cannot be used")
        goals = checked_points(points, first)
        if not 0 < len(goals) * (1 + loops) <= MAX_WAYPOINTS:
            raise ValueError(f"with its {loops} loops, a route is 1 to {MAX_WAYPOINTS} points")
        self._keep(goals, 0.0, first, loops)
        self.resume()

    def follow_trail(self, metres: float) -> None:
        self.refuse("it cannot be used")
        if not 0 < metres < MAX_COORDINATE:
            raise ValueError(f"a trail is followed for a positive number of metres, not {metres}")
        self._keep(np.empty((0, 2)), metres)
        self.resume()

    def resume(self) -> None:
        """Take up the kept route, as a new goal."""
        assert self.can_resume
        self.result, self.goal_id = None, self.goal_id + 1
        self.target = self.course = None
        if self._placement is None:
            self._metres_to_drive = HEADING_RUN

    def forget_route(self) -> None:
        if self.has_goal:
            self.finish(State.CANCELLED, "goal cancelled: its route no longer holds")
        self.can_resume = False

    def place(self, placement: Pose | None, error: float) -> None:
        """Say where the route's frame lies in odometry's, and how many metres RMS that is off.

        With no placement the robot drives ahead, so that GPS can tell its heading.
        """
        if (placement is None) != (self._placement is None):
            self.target, self._metres_to_drive = None, HEADING_RUN
        self._placement, self._error = placement, error

    def refuse(self, why: str, code: Code = Code.REFUSED) -> None:
        self.goal_id, self.metres_left, self._code = self.goal_id + 1, math.nan, code
        self.result = Plan(State.CANCELLED, f"goal refused: {why}")

    def finish(self, state: State, reason: str, code: Code | None = None) -> Plan:
        self._code = CODES.get(state, Code.STOPPED) if code is None else code
        self.can_resume &= state is not State.ARRIVED
        self.result = Plan(state, reason, missed_waypoints=self.missed)
        return self.result

    def measure(self, pose: Pose, route: np.ndarray | None = None) -> None:
        """Update the distance left: along the route as far as that goes, then by waypoints."""
        if self.follows_trail:
            self.metres_left = max(self._metres_to_drive - self._since_course(pose), 0.0)
        elif len(self._points):
            way = np.vstack([pose[:2], *([] if route is None else [route[3::3]])])
            end = self._waypoint if self._placement else pose.to_world((HEADING_RUN, 0.0))
            steps = np.diff(way, axis=0, append=[end])
            self.metres_left = float(np.hypot(*steps.T).sum() + self._metres_beyond[self._index])

    def advance(self, pose: Pose, seconds: float) -> None:
        """Take note of where the robot is, `seconds` after the last time. This may end the goal."""
        here = np.array(pose[:2])
        self._track_course(pose)
        if self.follows_trail:
            if self._metres_to_drive <= self._since_course(pose):
                self.finish(State.ARRIVED, "the trail has been followed that far")
        elif self._placement is None:
            if self._metres_to_drive <= 0:
                self._give_up(here, NO_HEADING)
            elif self.course and (self.target is None or math.dist(here, self.target.origin) > 1):
                self._make_for(self.course.to_world((HEADING_RUN, 0.0)), here)
        else:
            while self._on_hint and self._has_passed(here):
                self._index, self.target = self._index + 1, None
            if not self._on_hint and self._distance(here) <= self._settings.goal_tolerance:
                self._arrive()
            elif self.target is None:
                self._make_for(self._aim(here), here)
            else:
                self.target = replace(self.target, point=self._aim(here))
        if self.has_goal and self.target:
            self._watch_progress(self.target, pose, seconds)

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
        return self._placement is not None and self._index < len(self._points) - 1

    @property
    def _waypoint(self) -> np.ndarray:
        assert self._placement is not None
        return self._placement.to_world(self._points[self._index])

    @property
    def _tolerance(self) -> float:
        return self._settings.waypoint_tolerance + 2 * self._error

    def _bearing(self, here: np.ndarray) -> tuple[np.ndarray, bool]:
        """How the route runs through the waypoint, and whether the robot is short of it that way.

        The first is a unit vector on a straight route, and shrinks to nothing in a hairpin.
        """
        assert self._placement is not None
        along = -self._metres_beyond
        ends = along[self._index] + self._tolerance * np.array([-1, 1])
        places = np.column_stack([np.interp(ends, along, axis) for axis in self._points.T])
        before, after = self._placement.to_world(places)
        bearing = (after - before) / (2 * self._tolerance)
        return bearing, (self._waypoint - here) @ bearing > self._settings.waypoint_tolerance

    def _aim(self, here: np.ndarray) -> np.ndarray:
        """Through an uncertain waypoint and not at it, since it may as well lie on the trail."""
        beyond = 4 * self._error - self._distance(here)
        if beyond <= 0 or not self._on_hint:
            return self._waypoint
        bearing, is_short = self._bearing(here)
        return self._waypoint + beyond * is_short * bearing

    def _has_passed(self, here: np.ndarray) -> bool:
        """To turn for a far waypoint before drawing level with this one would cut the bend."""
        if self._distance(here) >= self._tolerance:
            return False
        leg = self._metres_beyond[self._index] - self._metres_beyond[self._index + 1]
        return leg < self._tolerance or not self._bearing(here)[1]

    def _distance(self, here: np.ndarray) -> float:
        return math.dist(here, self._waypoint)

    def _arrive(self) -> None:
        missed = f", having missed {len(self.missed)} waypoint(s)" if self.missed else ""
        self.finish(State.ARRIVED, f"at the goal{missed}")

    def _since_course(self, pose: Pose) -> float:
        return pose.distance_to(self.course) if self.course else 0.0

    def _track_course(self, pose: Pose) -> None:
        if self.course is None:
            self.course = pose
        elif (moved := self._since_course(pose)) > 1:
            direction = math.atan2(pose.y - self.course.y, pose.x - self.course.x)
            self.course, self._metres_to_drive = (
                pose._replace(yaw=direction),
                self._metres_to_drive - moved,
            )

    def _make_for(self, point: np.ndarray, here: np.ndarray) -> None:
        self._serial += 1
        is_goal = not (self._on_hint or self.follows_trail or self._placement is None)
        self.target = Target(self._serial, point, here, here, self._on_hint, is_goal)
        self._start_afresh(math.dist(here, point))

    def _start_afresh(self, distance: float) -> None:
        self._dwelt: dict[tuple[int, int], float] = defaultdict(float)
        self._faced: dict[tuple[int, int, int], float] = defaultdict(float)
        self._milestone, self._looked = distance, 0.0

    def _watch_progress(self, target: Target, pose: Pose, seconds: float) -> None:
        """New ground is progress, however it leads away, and so is a first look each way."""
        here = np.array(pose[:2])
        distance = math.dist(here, target.point)
        if distance < math.dist(target.nearest_approach, target.point):
            self.target = replace(target, nearest_approach=here)
        if distance < self._milestone - 1 / 2:
            self._start_afresh(distance)
        place = round(pose.x), round(pose.y)
        view = *place, round(pose.yaw / math.tau * VIEWS) % VIEWS
        self._faced[view] += seconds if place in self._dwelt else math.inf  # it came this way
        self._dwelt[place] += seconds * (self._faced[view] > LOOK_TIME)
        if self._dwelt[place] > PATIENCE:
            self._give_up(here, f"no progress for {PATIENCE:.0f} s", Code.NO_PROGRESS)

    def _give_up(self, here: np.ndarray, reason: str, code: Code = Code.NO_ROUTE) -> None:
        if self._placement is None:
            self.finish(State.UNREACHABLE, NO_HEADING, Code.TF_ERROR)
        elif self._on_hint:
            self.missed, self._index = (*self.missed, self._index % self._count), self._index + 1
            self._make_for(self._aim(here), here)
        elif self._error and self._distance(here) < self._tolerance:
            self._arrive()
        else:
            self.finish(State.UNREACHABLE, reason, code)
