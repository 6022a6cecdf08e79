"""Things that the robot must not touch."""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.spatial import KDTree

from povnav_planner import Pose, Robot

TALL = 3.0
DETOUR = 6.0  # a way to the goal strays no farther than this from start and goal


class Kind(StrEnum):
    TREE = "tree"
    BUSH = "bush"
    ROCK = "rock"
    LOG = "log"
    PUDDLE = "puddle"
    WALL = "wall"
    PERSON = "person"
    CROUCHING = "crouching"
    LYING = "lying"


FIGURES = (Kind.PERSON, Kind.CROUCHING, Kind.LYING)
HEIGHT_PER_RADIUS = {
    Kind.BUSH: 1.6,
    Kind.ROCK: 1.1,
    Kind.LOG: 2.0,
    Kind.PUDDLE: 0.0,
    Kind.CROUCHING: 2.7,
    Kind.LYING: 1.0,
}


@dataclass(frozen=True)
class Obstacle:
    """On the ground it covers a disc, drawn out along its yaw if it has a length."""

    kind: Kind
    x: float
    y: float
    radius: float
    length: float = 0.0
    yaw: float = 0.0
    camouflaged: bool = False  # a figure in green and brown

    @property
    def height(self) -> float:
        return (
            self.radius * HEIGHT_PER_RADIUS[self.kind] if self.kind in HEIGHT_PER_RADIUS else TALL
        )

    @cached_property
    def outline(self) -> np.ndarray:
        """Sixteen points round the edge."""
        rim = np.exp(1j * math.tau * (np.arange(16) + 0.5) / 16)
        edge = (self.radius * rim + np.sign(rim.real) * self.length / 2) * np.exp(1j * self.yaw)
        return np.column_stack([self.x + edge.real, self.y + edge.imag])

    def distance(self, points: ArrayLike) -> np.ndarray:
        """From each (x, y) point to the obstacle's edge; negative inside."""
        offsets = np.asarray(points, float) - (self.x, self.y)
        axis = np.array([math.cos(self.yaw), math.sin(self.yaw)])
        along = np.clip(offsets @ axis, -self.length / 2, self.length / 2)
        return np.asarray(np.linalg.norm(offsets - along[..., None] * axis, axis=-1) - self.radius)


class Obstacles(tuple[Obstacle, ...]):
    @cached_property
    def _discs(self) -> np.ndarray:
        """Rows of x, y and radius. Long obstacles are rows of discs a centimetre apart."""
        rows = [
            (one.x + along * math.cos(one.yaw), one.y + along * math.sin(one.yaw), one.radius)
            for one in self
            for along in np.linspace(-one.length / 2, one.length / 2, 1 + int(100 * one.length))
        ]
        return np.array(rows).reshape(-1, 3)

    @cached_property
    def _centres(self) -> KDTree:
        return KDTree(self._discs[:, :2])

    @cached_property
    def _widest(self) -> float:
        return max(one.radius for one in self)

    @cached_property
    def solid(self) -> "Obstacles":
        return Obstacles(one for one in self if one.kind is not Kind.PUDDLE)

    @cached_property
    def prisms(self) -> np.ndarray:
        """Each obstacle's outline at its foot and at its top: count × 32 × 3."""
        rings = [np.insert(one.outline, 2, z, axis=1) for one in self for z in (0, one.height)]
        return np.array(rings).reshape(-1, 32, 3)

    def clearance(self, point: ArrayLike) -> float:
        distances = np.linalg.norm(self._discs[:, :2] - point, axis=1) - self._discs[:, 2]
        return float(distances.min(initial=math.inf))

    def gap_to(self, robot: Robot, pose: Pose) -> float:
        """From the robot's footprint to the nearest obstacle; zero or less is a contact."""
        if not self:
            return math.inf
        nearest, _ = self._centres.query(pose[:2])
        reach = nearest + robot.turning_radius + self._widest
        discs = self._discs[self._centres.query_ball_point(pose[:2], reach)]
        return float((robot.distance(*pose.to_body(discs[:, :2]).T) - discs[:, 2]).min())

    def leave_a_way(self, goal: tuple[float, float], radius: float, cell: float = 0.05) -> bool:
        """Whether a disc of this radius can travel from the origin to the goal."""
        xs, ys = (np.arange(min(0, end) - DETOUR, max(0, end) + DETOUR, cell) for end in goal)
        grid = np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)
        passable = np.ones(grid.shape[:2], bool)
        for one in self:
            reach = np.array([-1, 1]) * (one.radius + one.length / 2 + radius)
            near = slice(*xs.searchsorted(one.x + reach)), slice(*ys.searchsorted(one.y + reach))
            passable[near] &= one.distance(grid[near]) >= radius
        regions, _ = ndimage.label(passable)
        start, end = (regions[xs.searchsorted(x), ys.searchsorted(y)] for x, y in ((0, 0), goal))
        return bool(start and start == end)
