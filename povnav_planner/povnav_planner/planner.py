"""From navigability images and poses to velocities."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.geometry import LEVEL, STOP, Pose, Robot, Tilt, Velocity
from povnav_planner.horizon import despeckled, find_horizon, ground_share_above, sees_ground
from povnav_planner.leg import Leg
from povnav_planner.memory import Memory
from povnav_planner.moment import Moment
from povnav_planner.motion import COMMAND_LIFETIME, CommandHistory
from povnav_planner.plan import Plan, State
from povnav_planner.progress import SlipDetector
from povnav_planner.settings import Settings
from povnav_planner.slope import Slope

FIRST_PERIOD = 0.1
STEEPEST_HILL = math.radians(20)
IMPOSSIBLE_SHARE = 1 / 3  # of the view's width; less may be a bank, or a blot
MIN_SIGHT = 1.5  # nearer than this, a horizon is an obstacle on any slope
CARRIED_REACH = 1.2
MAX_LATENCY = 2.0
WAYPOINT_TOLERANCE = 0.7
MAX_WAYPOINTS = 10_000
MAX_COORDINATE = 1e8
SLIPPING = "the wheels turn, but the scene stands still"
GROUND_IN_THE_SKY = "the mask has ground well above the horizon: check the camera and its mount"


class Planner:
    def __init__(self, camera: Camera, robot: Robot, settings: Settings | None = None) -> None:
        self.robot, self.settings = robot, settings or Settings()
        self.set_camera(camera)
        self._goals: list[np.ndarray] = []
        self._leg: Leg | None = None
        self._rest = Plan(State.IDLE, "no goal")
        self.memory: Memory | None = None
        self._carried = np.empty((0, 2))
        self.reset()

    def reset(self, last_true_pose: Pose | None = None) -> None:
        """Forget the surroundings and the time, as is needed after odometry or the clock jumps.

        What stood close to `last_true_pose` is carried over to the next pose.
        """
        if self.memory and last_true_pose:
            nearby = self.memory.obstacles_within(last_true_pose, CARRIED_REACH)
            self._carried = last_true_pose.to_body(nearby)
        self.memory = None
        self._stamp: float | None = None
        self._history = CommandHistory(self.robot)
        self._slope, self._slip, self._leg = Slope(), SlipDetector(), None

    def set_camera(self, camera: Camera) -> None:
        if not sees_ground(camera, self.robot):
            raise ValueError("the camera sees no ground nearby: check its height and pitch")
        self.camera = camera

    def set_speed_limit(self, speed: float) -> None:
        """Takes effect from the next step, within the robot's acceleration limit."""
        if speed != self.robot.max_speed:
            self.robot, self._leg = replace(self.robot, max_speed=speed), None

    def set_goal(self, x: float, y: float) -> None:
        self.set_waypoints([(x, y)])

    def set_waypoints(self, points: Iterable[tuple[float, float]]) -> None:
        """Replace the goal. Points that cannot be used raise ValueError and leave no goal."""
        self.cancel("the goal was refused")
        goals = np.array(list(itertools.islice(points, MAX_WAYPOINTS + 1)), float)
        if not 0 < len(goals) <= MAX_WAYPOINTS or goals.shape[1:] != (2,):
            raise ValueError(f"a route is 1 to {MAX_WAYPOINTS} (x, y) points")
        if not (np.abs(goals) < MAX_COORDINATE).all():
            raise ValueError("a goal is not finite, or is absurdly far")
        self._goals, self._slip = list(goals), SlipDetector()
        legs = np.linalg.norm(np.diff(goals, axis=0), axis=1)
        self._beyond = np.concatenate([[0.0], np.cumsum(legs[::-1])])

    def cancel(self, reason: str = "cancelled", state: State = State.CANCELLED) -> Plan:
        self._goals, self._leg, self._rest = [], None, Plan(state, reason)
        return self._rest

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
    ) -> Plan:
        """Plan on one image. Pose, stamp and tilt are those of its exposure.

        `latency` is the time from then until the command reaches the wheels.
        """
        if navigability.ndim != 2 or navigability.dtype != np.uint8 or not navigability.size:
            found = f"{navigability.shape} {navigability.dtype}"
            raise ValueError(f"a navigability image is height × width uint8, not {found}")
        if not 0 <= latency <= MAX_LATENCY:
            raise ValueError(f"latency must be 0 to {MAX_LATENCY:g} s, not {latency}")
        if not all(abs(value) < MAX_COORDINATE for value in (*pose, *tilt)) or not math.isfinite(
            stamp
        ):
            return self._refuse("the pose, tilt or stamp is not finite")
        if self._stamp is not None and stamp <= self._stamp:
            return self._refuse("the image is no newer than the last one")
        plan = self._plan(navigability, pose, stamp, latency, tilt)
        self._history.record(stamp + latency, Velocity(plan.linear, plan.angular))
        return plan

    def _refuse(self, reason: str) -> Plan:
        self.note_stop(self._stamp or 0.0)
        return Plan(State.WAITING, reason)

    def _plan(
        self, navigability: np.ndarray, pose: Pose, stamp: float, latency: float, tilt: Tilt
    ) -> Plan:
        period = FIRST_PERIOD if self._stamp is None else stamp - self._stamp
        self._stamp = stamp
        last_command = self._history.last
        if period > COMMAND_LIFETIME:
            period, last_command = FIRST_PERIOD, STOP
        if tilt.angle > self.settings.max_tilt:
            angle, limit = map(math.degrees, (tilt.angle, self.settings.max_tilt))
            return self.cancel(f"tilted {angle:.0f}°, beyond the limit of {limit:.0f}°")

        camera = self.camera
        if navigability.shape != (camera.height, camera.width):
            camera = camera.resized(*navigability.shape[::-1])
        if (nod := self._slope.tilt_against_ground(tilt, pose, stamp)) != LEVEL:
            camera = replace(camera, tilt=nod)
        navigable = despeckled(navigability, camera)
        steepest = max(STEEPEST_HILL, self.settings.max_tilt)
        if ground_share_above(steepest, navigable, camera, tilt) > IMPOSSIBLE_SHARE:
            return Plan(State.WAITING, GROUND_IN_THE_SKY)
        horizon = find_horizon(navigable, camera, self.robot)
        if horizon is None:
            return Plan(State.WAITING, "the camera sees no ground")
        skyline = self._slope.skyline_ranges(horizon.rays, pose, horizon.camera_height)
        horizon = horizon.open_beyond(skyline.clip(MIN_SIGHT))
        if self.settings.memory and self.memory is None:
            self.memory = Memory(self.robot, pose, stamp, self.settings)
            self.memory.block(pose.to_world(self._carried))
            self._carried = np.empty((0, 2))
        if self.memory:
            self.memory.observe(horizon, pose, stamp, tilt.angle)
        predicted = self._history.predict(pose, stamp, latency)
        moment = Moment(
            navigable,
            camera,
            horizon,
            self.memory,
            pose,
            stamp,
            period,
            *predicted,
            last_command,
            self._slope.unevenness,
        )
        return self._drive(moment, float(skyline.min())) if self._goals else self._rest

    def _drive(self, moment: Moment, skyline: float) -> Plan:
        pose = moment.exposure_pose
        slipping = self._slip.is_slipping(
            moment.navigable, pose, moment.camera, self.robot, skyline
        )
        while len(self._goals) > 1 and math.dist(pose[:2], self._goals[0]) < WAYPOINT_TOLERANCE:
            self._goals.pop(0)
            self._leg = None
        there = (
            len(self._goals) == 1
            and math.dist(pose[:2], self._goals[0]) <= self.settings.goal_tolerance
        )
        if slipping or (there and self._slip.strikes):
            self.reset(self._slip.last_true_pose)
            return self.cancel(SLIPPING, State.STUCK)
        if there:
            return self.cancel("at the goal", State.ARRIVED)
        self._leg = self._leg or Leg(self._goals[0], self.robot, self.settings, moment)
        plan = self._leg.plan(moment, float(self._beyond[len(self._goals) - 1]))
        return self.cancel(plan.reason, plan.state) if plan.state.is_final else plan
