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
    ANIMAL = "animal"
    LIMB = "limb"
    DITCH = "ditch"


FIGURES = (Kind.PERSON, Kind.CROUCHING, Kind.LYING)
HEIGHT_PER_RADIUS = {
    Kind.BUSH: 1.6,
    Kind.ROCK: 1.1,
    Kind.LOG: 2.0,
    Kind.PUDDLE: 0.0,
    Kind.CROUCHING: 2.7,
    Kind.LYING: 1.0,
    Kind.ANIMAL: 2.5,
    Kind.LIMB: 2.0,
    Kind.DITCH: 0.0,
}


@dataclass(frozen=True)
class Obstacle:
    """On the ground it covers a disc, drawn out along its yaw if it has a length.

    A ditch has square ends instead: it is `length` long and twice its radius wide.
    """

    kind: Kind
    x: float
    y: float
    radius: float
    length: float = 0.0
    yaw: float = 0.0
    camouflaged: bool = False  # a figure in green and brown
    elevation: float = 0.0  # of a limb's underside
    depth: float = 0.0  # of a ditch

    @property
    def height(self) -> float:
        """Of its top, above the ground."""
        if self.kind not in HEIGHT_PER_RADIUS:
            return TALL
        return self.elevation + self.radius * HEIGHT_PER_RADIUS[self.kind]

    @cached_property
    def outline(self) -> np.ndarray:
        """Sixteen points round the edge."""
        rim = np.exp(1j * math.tau * (np.arange(16) + 0.5) / 16)
        if self.kind is Kind.DITCH:
            ends = 1j * self.radius * rim.imag / rim.imag.max()
        else:
            ends = self.radius * rim
        return self._placed(ends + np.sign(rim.real) * self.length / 2)

    @cached_property
    def discs(self) -> np.ndarray:
        """Rows of x, y and radius that cover it to within a centimetre."""
        if self.kind is not Kind.DITCH:
            return np.insert(self._placed(_row(self.length)), 2, self.radius, axis=1)
        along, across = _row(self.length), 1j * _row(2 * self.radius)
        rim = np.concatenate([along + across[0], across + along[0]])
        inscribed = min(self.radius, self.length / 2)
        middle = self._placed(_row(self.length - 2 * inscribed))
        return np.vstack(
            [
                np.insert(self._placed(np.append(rim, -rim)), 2, 0, axis=1),
                np.insert(middle, 2, inscribed, axis=1),
            ]
        )

    def distance(self, points: ArrayLike) -> np.ndarray:
        """From each (x, y) point to the obstacle's edge; negative inside."""
        offsets = np.asarray(points, float) - (self.x, self.y)
        axis = np.array([math.cos(self.yaw), math.sin(self.yaw)])
        if self.kind is Kind.DITCH:
            sides = np.array([axis, (-axis[1], axis[0])])
            beyond = np.abs(offsets @ sides.T) - (self.length / 2, self.radius)
            outside = np.linalg.norm(np.maximum(beyond, 0), axis=-1)
            return np.asarray(outside + np.minimum(beyond.max(axis=-1), 0))
        along = np.clip(offsets @ axis, -self.length / 2, self.length / 2)
        return np.asarray(np.linalg.norm(offsets - along[..., None] * axis, axis=-1) - self.radius)

    def _placed(self, offsets: np.ndarray) -> np.ndarray:
        """Complex offsets in its own axes as (x, y) points."""
        turned = offsets * np.exp(1j * self.yaw)
        return np.column_stack([self.x + turned.real, self.y + turned.imag])


def _row(length: float) -> np.ndarray:
    return np.linspace(-length / 2, length / 2, 1 + int(100 * length))


class Obstacles(tuple[Obstacle, ...]):
    @cached_property
    def discs(self) -> np.ndarray:
        return np.vstack([np.empty((0, 3)), *(one.discs for one in self)])

    @cached_property
    def _centres(self) -> KDTree:
        return KDTree(self.discs[:, :2])

    @cached_property
    def _widest(self) -> float:
        return max(one.radius for one in self)

    @cached_property
    def solid(self) -> "Obstacles":
        return Obstacles(one for one in self if one.kind not in (Kind.PUDDLE, Kind.DITCH))

    def of_kind(self, *kinds: Kind) -> "Obstacles":
        return Obstacles(one for one in self if one.kind in kinds)

    def below(self, height: float) -> "Obstacles":
        """Without the limbs that a robot of this height passes under."""
        return Obstacles(one for one in self if one.kind is not Kind.LIMB or one.elevation < height)

    @cached_property
    def prisms(self) -> np.ndarray:
        """Each obstacle's outline at its foot and at its top: count × 32 × 3."""
        rings = [
            np.insert(one.outline, 2, z, axis=1)
            for one in self
            for z in (one.elevation, one.height)
        ]
        return np.array(rings).reshape(-1, 32, 3)

    def clearance(self, point: ArrayLike) -> float:
        distances = np.linalg.norm(self.discs[:, :2] - point, axis=1) - self.discs[:, 2]
        return float(distances.min(initial=math.inf))

    def gap_to(self, robot: Robot, pose: Pose) -> float:
        """From the robot's footprint to the nearest obstacle; zero or less is a contact or fall."""
        if not self:
            return math.inf
        nearest, _ = self._centres.query(pose[:2])
        reach = nearest + robot.turning_radius + self._widest
        discs = self.discs[self._centres.query_ball_point(pose[:2], reach)]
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
