"""From the point that the POG stands for to a command: HOG, path, servo and guard."""

import math
from collections import deque
from functools import partial

import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import STOP, Velocity, wrap
from povnav_planner.mapping.surroundings import Surroundings, View
from povnav_planner.motion import Forecast
from povnav_planner.navigation.recovery import Recovery
from povnav_planner.plan import Plan, State
from povnav_planner.povnav import hog, servo
from povnav_planner.povnav.path import visual_path
from povnav_planner.povnav.pog import peripheral_goal
from povnav_planner.safety.glance import Glance
from povnav_planner.safety.guard import OBSTACLE, UNSEEN, UNSEEN_BESIDE, Guard, stopping_reach
from povnav_planner.scales import LOOKAHEAD, NEARBY

STANDING = 0.03  # m/s and rad/s
USUAL_SKID = 0.5
GIVING_WAY = "giving way to someone who is crossing"


class Steering:
    def __init__(self, robot: Robot, settings: Settings, surroundings: Surroundings) -> None:
        self._settings, self._surroundings = settings, surroundings
        self._recovery, self._glance = Recovery(robot, settings), Glance()
        self._stand_off = servo.stand_off(robot, settings)
        self.refused: deque[np.ndarray] = deque(maxlen=20)  # where the guard would not let it on
        self.blind = np.empty((0, 2))  # the last outlook's, in the odometry frame

    def plan(
        self, view: View, ahead: Forecast, robot: Robot, aim: np.ndarray, metres_left: float
    ) -> Plan:
        """With no metres left to drive, the robot only turns to face `aim`."""
        around, frame, pose = self._surroundings, view.frame, ahead.pose
        obstacles = self._obstacles(view, ahead, robot)
        people, towards = pose.to_body(around.people.points), pose.to_body(aim)

        bearing = math.atan2(towards[1], towards[0])
        pog = peripheral_goal(wrap(bearing - view.camera.yaw), view.camera)
        cost = partial(around.ground_cost, pose) if frame.cost is not None else None
        has_company, outlook = around.people.about, around.outlook(view, pose, obstacles)
        avoided, blind, to_look_at = outlook
        self.blind = pose.to_world(blind)
        if cramped := self._recovery.is_cramped(pose):
            blind = blind[:0]  # neither backing nor the route has found another way
        goal = hog.horizon_goal(
            towards, metres_left, avoided, blind, people, has_company, cost, robot, self._settings
        )
        hog_pixel, path = visual_path(goal, robot.width, view.camera, frame.navigability)
        proximity = servo.proximity(view.horizon, obstacles, robot)
        limit = servo.speed_limit(
            metres_left, obstacles, people, frame.period, robot, self._settings
        )
        looking = servo.speed_for_a_look(
            goal.bearing, to_look_at, view.blind_reach, robot, self._settings
        )
        limit = min(limit, looking)
        # A goal that is reached before the obstacle needs no stand-off.
        is_reached = metres_left - self._settings.goal_tolerance / 2 < proximity
        room = math.inf if is_reached else proximity - self._stand_off
        to_people = robot.distance(*people.T) - self._settings.people_margin
        wary = has_company or bool((to_people < 0).any())
        wanted = servo.servo(room, goal.bearing, limit, robot, wary)
        turn = self._glance.alignment(
            goal.bearing, pose.yaw, ahead.last_command.linear, has_company
        )
        if turn is not None:
            wanted = Velocity(0.0, servo.turn_rate(turn, robot))
        way_back = self._recovery.wish(pose, robot, np.vstack(outlook))
        wanted = way_back or wanted
        if giving_way := around.people.crossing:
            # Not round them, which would turn the camera away from them.
            room = to_people[people[:, 0] > np.abs(people[:, 1])].min(initial=proximity)
            wanted = servo.servo(room - 2 * self._stand_off, bearing, limit, robot, wary)
            wanted = wanted if wanted.linear else STOP
        # Retracing a turn undoes its slide. With no room to be had, the usual slide must do.
        squeezes = cramped and not has_company
        skid = 0 if wanted is way_back else USUAL_SKID if squeezes else 1
        unseen = np.vstack([blind, to_look_at])
        guard = Guard(
            robot, self._settings, ahead, frame.period, obstacles, around.map, skid, unseen
        )
        command, veto = guard.first_allowed(wanted, proximity > 0, wary)
        turns = command.linear < STANDING < abs(wanted.angular) and not (way_back or wary)
        has_room = min(proximity, metres_left) > NEARBY
        if turns and has_room and guard.turns_blindly(goal.bearing):
            # The view widens ahead, so a little farther on there is seen ground to turn on.
            onwards = Velocity(min(self._settings.creep_speed, robot.max_speed), 0.0)
            command, veto = guard.first_allowed(onwards, True, wary)
            veto = veto or UNSEEN_BESIDE

        standing = abs(command.linear) < STANDING and metres_left > 0 and not giving_way
        # A turn that cannot be finished would waste the time for which the way back is trusted.
        sets_out = standing and not (wanted.linear or way_back or squeezes or wary)
        hopeless = sets_out and not guard.has_room_to_turn(goal.bearing)
        if self._recovery.is_stalled(standing, hopeless, pose, frame.stamp):
            self._recovery.begin(around, view, pose, np.vstack([obstacles, blind]), proximity)
            if veto in (OBSTACLE, UNSEEN) and wanted.linear > 0:
                self.refused.append(pose.to_world((robot.length / 2, 0.0)))
        state, reason = _describe(command, veto, proximity - self._stand_off, giving_way)
        horizon = view.camera.project(view.horizon.ends)
        return Plan(state, reason, *command, pog, hog_pixel, proximity, goal.bearing, horizon, path)

    def _obstacles(self, view: View, ahead: Forecast, robot: Robot) -> np.ndarray:
        # Just after the limit is lowered, the robot is faster than that.
        speed = max(robot.max_speed, ahead.velocity.linear, ahead.last_command.linear)
        stopping = stopping_reach(speed, view.frame.period, robot, self._settings)
        near, far = max(stopping, NEARBY), max(stopping, LOOKAHEAD)
        return self._surroundings.obstacles(view, ahead.pose, near, far)


def _describe(command: Velocity, veto: str, room: float, giving_way: bool) -> tuple[State, str]:
    if giving_way:
        return State.BLOCKED if command == STOP else State.CREEPING, GIVING_WAY
    if max(map(abs, command)) < STANDING and (veto or room <= STANDING):
        return State.BLOCKED, veto or "the way ahead is not navigable"
    if command.linear < 0:
        return State.REVERSING, "backing away over free ground"
    if command.linear == 0 and command != STOP:
        return State.TURNING, veto or "turning on the spot"
    return (State.CREEPING, veto) if veto else (State.DRIVING, "following the path")
