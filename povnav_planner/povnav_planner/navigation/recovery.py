"""Getting out of a stall: back along the robot's own track, for room and a second look."""

import math
from collections import deque
from itertools import takewhile

import numpy as np
from scipy.spatial.distance import cdist

from povnav_planner.config import Robot
from povnav_planner.geometry import Pose, Velocity, wrap
from povnav_planner.mapping.grid import CELL

STALL_TIME, STALL_TURN = 1.5, 0.3  # so long without driving, or turning so far
BACKING_DISTANCE = 1.2  # a fifth of it with someone about, who may be behind


class Recovery:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._radius = robot, robot.turning_radius
        self._still_since, self._yaw = math.inf, 0.0
        self._track: deque[Pose] = deque(maxlen=100)
        self._way: deque[Pose] = deque()
        self._backed = 0.0  # net of driving on, so that stall after stall gets no farther

    def is_stalled(self, standing: bool, pose: Pose, stamp: float) -> bool:
        """Call on every frame. True once for each stretch of standing."""
        if not self._way and (not self._track or self._gap(pose, self._track[-1]) > CELL):
            self._backed = max(self._backed - pose.distance_to((self._track or [pose])[-1]), 0.0)
            self._track.append(pose)
        stalled = standing and stamp - self._still_since > STALL_TIME
        moving = not standing or abs(wrap(pose.yaw - self._yaw)) > STALL_TURN
        if stalled or moving or stamp < self._still_since:
            self._still_since, self._yaw = stamp, pose.yaw
        return stalled

    def begin(
        self,
        pose: Pose,
        obstacles: np.ndarray,
        margin: float,
        sight: float,
        ahead: float,
        someone_about: bool,
    ) -> None:
        """Make for a place with room to turn, from which the nearest obstacle can be seen again.

        The ground comes into view at `sight`, and is clear for `ahead`. Obstacles are in body axes.
        """
        if self._way or not len(obstacles):
            self._way.clear()  # it is the last recovery that has stalled
            return
        allowed = BACKING_DISTANCE / (5 if someone_about else 1) - self._backed
        track = takewhile(lambda one: one.distance_to(pose) <= allowed, reversed(self._track))
        back = [pose, *track]
        on = [pose.advanced(Velocity(1, 0), metres) for metres in np.arange(0, ahead + CELL, CELL)]
        places = pose.to_body(np.array(back + on)[:, :2])
        gaps, culprit = cdist(places, obstacles), int(self._robot.distance(*obstacles.T).argmin())
        room = gaps.min(axis=1, initial=self._radius + margin + CELL)
        merit = 5 * room + np.minimum(gaps[:, culprit], sight) - np.hypot(*places.T) / 5
        best = int(merit.argmax())
        way = back[: best + 1] if best < len(back) else on[: best - len(back) + 1]
        self._way, end = deque(way[1:]), way[-1]
        if gaps[best, culprit] >= sight:
            forward, left = end.to_body(pose.to_world(obstacles[culprit]))
            self._way.append(end._replace(yaw=end.yaw + math.atan2(left, forward)))

    def wish(self, pose: Pose, speed: float) -> Velocity | None:
        """None when no recovery is under way."""
        while self._way and self._has_reached(pose, self._way[0]):
            if self._track and self._way[0] is self._track[-1]:
                self._backed += self._track.pop().distance_to((self._track or [pose])[-1])
            self._way.popleft()
        if not self._way:
            return None
        forward, turn = pose.to_body(self._way[0][:2])[0], wrap(self._way[0].yaw - pose.yaw)
        share = speed / max(abs(forward), abs(turn) * self._radius)
        return Velocity(float(forward * share), float(turn * share))

    def _has_reached(self, pose: Pose, place: Pose) -> bool:
        """Sideways errors are left, since the robot cannot mend them."""
        turn = abs(wrap(place.yaw - pose.yaw)) * self._radius
        return bool(max(abs(pose.to_body(place[:2])[0]), turn) < CELL)

    def _gap(self, one: Pose, other: Pose) -> float:
        return max(one.distance_to(other), abs(wrap(one.yaw - other.yaw)) * self._radius)
