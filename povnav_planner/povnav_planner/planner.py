"""From navigability images and poses to velocities."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import LEVEL, STOP, Pose, Tilt, Velocity
from povnav_planner.mapping.evidence import EvidenceMap
from povnav_planner.mapping.observation import scan_of
from povnav_planner.mapping.surroundings import (
    USUAL_PERIOD,
    Frame,
    Surroundings,
    UnusableView,
    View,
)
from povnav_planner.motion import COMMAND_LIFETIME, CommandHistory, Forecast
from povnav_planner.navigation.navigator import MAX_COORDINATE, Navigator
from povnav_planner.plan import Plan, State
from povnav_planner.povnav.horizon import Horizon
from povnav_planner.povnav.steering import Steering
from povnav_planner.routing.search import Router
from povnav_planner.routing.trail import next_on_trail
from povnav_planner.safety.monitors import SLIPPING, SlipDetector

MAX_LATENCY = 2.0


class Planner:
    def __init__(
        self,
        camera: Camera,
        robot: Robot,
        settings: Settings | None = None,
        navigator: Navigator | None = None,
    ) -> None:
        self.robot, self.settings = robot, settings or Settings()
        self.navigator = navigator or Navigator(self.settings)
        self.horizon: Horizon | None = None  # the last step's, unless its view was unusable
        self.set_camera(camera)
        self._start_afresh(np.empty((0, 2)))

    @property
    def memory(self) -> EvidenceMap | None:
        return self._surroundings.map

    def reset(self, last_true_pose: Pose | None = None) -> None:
        """Forget the surroundings and the time, as is needed after odometry or the clock jumps.

        What stood close to `last_true_pose` is carried over to the next pose.
        """
        carried = np.empty((0, 2))
        if self.memory and last_true_pose:
            nearby = self.memory.obstacles_within(last_true_pose, 2 * self.robot.turning_radius)
            carried = last_true_pose.to_body(nearby)
        self._start_afresh(carried)

    def _start_afresh(self, carried: np.ndarray) -> None:
        self._stamp: float | None = None
        self._history = CommandHistory(self.robot)
        self._surroundings = Surroundings(self.robot, self.settings, carried)
        self._goal_id = -1

    def set_camera(self, camera: Camera) -> None:
        if scan_of(camera, self.robot) is None:
            raise ValueError("the camera sees no ground nearby: check its height and pitch")
        self.camera = camera

    def set_speed_limit(self, speed: float) -> None:
        """Takes effect from the next step, within the robot's acceleration limit."""
        self.robot = replace(self.robot, max_speed=speed)

    def set_goal(self, x: float, y: float) -> None:
        self.set_waypoints([(x, y)])

    def set_waypoints(self, points: Iterable[tuple[float, float]]) -> None:
        """Replace the goal. Points that cannot be used raise ValueError and leave no goal."""
        self.navigator.set_waypoints(points)

    def follow_trail(self, metres: float) -> None:
        """Replace the goal by the trail ahead, which `step` must then be given as `cost`."""
        if not self.settings.memory:
            raise ValueError("a trail cannot be followed with memory off")
        self.navigator.follow_trail(metres)

    def cancel(self, reason: str = "cancelled", state: State = State.CANCELLED) -> Plan:
        return self.navigator.finish(state, reason)

    def note_stop(self, time: float) -> None:
        """Say that zeros were sent in the planner's stead, so that it starts again gently."""
        self._history.record(time, STOP)

    def step(
        self,
        navigability: np.ndarray,
        pose: Pose,
        stamp: float,
        latency: float = 0.1,
        tilt: Tilt = LEVEL,
        *,
        cost: np.ndarray | None = None,
        people: np.ndarray | None = None,
        depth: np.ndarray | None = None,
    ) -> Plan:
        """Plan on one image. Pose, stamp and tilt are those of its exposure.

        `latency` is the time from then until the command reaches the wheels. `depth` is metres
        along the optical axis, 0 where unknown, of the same view at any resolution.
        """
        self.horizon = None
        gap = math.inf if self._stamp is None else stamp - self._stamp
        follows_on = gap <= COMMAND_LIFETIME
        period = gap if follows_on else USUAL_PERIOD
        frame = Frame(navigability, cost, people, depth, pose, tilt, stamp, period)
        if not 0 <= latency <= MAX_LATENCY:
            raise ValueError(f"latency must be 0 to {MAX_LATENCY:g} s, not {latency}")
        if not (math.isfinite(stamp) and all(abs(one) < MAX_COORDINATE for one in (*pose, *tilt))):
            return self._refuse("the pose, tilt or stamp is not finite")
        if gap <= 0:
            return self._refuse("the image is no newer than the last one")
        self._stamp, last = stamp, self._history.last if follows_on else STOP
        try:
            plan = self._plan(frame, Forecast(*self._history.predict(pose, stamp, latency), last))
        except UnusableView as why:
            plan = Plan(State.WAITING, str(why))
        self._history.record(stamp + latency, Velocity(plan.linear, plan.angular))
        return plan

    def _refuse(self, reason: str) -> Plan:
        self.note_stop(self._stamp or 0.0)
        return Plan(State.WAITING, reason)

    def _plan(self, frame: Frame, ahead: Forecast) -> Plan:
        navigator = self.navigator
        if frame.tilt.angle > self.settings.max_tilt:
            angle, limit = map(math.degrees, (frame.tilt.angle, self.settings.max_tilt))
            reason = f"tilted {angle:.0f}°, beyond the limit of {limit:.0f}°"
            return navigator.result or self.cancel(reason)
        view = self._surroundings.observe(frame, self.camera)
        self.horizon = view.horizon
        self._surroundings.remember(view)
        if navigator.has_goal:
            self._navigate(view)
        if navigator.result:
            return navigator.result
        aim, metres = self._route(frame, ahead.pose)
        plan = self._steering.plan(view, ahead, self.robot, aim, metres)
        return navigator.result or replace(
            plan,
            route=self._router.route,
            metres_left=navigator.metres_left,
            missed_waypoints=navigator.missed,
        )

    def _navigate(self, view: View) -> None:
        navigator, pose = self.navigator, view.frame.pose
        if navigator.goal_id != self._goal_id:
            self._goal_id, self._slip = navigator.goal_id, SlipDetector()
            self._router = Router(self.settings)
            self._steering = Steering(self.robot, self.settings, self._surroundings)
        slipping = self._slip.is_slipping(view.horizon, pose)
        navigator.advance(pose, self._patience_spent(view.frame))
        arrived = navigator.result is not None and navigator.result.state is State.ARRIVED
        if slipping or (arrived and self._slip.strikes):
            self.reset(self._slip.last_true_pose)
            self.cancel(SLIPPING, State.STUCK)
        elif navigator.has_goal and navigator.follows_trail and self.memory and navigator.course:
            heading = pose._replace(yaw=navigator.course.yaw)
            navigator.lead_along_trail(next_on_trail(self.memory, heading), pose)

    def _patience_spent(self, frame: Frame) -> float:
        """A robot is given longer if it is limited to less than a creep, or has people about."""
        slowest = min(self.robot.max_speed, self.settings.creep_speed, self.robot.max_turn_rate)
        pace = min(slowest / Settings.model_fields["creep_speed"].default, 1.0)
        return frame.period * pace / (3 if self._surroundings.people.about else 1)

    def _route(self, frame: Frame, pose: Pose) -> tuple[np.ndarray, float]:
        """The point that the POG stands for, and how far the robot may drive."""
        navigator, router, target = self.navigator, self._router, self.navigator.target
        assert target is not None
        if not (self.settings.search and self.memory):
            navigator.measure(pose)
            return target.point, navigator.metres_left
        shunned = self._steering.refused, self._steering.blind, self._surroundings.people.standing
        router.update(self.memory, self.robot, pose, frame.stamp, target, *shunned)
        navigator.measure(pose, router.route)
        tolerance = self.settings.waypoint_tolerance if target.is_hint else self.robot.length / 2
        if router.gets_there or math.dist(pose[:2], router.route[-1]) > min(tolerance, 1):
            return router.aim, navigator.metres_left
        navigator.no_way_on(pose, 0.0 if self._surroundings.people.about else frame.period)
        return target.point, 0.0
