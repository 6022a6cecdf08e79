"""Driving towards one goal: POG, HOG, path, servo and guard, and backing out when stalled."""

import math
from dataclasses import replace

import numpy as np

from povnav_planner import guard, optic_goals, servo
from povnav_planner.aim import Aim
from povnav_planner.geometry import STOP, Robot, Velocity, wrap
from povnav_planner.horizon import MAX_RANGE, Horizon
from povnav_planner.moment import Moment
from povnav_planner.plan import Plan, State
from povnav_planner.progress import PATIENCE, PLACE_RADIUS, Progress
from povnav_planner.recovery import Recovery
from povnav_planner.route import MAX_LOOKAHEAD
from povnav_planner.settings import Settings

STANDING = 0.03  # m/s and rad/s
UNEVEN_MARGIN = 0.3
METRES_PER_FRAME = 0.15  # so that a slow camera or model slows the robot
LONGEST_GIVING_WAY = 15.0  # seconds in one place
GIVING_WAY = "giving way to something that seems to be crossing"


class Leg:
    def __init__(self, goal: np.ndarray, robot: Robot, settings: Settings, start: Moment) -> None:
        self._goal, self._robot, self._settings = goal, robot, settings
        self._aim = Aim(goal, robot, settings, start)
        slowest = min(robot.max_speed, settings.creep_speed)
        patience = max(PATIENCE, 4 * PLACE_RADIUS / slowest + 2 * math.pi / robot.max_turn_rate)
        self._progress = Progress(start.pose, start.stamp, patience)
        self._recovery = Recovery(robot, settings.creep_speed, start.stamp)
        self._turning_to = 0.0

    def plan(self, moment: Moment, beyond: float) -> Plan:
        """`beyond` is the length of the legs that follow, so that a waypoint needs no braking."""
        to_goal = math.dist(moment.pose[:2], self._goal)
        if complaint := self._progress.complaint(moment.pose, moment.stamp, to_goal):
            return Plan(State.UNREACHABLE, complaint)
        aim = self._aim.point(moment)
        if isinstance(aim, Plan):
            return aim
        obstacles, unconfirmed = self._obstacles(moment)
        plan = self._optic_plan(moment, aim, obstacles)
        nearby = np.vstack([obstacles, unconfirmed])
        plan = replace(plan, proximity=self._proximity(moment.horizon, nearby))
        side = self._side_clearance(obstacles)
        movers = moment.memory.movers if moment.memory else None
        wary = moment.unevenness > 0 or (movers is not None and movers.about)
        wanted = servo.servo(
            plan.proximity, plan.alignment, to_goal + beyond, side, self._robot, wary
        )
        wanted = wanted._replace(linear=min(wanted.linear, METRES_PER_FRAME / moment.period))
        # The camera cannot see behind, so with someone about even known ground is not trusted.
        may_reverse = movers is not None and not movers.near
        wanted = self._recovery.wish(moment.pose, moment.stamp, may_reverse) or wanted
        waited = self._progress.seconds_in_place(moment.stamp)
        giving_way = movers is not None and movers.in_the_way and waited < LONGEST_GIVING_WAY
        if giving_way:
            wanted = STOP  # steering round them would turn the camera away from them
        last = moment.last_command
        if plan.proximity <= 0:
            last = Velocity(min(last.linear, 0.0), last.angular)
        command, cut = self._guard(moment, nearby).vet(wanted, last)
        state, reason = _describe(command, cut, plan.proximity)
        stalled = self._recovery.is_stalled(state is State.BLOCKED and not giving_way, moment.stamp)
        if stalled and len(nearby):
            self._recover(moment, nearby, aim)
        if giving_way:
            state, reason = State.CREEPING if command != STOP else State.BLOCKED, GIVING_WAY
        return replace(
            plan, state=state, reason=reason, linear=command.linear, angular=command.angular
        )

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
            route=self._aim.route,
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
        # Just after the limit is lowered, the robot is faster than that.
        speed = max(robot.max_speed, moment.velocity.linear, moment.last_command.linear)
        travel = speed * guard.hold_time(moment.period) + speed**2 / (2 * robot.max_acceleration)
        return (
            travel
            + robot.turning_radius
            + self._settings.safety_margin
            + UNEVEN_MARGIN * moment.unevenness
        )

    def _guard(self, moment: Moment, obstacles: np.ndarray) -> guard.Guard:
        memory = moment.memory
        is_free = (lambda points: memory.is_free(moment.pose.to_world(points))) if memory else None
        near = obstacles[np.hypot(*obstacles.T) < self._stopping_reach(moment)]
        turning_margin = self._settings.safety_margin + UNEVEN_MARGIN * moment.unevenness
        return guard.Guard(
            self._robot,
            self._settings,
            moment.velocity,
            moment.period,
            near,
            is_free,
            turning_margin,
        )

    def _recover(self, moment: Moment, obstacles: np.ndarray, aim: np.ndarray) -> None:
        nearest = obstacles[self._robot.distance(*obstacles.T).argmin()]
        self._recovery.begin(moment.pose.to_world(nearest), moment.stamp)
        self._aim.stalled(np.array(moment.pose[:2]), aim)


def _describe(command: Velocity, cut: str, proximity: float) -> tuple[State, str]:
    if max(map(abs, command)) < STANDING and (cut or proximity <= servo.STAND_OFF + STANDING):
        return State.BLOCKED, cut or "the way ahead is not navigable"
    if command.linear < 0:
        return State.REVERSING, "backing away over free ground"
    if command.linear == 0 and command != STOP:
        return State.TURNING, cut or "turning on the spot"
    return (State.CREEPING, cut) if cut else (State.DRIVING, "following the path")
