"""A person who gets in the robot's way, but does not walk into it."""

import math

import numpy as np

from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from povnav_planner import Pose, Robot

RADIUS = 0.25
PERSONAL_SPACE = 0.3
SIDE_DISTANCE = 3.0


class Walker:
    """Crosses the robot's heading again and again, ahead or behind, and pauses in its way."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._waypoints: list[np.ndarray] = []
        self._position: np.ndarray | None = None
        self._speed, self._pause = 1.0, rng.uniform(3, 6)

    @property
    def body(self) -> Obstacles:
        if self._position is None:
            return Obstacles()
        return Obstacles([Obstacle(Kind.PERSON, self._position[0], self._position[1], RADIUS)])

    def advance(self, seconds: float, robot: Robot, pose: Pose, robot_speed: float) -> None:
        if self._pause > 0:
            self._pause -= seconds
        elif self._position is None:
            self._begin_crossing(robot, pose, robot_speed)
        else:
            offset = self._waypoints[0] - self._position
            stride = self._speed * seconds
            step = self._position + offset * min(1, stride / math.hypot(*offset))
            gap_now, gap_then = robot.distance(*pose.to_body([self._position, step]).T) - RADIUS
            if gap_then >= min(PERSONAL_SPACE, gap_now):
                self._position = step
            if math.dist(self._position, self._waypoints[0]) < 1e-6:
                self._waypoints.pop(0)
                self._pause = self._rng.uniform(0, 5)
                self._position = self._position if self._waypoints else None

    def _begin_crossing(self, robot: Robot, pose: Pose, robot_speed: float) -> None:
        rng = self._rng
        self._speed = rng.uniform(0.8, 1.5)
        behind = rng.random() < 0.3
        bumper_gap = rng.uniform(0.4, 1.0) if behind else rng.uniform(1.2, 3.0)
        meeting = (robot.length / 2 + RADIUS + bumper_gap) * (-1 if behind else 1)
        meeting += robot_speed * SIDE_DISTANCE / self._speed
        side = rng.choice([-1, 1]) * SIDE_DISTANCE
        self._position, *self._waypoints = pose.to_world([(meeting, y) for y in (side, 0, -side)])
