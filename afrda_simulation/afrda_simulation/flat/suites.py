"""Seeded families of 20 m missions."""

import math
import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from afrda_simulation.flat.mission import Mission
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.forest import RADII
from afrda_simulation.gazebo.husky import CAMERA, HEIGHT, ROBOT
from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from povnav_planner import Camera, Robot

DISTANCE = 20.0
SPARE = 0.2  # round the turning circle, all the way to the goal
CLEARING = 1.2  # round start and goal
WALL_RADIUS = 0.1
BORDER = 10.0
SPARSE, DENSE = 5, 14
SIZES = {**RADII, Kind.PUDDLE: (0.3, 0.9)}
SMALL_ROBOT = Robot(0.42, 0.33, max_speed=1.0, max_turn_rate=1.5, max_turn_acceleration=2.0)
SMALL_CAMERA = replace(CAMERA, x=0.15, z=0.4)


def _scatter(
    rng: Generator, per_100_m2: dict[Kind, float], goal: tuple[float, float] = (DISTANCE, 0.0)
) -> list[Obstacle]:
    low, high = np.minimum(goal, 0) - BORDER, np.maximum(goal, 0) + BORDER
    scattered = [
        Obstacle(
            kind,
            x=rng.uniform(low[0], high[0]),
            y=rng.uniform(low[1], high[1]),
            radius=rng.uniform(*SIZES[kind]),
            length=rng.uniform(1.0, 3.0) * (kind is Kind.LOG),
            yaw=rng.uniform(0, math.pi),
        )
        for kind, density in per_100_m2.items()
        for _ in range(round(density * np.prod(high - low) / 100))
    ]
    return [one for one in scattered if one.distance([(0, 0), goal]).min() > CLEARING]


def wall(start: tuple[float, float], end: tuple[float, float]) -> Obstacle:
    x, y = np.add(start, end) / 2
    yaw = math.atan2(end[1] - start[1], end[0] - start[0])
    return Obstacle(Kind.WALL, x, y, WALL_RADIUS, math.dist(start, end), yaw)


def _forest(rng: Generator, trunks: float = SPARSE) -> Mission:
    return Mission(Obstacles(_scatter(rng, {Kind.TREE: trunks})))


def _undergrowth(rng: Generator) -> Mission:
    densities = {Kind.TREE: 3.0, Kind.LOG: 2.0, Kind.BUSH: 2.5, Kind.PUDDLE: 2.0}
    return Mission(Obstacles(_scatter(rng, densities)))


def _any_bearing(rng: Generator) -> Mission:
    bearing = rng.uniform(-math.pi, math.pi)
    goal = (DISTANCE * math.cos(bearing), DISTANCE * math.sin(bearing))
    return Mission(Obstacles(_scatter(rng, {Kind.TREE: 8}, goal)), goal)


def _dead_end(rng: Generator) -> Mission:
    """Half of the missions start inside the U, where the robot cannot see what it is in."""
    depth, half_width = rng.uniform(2.5, 5.0), rng.uniform(1.3, 2.5)
    mouth = rng.uniform(-1.0, 0.0) if rng.random() < 0.5 else rng.uniform(3.0, 9.0)
    left, right = rng.uniform(-0.3, 0.3) + np.array([half_width, -half_width])
    corners = [(mouth, left), (mouth + depth, left), (mouth + depth, right), (mouth, right)]
    walls = [wall(corners[index], corners[index + 1]) for index in range(3)]
    return Mission(Obstacles(walls + _scatter(rng, {Kind.TREE: 2})))


def _other_camera(rng: Generator) -> Mission:
    width, height = ((320, 240), (424, 240), (640, 480), (848, 480), (1280, 720))[rng.integers(5)]
    focal = width / 2 / math.tan(math.radians(rng.uniform(55, 110)) / 2)
    cx, cy = (width, height) * rng.uniform(0.48, 0.52, 2)
    x, y, z, pitch = rng.uniform((-0.1, -0.1, 0.6, 0.2), (0.45, 0.1, 1.1, 0.5))
    barrel = (rng.uniform(-0.1, 0.0), 0.01, 0.0, 0.0, 0.0) if rng.random() < 0.5 else ()
    yaw, roll = rng.uniform(-0.08, 0.08, 2)
    camera = Camera(width, height, focal, focal, cx, cy, x, y, z, pitch, barrel, yaw, roll)
    return replace(_forest(rng, 8), camera=camera, robot=replace(ROBOT, height=HEIGHT))


def _posts(rng: Generator) -> Mission:
    left, right, back, front = 2.25, -2.25, -1.5, DISTANCE + 1.5
    corners = [(back, left), (front, left), (front, right), (back, right)]
    # Short pieces, because the renderer drops what is far from the camera.
    joints = [np.linspace(corners[side - 1], corners[side], 8) for side in range(4)]
    walls = [wall(side[index], side[index + 1]) for side in joints for index in range(7)]
    spots = rng.uniform((CLEARING, right), (DISTANCE - CLEARING, left), (rng.integers(45, 80), 2))
    posts = [Obstacle(Kind.TREE, x, y, 0.075) for x, y in spots]
    return Mission(Obstacles(walls + posts), camera=SMALL_CAMERA, robot=SMALL_ROBOT)


def _trail(rng: Generator) -> Mission:
    """A winding trail through a thicket, 1.7 to 2.6 m wide."""
    half_width, swing = rng.uniform(0.85, 1.3) + WALL_RADIUS, rng.uniform(-1.5, 1.5)
    xs = np.arange(-4, DISTANCE + 4.1, 0.8)
    centre = xs + 1j * swing * (1 - np.cos(math.tau * xs * rng.integers(1, 3) / DISTANCE)) / 2
    left = 1j * np.exp(1j * np.angle(np.gradient(centre)))
    edge = np.concatenate([centre + half_width * left, (centre - half_width * left)[::-1]])
    corners = [(point.real, point.imag) for point in edge]
    return Mission(Obstacles(wall(corners[index - 1], end) for index, end in enumerate(corners)))


def _crest(rng: Generator) -> Mission:
    ridge = Terrain.ridge(rng.uniform(8, 12), rng.uniform(3, 5), math.radians(10))
    return replace(_forest(rng), terrain=ridge)


SUITES: dict[str, Callable[[Generator], Mission]] = {
    "sparse": _forest,
    "dense": lambda rng: _forest(rng, DENSE),
    "undergrowth": _undergrowth,
    "bearings": _any_bearing,
    "dead-ends": _dead_end,
    "cameras": _other_camera,
    "noise": lambda rng: replace(_forest(rng, 8), noisy_masks=True, latency_frames=3),
    "nodding": lambda rng: replace(_forest(rng, 8), nod=math.radians(3), drift=True),
    "walker": lambda rng: replace(_forest(rng), walker=True),
    "posts": _posts,
    "trails": _trail,
    "crests": _crest,
}


def make_mission(suite: str, seed: int) -> Mission:
    rng = np.random.default_rng([zlib.crc32(suite.encode()), seed])
    while True:
        mission = SUITES[suite](rng)
        if mission.obstacles.leave_a_way(mission.goal, mission.robot.turning_radius + SPARE):
            return replace(mission, seed=seed)


def long_mission(metres: float) -> Mission:
    goal = (metres, 0.0)
    return Mission(Obstacles(_scatter(np.random.default_rng(0), {Kind.TREE: SPARSE}, goal)), goal)
