"""Driving towards one goal: POG, HOG, path, servo and guard, and backing out when stalled."""

import math
from dataclasses import dataclass, replace

import numpy as np

from povnav_planner import guard, optic_goals, servo
from povnav_planner.geometry import STOP, Camera, Pose, Robot, Velocity, wrap
from povnav_planner.horizon import MAX_RANGE, Horizon
from povnav_planner.memory import Memory
from povnav_planner.plan import Plan, State
from povnav_planner.progress import PATIENCE, PLACE_RADIUS, Progress
from povnav_planner.recovery import Recovery
from povnav_planner.route import MAX_LOOKAHEAD, Router
from povnav_planner.settings import Settings

SEARCH_PERIOD = 0.35
NO_ROUTE_PATIENCE = 5.0
TRUSTED_REACH = 2.0  # what lies farther is forgotten, and looked at again, before giving up
VANTAGE_DISTANCE = 2.5
STANDING = 0.03  # m/s and rad/s


@dataclass(frozen=True)
class Moment:
    """One frame's view, and the robot as it will be when the frame's command reaches the wheels."""

    navigable: np.ndarray
    camera: Camera
    horizon: Horizon
    memory: Memory | None
    exposure_pose: Pose
    stamp: float
    period: float
    pose: Pose
    velocity: Velocity
    last_command: Velocity


