"""Getting out of a stall: back along the robot's own track, for room and a second look."""

import math
from collections import deque
from itertools import takewhile

import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import Pose, Velocity, clamp, distances_between, wrap
from povnav_planner.mapping.evidence import turning_room
from povnav_planner.mapping.grid import CELL
from povnav_planner.mapping.surroundings import Surroundings, View
from povnav_planner.povnav.servo import stand_off
from povnav_planner.scales import SAME_THING

STALL_TIME = 1.5  # seconds without driving or turning


class Recovery:
    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._robot, self._settings, self._radius = robot, settings, robot.turning_radius
        self._stand_off = stand_off(robot, settings)
        self._still_since, self._still_at = math.inf, Pose(0.0, 0.0, 0.0)
        self._track: deque[Pose] = deque(maxlen=100)
        self._way: deque[Pose] = deque()
        self._stalls: deque[Pose] = deque(maxlen=2)
        self._culprit = np.zeros(2)  # what the way makes room from, in the odometry frame
        self._backed = 0.0  # net of driving on, so that stall after stall gets no farther

    def is_cramped(self, pose: Pose) -> bool:
        """Whether backing has been tried here twice, and so has no more room to give."""
        return sum(pose.distance_to(one) < 2 * self._radius for one in self._stalls) == 2

    def is_stalled(self, standing: bool, hopeless: bool, pose: Pose, stamp: float) -> bool:
        """Call on every frame. True once for each stretch of standing, and at once if hopeless."""
        if not self._way and (not self._track or self._gap(pose, self._track[-1]) > CELL):
            # A turn to and fro is not worth retracing.
            while len(self._track) > 1 and self._gap(pose, self._track[-2]) < self._gap(
                pose, self._track[-1]
            ):
                self._track.pop()
            self._backed = max(self._backed - pose.distance_to((self._track or [pose])[-1]), 0.0)
            self._track.extend(self._steps_to(pose))
        stalled = standing and (hopeless or stamp - self._still_since > STALL_TIME)
        moving = not standing or self._gap(pose, self._still_at) > SAME_THING / 2
        if stalled or moving or stamp < self._still_since:
            self._still_since, self._still_at = stamp, pose
        return stalled

    def begin(
        self, around: Surroundings, view: View, pose: Pose, obstacles: np.ndarray, proximity: float
    ) -> None:
        """Make for a place with room to turn. If what is in the way is in doubt, look again."""
        self._stalls.append(pose)
        if self._way or not (around.map and len(obstacles)):
            self._way.clear()  # it may be the last recovery that has stalled
            return
        culprit = int(self._robot.distance(*obstacles.T).argmin())
        place = self._culprit = pose.to_world(obstacles[culprit])
        in_doubt = around.map.is_doubtful(place) and not view.horizon.too_close.any()
        around.people.forget()  # or it might never turn their way, to look
        around.map.confirm(pose, self._radius + self._stand_off)

        # Someone who is about may be close behind.
        allowed = (self._stand_off if around.people.about else 2 * self._radius) - self._backed
        track = takewhile(lambda one: one.distance_to(pose) <= allowed, reversed(self._track))
        ahead = np.arange(0, clamp(proximity - self._stand_off, CELL, self._robot.length), CELL)
        back, on = [pose, *track], [pose.advanced(Velocity(1, 0), metres) for metres in ahead]
        places = pose.to_body(np.array(back + on)[:, :2])
        gaps = distances_between(places, obstacles)
        # Best with a cell to spare, since a place counts as reached from that far.
        least, most = (turning_room(self._robot, self._settings, turn) for turn in (0, math.pi))
        lacking = most - CELL / 2 - gaps.min(axis=1)
        cells_lacking = np.ceil(lacking / CELL).clip(0, 2 + (most - least) // CELL)
        sees = in_doubt & (gaps[:, culprit] > view.blind_reach + self._stand_off / 2)
        best = int(np.lexsort((np.hypot(*places.T), ~sees, cells_lacking))[0])
        way = back[: best + 1] if best < len(back) else on[: best - len(back) + 1]
        self._way, end = deque(way[1:]), way[-1]
        if sees[best]:
            self._way.append(end._replace(yaw=math.atan2(place[1] - end.y, place[0] - end.x)))

    def wish(self, pose: Pose, robot: Robot, obstacles: np.ndarray) -> Velocity | None:
        """None when no recovery is under way. One ends early if what was in the way has gone."""
        if (
            self._way
            and (np.hypot(*(obstacles - pose.to_body(self._culprit)).T) > SAME_THING).all()
        ):
            self._way.clear()
        while self._way and self._has_reached(pose, self._way[0]):
            if self._track and self._way[0] is self._track[-1]:
                self._backed += self._track.pop().distance_to((self._track or [pose])[-1])
            self._way.popleft()
            self._still_since = math.inf
        if not self._way:
            return None
        forward, turn = pose.to_body(self._way[0][:2])[0], wrap(self._way[0].yaw - pose.yaw)
        speed = min(self._settings.creep_speed, robot.max_speed, robot.max_turn_rate * self._radius)
        share = speed / max(abs(forward), abs(turn) * self._radius)
        return Velocity(float(forward * share), float(turn * share))

    def _steps_to(self, pose: Pose) -> list[Pose]:
        """At speed, frames are farther apart than the places that are worth backing to."""
        last = self._track[-1] if self._track else pose
        count = int(clamp(pose.distance_to(last) / CELL + 1, 1, 4))
        return [pose.advanced(Velocity(-1, 0), CELL * step) for step in reversed(range(count))]

    def _has_reached(self, pose: Pose, place: Pose) -> bool:
        """Sideways errors are left, since the robot cannot mend them."""
        turn = abs(wrap(place.yaw - pose.yaw)) * self._radius
        return bool(max(abs(pose.to_body(place[:2])[0]), turn) < CELL)

    def _gap(self, one: Pose, other: Pose) -> float:
        return max(one.distance_to(other), abs(wrap(one.yaw - other.yaw)) * self._radius)
