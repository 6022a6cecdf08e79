"""Checks a goal, and keeps it placed in odometry's frame as localisation corrects itself."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from povnav_planner.geometry import Pose, Velocity
from povnav_planner.mapping.evidence import EvidenceMap
from povnav_planner.navigation.earth import Plane, Position, are_places
from povnav_planner.navigation.fence import Fence
from povnav_planner.navigation.frames import ORIGIN, TransformError, compose, inverse
from povnav_planner.navigation.goals import EARTH, Goal, Home, Resume, Route, Trail
from povnav_planner.navigation.gps import DISPUTED
from povnav_planner.navigation.landmarks import STRETCH, Landmarks, just_passed
from povnav_planner.navigation.localiser import MAP, Jump, Localiser
from povnav_planner.navigation.navigator import Navigator, checked_points
from povnav_planner.navigation.track import Track
from povnav_planner.navigation.way_home import WayHome
from povnav_planner.node_settings import NodeSettings

RELOCATION = 50.0  # metres, which is farther than a reflection throws a fix
# The robot's pose in a route's frame, its RMS error, and whether its heading is known.
Locate = Callable[[], tuple[Pose, float, bool]]


class Guide:
    def __init__(self, settings: NodeSettings, navigator: Navigator, localiser: Localiser) -> None:
        self._settings, self._navigator, self._localiser = settings, navigator, localiser
        self.fence: Fence | None = None
        self._goal: Goal | None = None
        self._locate: Locate | None = None
        self._located: Pose | None = None
        self.set_home()

    @property
    def frame(self) -> str:
        """That of the route, unless it was given relative to the robot."""
        return self._goal.frame if isinstance(self._goal, Route) else ""

    def set_home(self) -> None:
        self._crumb_at = self._localiser.steady
        self.track, self._way_home = Track(), WayHome(self._crumb_at)
        if self._goal == Home():
            self._navigator.forget_route()

    def start(self, goal: Goal) -> None:
        """Raises ValueError for a goal that must not be driven to."""
        navigator, localiser = self._navigator, self._localiser
        if not localiser.odometry_frame:
            raise ValueError("there is no odometry yet to place it in")
        if self.fence:
            self.fence.check(localiser.position(), np.empty((0, 2)), np.empty(0, int))
        match goal:
            case Resume() if not navigator.can_resume:
                raise ValueError("there is no route to resume")
            case Resume() if self._goal != Home():
                if isinstance(self._goal, Route):
                    self._checked(self._goal, navigator.progress.waypoint)
                navigator.resume()
            case Home() | Resume():
                navigator.set_waypoints(self._way_home.route)
                self._goal, self._locate = Home(), self._on_way_home
            case Trail(metres):
                if not self._settings.memory:
                    raise ValueError("a trail cannot be followed with memory off")
                navigator.follow_trail(metres)
                self._goal, self._locate = goal, None
            case Route(points, frame, first, loops):
                if localiser.rides_on_robot(frame):
                    placed = localiser.placement_of(frame).to_world(checked_points(points))
                    goal = Route(placed.tolist(), localiser.odometry_frame, first, loops)
                waypoints, locate = self._checked(goal, first)
                navigator.set_waypoints(waypoints, first, loops)
                self._goal, self._locate = goal, locate
        localiser.forget_watched()
        self._located = None
        self.place()
        navigator.measure(localiser.pose)

    def place(self) -> None:
        """Raises TransformError if the robot does not know where the goal or the fence is."""
        localiser = self._localiser
        if localiser.has_datum and (self.fence or self.frame == EARTH):
            localiser.watch(MAP)
        if self.frame not in ("", EARTH, localiser.odometry_frame):
            localiser.watch(self.frame)
        if self.fence:
            localiser.position()
        if self._locate:
            pose, error, has_heading = self._locate()
            before, self._located = self._located or pose, pose
            if self.frame == EARTH and (metres := pose.distance_to(before)) > RELOCATION:
                raise Jump(f"the GPS position jumped by {metres:.0f} m")
            placement = ORIGIN if pose == localiser.pose else compose(localiser.pose, inverse(pose))
            # A poor fix is no reason to skip a stretch of the route.
            error = min(error, 2 * self._settings.localisation.gps_error)
            self._navigator.place(placement if has_heading else None, error)

    def objection(self, command: Velocity) -> str:
        """Odometry may be the one that is wrong, so the fence holds by the fixes too."""
        if not self.fence:
            return ""
        dissent = self._localiser.gps.dissent
        if dissent and (why := self.fence.objection(dissent, command)):
            return f"{DISPUTED}, and by them {why}"
        return self.fence.objection(self._localiser.position(), command)

    def odometry_broke(self) -> None:
        if self.frame == self._localiser.odometry_frame:
            self._navigator.forget_route()

    def record(self, stamp: float, memory: EvidenceMap | None) -> None:
        """Add to the track, whoever drives."""
        odometry, navigator = self._localiser.steady, self._navigator
        is_due = odometry.distance_to(self._crumb_at) >= STRETCH
        if not is_due and self.track.points:
            return
        position = self._position()
        if position:
            self.track.points.append((stamp, *position.place))
        if not is_due:
            return
        self._crumb_at = odometry
        seen = just_passed(memory, self._localiser.pose) if memory else Landmarks()
        if navigator.has_goal and self._goal == Home():
            left = navigator.progress.waypoints - navigator.progress.waypoint
            self._way_home.retrace(odometry, seen, position, stamp, left)
        else:
            self._way_home.extend(odometry, seen, position)

    def _position(self) -> Position | None:
        try:
            return self._localiser.position()
        except TransformError:
            return None

    def _checked(self, route: Route, first: int) -> tuple[np.ndarray, Locate]:
        """The route in metres, and how to find the robot among them."""
        given = points = checked_points(route.points, first)
        locate: Locate = partial(self._in_frame, route.frame)
        if route.frame == EARTH:
            self._check_places(given, first)
            plane = Plane(*given[first])
            points, locate = plane.to_metres(given), partial(self._on_plane, plane)
        order = np.append(np.arange(first, len(points)), np.arange(len(points) * (route.loops > 0)))
        legs = np.hypot(*np.diff(points[order], axis=0, prepend=[locate()[0][:2]]).T)
        if legs.max() > (limit := self._settings.max_goal_distance):
            raise ValueError(
                f"a leg of {legs.max():.0f} m, to waypoint {order[legs.argmax()] + 1}, "
                f"is beyond max_goal_distance, {limit:g} m"
            )
        if self.fence and route.frame == EARTH:
            self.fence.check(self._localiser.position(), given[order], order)
        return points, locate

    def _check_places(self, places: np.ndarray, first: int) -> None:
        here = self._localiser.position().place
        as_given, swapped = (
            math.hypot(*here.to_metres(one)) if are_places(one) else math.inf
            for one in (places[first], places[first, ::-1])
        )
        robot = f"the robot is at latitude {here.latitude:.5f}, longitude {here.longitude:.5f}"
        if as_given > (limit := self._settings.max_goal_distance) and swapped < as_given / 100:
            raise ValueError(f"its latitude and longitude are swapped: {robot}")
        if not (valid := are_places(places)).all():
            raise ValueError(f"waypoint {valid.argmin() + 1} is not a latitude and a longitude")
        if as_given > limit:
            raise ValueError(
                f"waypoint {first + 1} is {as_given / 1000:.2f} km away, "
                f"beyond max_goal_distance, {limit:g} m: {robot}"
            )

    def _in_frame(self, frame: str) -> tuple[Pose, float, bool]:
        localiser = self._localiser
        is_odometry = frame == localiser.odometry_frame
        return localiser.pose if is_odometry else localiser.pose_in(frame), 0.0, True

    def _on_plane(self, plane: Plane) -> tuple[Pose, float, bool]:
        position = self._localiser.position()
        return position.pose_on(plane), position.error, position.heading is not None

    def _on_way_home(self) -> tuple[Pose, float, bool]:
        return *self._way_home.locate(self._localiser.steady), True
