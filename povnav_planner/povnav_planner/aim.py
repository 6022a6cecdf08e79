"""Which point to make for: along the route, or back for a second look at a taken goal."""

import math

import numpy as np

from povnav_planner.geometry import Robot
from povnav_planner.memory import Memory
from povnav_planner.moment import Moment
from povnav_planner.plan import Plan, State
from povnav_planner.route import Router
from povnav_planner.settings import Settings

SEARCH_PERIOD = 0.35
NO_ROUTE_PATIENCE = 5.0
TRUSTED_REACH = 2.0  # what lies farther is forgotten, and looked at again, before giving up
VANTAGE_DISTANCE = 2.5
FACING = 0.15  # radians


class Aim:
    def __init__(self, goal: np.ndarray, robot: Robot, settings: Settings, start: Moment) -> None:
        self._goal, self._settings = goal, settings
        self._router = Router(robot, settings.safety_margin)
        self._searched_at = -math.inf
        self._routed_at = start.stamp
        self._forgot_at = math.inf  # distance to the goal
        self._vantage = np.array(start.pose[:2])
        self._retreating, self._looking, self._worth_a_look = False, False, True

    @property
    def route(self) -> np.ndarray:
        return self._router.route

    def stalled(self, here: np.ndarray, aim: np.ndarray) -> None:
        if math.dist(here, self._goal) < VANTAGE_DISTANCE:
            self._take_a_second_look()
        self._router.avoid(here + 0.4 * (aim - here) / max(math.dist(aim, here), 0.4))

    def point(self, moment: Moment) -> np.ndarray | Plan:
        """The point that the POG stands for, or the reason why there is none."""
        memory, router = moment.memory, self._router
        if memory is None:
            return self._goal
        here = np.array(moment.pose[:2])
        to_goal, tolerance = math.dist(here, self._goal), self._settings.goal_tolerance / 2
        self._worth_a_look |= memory.movers.near
        if to_goal > VANTAGE_DISTANCE:
            self._looking |= self._retreating
            self._vantage, self._retreating = here, False
        forward, left = moment.pose.to_body(self._goal)
        self._looking &= abs(math.atan2(left, forward)) > FACING
        if self._looking:
            self._routed_at = moment.stamp
            return self._goal
        if moment.stamp - self._searched_at >= SEARCH_PERIOD:
            self._searched_at = moment.stamp
            router.search(
                memory, moment.horizon, moment.pose, self._destination(), moment.unevenness
            )
        if not len(router.route):
            return self._give_up_slowly(moment, memory, "no route to the goal")
        goal_is_taken = not self._retreating and math.dist(router.route[-1], self._goal) > tolerance
        if goal_is_taken and memory.movers.near and to_goal < VANTAGE_DISTANCE:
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