class Leg:
    def __init__(self, goal: np.ndarray, robot: Robot, settings: Settings, start: Moment) -> None:
        self._goal, self._robot, self._settings = goal, robot, settings
        self._router = Router(robot, settings.safety_margin)
        slowest = min(robot.max_speed, settings.creep_speed)
        patience = max(PATIENCE, 4 * PLACE_RADIUS / slowest + 2 * math.pi / robot.max_turn_rate)
        self._progress = Progress(start.pose, start.stamp, patience)
        self._recovery = Recovery(robot, settings.creep_speed, start.stamp)
        self._searched_at = -math.inf
        self._routed_at = start.stamp
        self._forgot_at = math.inf  # distance to the goal
        self._turning_to = 0.0
        self._vantage = np.array(start.pose[:2])
        self._retreating, self._worth_a_look = False, True

    def plan(self, moment: Moment, beyond: float) -> Plan:
        """`beyond` is the length of the legs that follow, so that a waypoint needs no braking."""
        to_goal = math.dist(moment.pose[:2], self._goal)
        if complaint := self._progress.complaint(moment.pose, moment.stamp, to_goal):
            return Plan(State.UNREACHABLE, complaint)
        aim = self._aim(moment)
        if isinstance(aim, Plan):
            return aim
        obstacles, unconfirmed = self._obstacles(moment)
        plan = self._optic_plan(moment, aim, obstacles)
        nearby = np.vstack([obstacles, unconfirmed])
        plan = replace(plan, proximity=self._proximity(moment.horizon, nearby))
        side = self._side_clearance(obstacles)
        wanted = servo.servo(plan.proximity, plan.alignment, to_goal + beyond, side, self._robot)
        # The camera cannot see behind, so with someone about even known ground is not trusted.
        may_reverse = moment.memory is not None and not moment.memory.someone_is_about
        wanted = self._recovery.wish(moment.pose, moment.stamp, may_reverse) or wanted
        last = moment.last_command
        if plan.proximity <= 0:
            last = Velocity(min(last.linear, 0.0), last.angular)
        command, cut = self._guard(moment, nearby).vet(wanted, last)
        state, reason = _describe(command, cut, plan.proximity)
        if self._recovery.is_stalled(state is State.BLOCKED, moment.stamp) and len(nearby):
            self._recover(moment, nearby, aim)
        return replace(
            plan, state=state, reason=reason, linear=command.linear, angular=command.angular
        )

    def _aim(self, moment: Moment) -> np.ndarray | Plan:
        """The point that the POG stands for, or the reason why there is none."""
        memory, router = moment.memory, self._router
        if memory is None:
            return self._goal
        here = np.array(moment.pose[:2])
        to_goal, tolerance = math.dist(here, self._goal), self._settings.goal_tolerance / 2
        self._worth_a_look |= memory.someone_is_about
        if to_goal > VANTAGE_DISTANCE:
            self._vantage, self._retreating = here, False
        if moment.stamp - self._searched_at >= SEARCH_PERIOD:
            self._searched_at = moment.stamp
            router.search(memory, moment.horizon, moment.pose, self._destination())
        if not len(router.route):
            return self._give_up_slowly(moment, memory, "no route to the goal")
        goal_is_taken = not self._retreating and math.dist(router.route[-1], self._goal) > tolerance
        if goal_is_taken and memory.someone_is_about and to_goal < VANTAGE_DISTANCE:
            self._routed_at = moment.stamp
            return Plan(State.BLOCKED, "someone is at the goal")
        if math.dist(router.route[-1], here) > tolerance:
            self._routed_at = moment.stamp
            return router.aim(moment.pose)
        if math.dist(router.route[-1], self._goal) <= tolerance:
            return self._goal
        self._take_a_second_look()
        return self._give_up_slowly(moment, memory, "the goal is too close to an obstacle")

    def _destination(self) -> np.ndarray:
        if not self._retreating:
            return self._goal
        back = self._vantage - self._goal
        return self._goal + back * (VANTAGE_DISTANCE + 1) / np.hypot(*back)

    def _take_a_second_look(self) -> None:
        """Whatever stood by the goal is now in the blind zone, and may have gone."""
        if self._worth_a_look:
            self._retreating, self._worth_a_look = True, False

    def _give_up_slowly(self, moment: Moment, memory: Memory, reason: str) -> Plan:
        if moment.stamp - self._routed_at > NO_ROUTE_PATIENCE:
            to_goal = math.dist(moment.pose[:2], self._goal)
            if to_goal > self._forgot_at - TRUSTED_REACH:
                return Plan(State.UNREACHABLE, reason)
            memory.forget_beyond(moment.pose, TRUSTED_REACH)
            self._forgot_at, self._routed_at = to_goal, moment.stamp
        return Plan(State.BLOCKED, reason)

    def _obstacles(self, moment: Moment) -> tuple[np.ndarray, np.ndarray]:
        """Lasting and unconfirmed obstacles, in the robot's axes."""
        if moment.memory is None:
            in_view = moment.exposure_pose.to_world(moment.horizon.obstacles())
            return moment.pose.to_body(in_view), np.empty((0, 2))
        reach = max(MAX_LOOKAHEAD, self._stopping_reach(moment))
        remembered = moment.memory.obstacles_within(moment.pose, reach)
        return moment.pose.to_body(remembered), moment.pose.to_body(moment.memory.unconfirmed)

    def _optic_plan(self, moment: Moment, aim: np.ndarray, obstacles: np.ndarray) -> Plan:
        forward, left = moment.pose.to_body(aim)
        bearing = self._committed(math.atan2(left, forward))
        distance = min(max(math.hypot(forward, left), 1e-3), MAX_LOOKAHEAD)
        half_width = self._robot.width / 2 + self._settings.safety_margin
        goal = optic_goals.horizon_goal(moment.horizon, obstacles, half_width, bearing, distance)
        horizon = moment.camera.project(moment.horizon.points(moment.horizon.far))
        plan = Plan(
            State.DRIVING,
            "",
            pog=optic_goals.peripheral_goal(wrap(bearing - moment.camera.yaw), moment.camera),
            alignment=bearing,
            horizon=horizon,
            route=self._router.route,
        )
        if goal is None:
            return plan
        hog, path = optic_goals.visual_path(
            goal, self._robot.width, moment.camera, moment.navigable
        )
        # No HOG in the image can stand for a POG that is beside or behind the robot.
        sideways = abs(bearing) > servo.SPOT_TURN_ALIGNMENT
        return replace(plan, hog=hog, path=path, alignment=bearing if sideways else goal.bearing)

    def _committed(self, bearing: float) -> float:
        """Keep turning the same way to a goal that is nearly dead astern."""
        if abs(bearing) > 0.85 * math.pi and self._turning_to:
            return math.copysign(bearing, self._turning_to)
        self._turning_to = bearing if abs(bearing) > math.pi / 2 else 0.0
        return bearing

    def _proximity(self, horizon: Horizon, obstacles: np.ndarray) -> float:
        half_width = self._robot.width / 2
        if (np.abs(horizon.points(horizon.near)[horizon.too_close, 1]) < half_width).any():
            return 0.0
        ahead = optic_goals.free_distances(np.zeros(1), obstacles, half_width)[0]
        return max(float(ahead) - self._robot.length / 2, 0.0)

    def _side_clearance(self, obstacles: np.ndarray) -> float:
        forward, left = obstacles.T
        beside = np.abs(left[(forward > 0) & (forward < self._robot.length / 2 + 0.5)])
        return float(beside.min(initial=MAX_RANGE)) - self._robot.width / 2

    def _stopping_reach(self, moment: Moment) -> float:
        robot = self._robot
        travel = robot.max_speed * guard.hold_time(moment.period)
        travel += robot.max_speed**2 / (2 * robot.max_acceleration)
        return travel + robot.turning_radius + self._settings.safety_margin

    def _guard(self, moment: Moment, obstacles: np.ndarray) -> guard.Guard:
        memory = moment.memory
        is_free = (lambda points: memory.is_free(moment.pose.to_world(points))) if memory else None
        near = obstacles[np.hypot(*obstacles.T) < self._stopping_reach(moment)]
        return guard.Guard(
            self._robot, self._settings, moment.velocity, moment.period, near, is_free
        )

    def _recover(self, moment: Moment, obstacles: np.ndarray, aim: np.ndarray) -> None:
        if math.dist(moment.pose[:2], self._goal) < VANTAGE_DISTANCE:
            self._take_a_second_look()
        nearest = obstacles[self._robot.distance(*obstacles.T).argmin()]
        self._recovery.begin(moment.pose.to_world(nearest), moment.stamp)
        towards = aim - moment.pose[:2]
        self._router.avoid(moment.pose[:2] + 0.4 * towards / max(np.hypot(*towards), 0.4))


def _describe(command: Velocity, cut: str, proximity: float) -> tuple[State, str]:
    if max(map(abs, command)) < STANDING and (cut or proximity <= servo.STAND_OFF + STANDING):
        return State.BLOCKED, cut or "the way ahead is not navigable"
    if command.linear < 0:
        return State.REVERSING, "backing away over free ground"
    if command.linear == 0 and command != STOP:
        return State.TURNING, cut or "turning on the spot"
    return (State.CREEPING, cut) if cut else (State.DRIVING, "following the path")
