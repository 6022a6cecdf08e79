"""From the point that the POG stands for to a command: HOG, path, servo and guard."""

import math
from collections.abc import Iterator

import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import STOP, Pose, Velocity, clamp, wrap
from povnav_planner.mapping.surroundings import Surroundings, View
from povnav_planner.motion import Forecast, approach
from povnav_planner.navigation.recovery import Recovery
from povnav_planner.plan import Plan, State
from povnav_planner.povnav import hog, servo
from povnav_planner.povnav.path import visual_path
from povnav_planner.povnav.pog import peripheral_goal
from povnav_planner.safety.guard import OBSTACLE, Guard, stopping_reach

STANDING = 0.03  # m/s and rad/s
METRES_PER_FRAME = 0.15  # so that a slow camera or model slows the robot
GIVING_WAY = "giving way to someone who is crossing"


class Steering:
    def __init__(self, robot: Robot, settings: Settings, surroundings: Surroundings) -> None:
        self._settings, self._surroundings = settings, surroundings
        self._recovery = Recovery(robot)

    def plan(
        self, view: View, ahead: Forecast, robot: Robot, aim: np.ndarray, metres_left: float
    ) -> Plan:
        """With no metres left to drive, the robot only turns to face `aim`."""
        around, settings, frame, pose = self._surroundings, self._settings, view.frame, ahead.pose
        # Just after the limit is lowered, the robot is faster than that.
        speed = max(robot.max_speed, ahead.velocity.linear, ahead.last_command.linear)
        near = max(hog.LOOKAHEAD / 2, stopping_reach(speed, frame.period, robot, settings))
        obstacles = around.obstacles(view, pose, near, max(near, hog.LOOKAHEAD))
        people = pose.to_body(around.people.points)

        towards = pose.to_body(aim)
        bearing = math.atan2(towards[1], towards[0])
        pog = peripheral_goal(wrap(bearing - view.camera.yaw), view.camera)
        goal = hog.HorizonGoal(bearing, 0.0)
        if metres_left:
            goal = self._horizon_goal(towards, obstacles, people, pose, robot, view, metres_left)
        hog_pixel, path = visual_path(goal, robot.width, view.camera, frame.navigability)

        proximity = servo.proximity(view.horizon, obstacles, robot)
        limit = min(
            servo.stoppable(metres_left, robot.max_acceleration),
            servo.passing_speed(obstacles, robot),
            self._speed_near(people, robot),
            METRES_PER_FRAME / frame.period,
        )
        wary = around.people.about
        wanted = servo.servo(proximity, goal.bearing, limit, robot, wary)
        slowly = min(
            settings.creep_speed, robot.max_speed, robot.max_turn_rate * robot.turning_radius
        )
        wanted = self._recovery.wish(pose, slowly) or wanted
        if giving_way := around.people.crossing:
            wanted = STOP  # steering round them would turn the camera away from them

        command, veto = self._first_allowed(
            wanted, ahead, obstacles, proximity, robot, frame.period
        )
        state, reason = _describe(command, veto, proximity)
        standing = abs(command.linear) < STANDING and metres_left > 0 and not giving_way
        if self._recovery.is_stalled(standing, pose, frame.stamp) and around.map:
            around.map.confirm(pose, robot.turning_radius + servo.STAND_OFF)
            sight = view.camera.x + float(np.median(view.horizon.near)) + servo.STAND_OFF
            way_on = clamp(proximity - servo.STAND_OFF, 0, robot.length)
            self._recovery.begin(
                pose, obstacles, settings.safety_margin, sight, way_on, around.people.about
            )
        if giving_way:
            state, reason = State.CREEPING if command != STOP else State.BLOCKED, GIVING_WAY
        horizon = view.camera.project(view.horizon.ends)
        return Plan(state, reason, *command, pog, hog_pixel, proximity, goal.bearing, horizon, path)

    def _horizon_goal(
        self,
        towards: np.ndarray,
        obstacles: np.ndarray,
        people: np.ndarray,
        pose: Pose,
        robot: Robot,
        view: View,
        metres_left: float,
    ) -> hog.HorizonGoal:
        ground, settings = self._surroundings.map, self._settings
        cost = None
        if ground and view.frame.cost is not None:
            cost = lambda points: ground.ground_cost(pose.to_world(points))  # noqa: E731
        half_width = robot.width / 2 + settings.safety_margin
        return hog.horizon_goal(
            towards, obstacles, people, half_width, settings.people_margin, cost, metres_left
        )

    def _speed_near(self, people: np.ndarray, robot: Robot) -> float:
        not_passed = people[people[:, 0] > -robot.length / 2]
        gap = robot.distance(*not_passed.T).min(initial=math.inf) - self._settings.people_margin
        return 2 * self._settings.creep_speed + max(float(gap), 0.0)

    def _first_allowed(
        self,
        wanted: Velocity,
        ahead: Forecast,
        obstacles: np.ndarray,
        proximity: float,
        robot: Robot,
        period: float,
    ) -> tuple[Velocity, str]:
        """The boldest command that follows smoothly on the last, and why a bolder was vetoed."""
        ground, last, reason = self._surroundings.map, ahead.last_command, ""
        is_free = (lambda points: ground.is_free(ahead.pose.to_world(points))) if ground else None
        guard = Guard(robot, self._settings, ahead.velocity, period, obstacles, is_free)
        if proximity <= 0:
            last = Velocity(min(last.linear, 0.0), last.angular)
        for option in dict.fromkeys(self._ever_gentler(wanted, ahead.velocity, robot)):
            command = approach(last, option, robot, period)
            if not (objection := guard.objection(command, option == self._creep(option, robot))):
                return command, reason
            reason = objection if reason != OBSTACLE else reason
        return STOP, reason

    def _creep(self, command: Velocity, robot: Robot) -> Velocity:
        speed = self._settings.creep_speed
        turn = speed / robot.turning_radius
        return Velocity(clamp(command.linear, -speed, speed), clamp(command.angular, -turn, turn))

    def _ever_gentler(self, wanted: Velocity, now: Velocity, robot: Robot) -> Iterator[Velocity]:
        creep = self._creep(wanted, robot)
        yield wanted
        yield Velocity(min(wanted.linear, max(now.linear, creep.linear)), wanted.angular)
        yield Velocity(creep.linear, wanted.angular)
        yield creep
        yield Velocity(creep.linear, creep.angular / 3)
        yield Velocity(creep.linear, 0.0)
        yield Velocity(0.0, creep.angular)
        yield STOP


def _describe(command: Velocity, veto: str, proximity: float) -> tuple[State, str]:
    if max(map(abs, command)) < STANDING and (veto or proximity <= servo.STAND_OFF + STANDING):
        return State.BLOCKED, veto or "the way ahead is not navigable"
    if command.linear < 0:
        return State.REVERSING, "backing away over free ground"
    if command.linear == 0 and command != STOP:
        return State.TURNING, veto or "turning on the spot"
    return (State.CREEPING, veto) if veto else (State.DRIVING, "following the path")
