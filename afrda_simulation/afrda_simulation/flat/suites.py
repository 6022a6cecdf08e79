"""Seeded families of missions."""

import itertools
import math
import zlib
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from afrda_simulation.flat.flaws import Drivetrain, blemish, speckle
from afrda_simulation.flat.mission import Mission
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.flat.trail import WindingTrail
from afrda_simulation.forest import RADII, generate_forest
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


def fence(corners: list[tuple[float, float]]) -> list[Obstacle]:
    """Walls in short pieces, because the renderer drops what is far from the camera."""
    return [
        wall(*ends)
        for start, end in itertools.pairwise(corners)
        for ends in itertools.pairwise(
            np.linspace(start, end, 2 + int(math.dist(start, end) / 3.5))
        )
    ]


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
    walls = fence([*corners, corners[0]])
    spots = rng.uniform((CLEARING, right), (DISTANCE - CLEARING, left), (rng.integers(45, 80), 2))
    posts = [Obstacle(Kind.TREE, x, y, 0.075) for x, y in spots]
    return Mission(Obstacles(walls + posts), camera=SMALL_CAMERA, robot=SMALL_ROBOT)


def _trail(rng: Generator) -> Mission:
    """A winding trail through a thicket, 1.7 to 2.6 m wide."""
    half_width, swing = rng.uniform(0.85, 1.3) + WALL_RADIUS, rng.uniform(-1.5, 1.5)
    xs = np.arange(-4, DISTANCE + 4.1, 0.8)
    centre = xs + 1j * swing * (1 - np.cos(math.tau * xs * rng.integers(1, 3) / DISTANCE)) / 2
    return Mission(_thickets(centre, half_width))


def _thickets(centre: np.ndarray, half_width: float) -> Obstacles:
    left = 1j * np.exp(1j * np.angle(np.gradient(centre)))
    edge = np.concatenate([centre + half_width * left, (centre - half_width * left)[::-1]])
    corners = [(point.real, point.imag) for point in edge]
    return Obstacles(wall(corners[index - 1], end) for index, end in enumerate(corners))


def _crest(rng: Generator) -> Mission:
    ridge = Terrain.ridge(rng.uniform(8, 12), rng.uniform(3, 5), math.radians(10))
    return replace(_forest(rng), terrain=ridge)


def _gully(rng: Generator, degrees: float, imu: bool, speed: float = ROBOT.max_speed) -> Mission:
    """V-shaped and wooded, across the way."""
    slope = math.radians(degrees)
    gully = Terrain.ridge(rng.uniform(8, 12), rng.uniform(0.5, 0.9) / math.tan(slope), -slope)
    return replace(_forest(rng, 8), terrain=gully, imu=imu, robot=replace(ROBOT, max_speed=speed))


def _side_slope(rng: Generator, imu: bool) -> Mission:
    """A bank that runs nearly along the way, with its foot and its brow within reach."""
    bank = Terrain.bank(rng.uniform(-4, 0), rng.uniform(4, 8), math.radians(rng.uniform(8, 14)))
    bearing = rng.choice([-1, 1]) * rng.uniform(1.3, 1.8)
    return replace(_forest(rng, 8), terrain=replace(bank, bearing=bearing), imu=imu)


def _wrong_mount(rng: Generator) -> Mission:
    axis, error = rng.choice(["pitch", "pitch", "roll", "yaw"]), rng.choice([-4, 4]) * math.pi / 180
    believed = replace(CAMERA, **{axis: getattr(CAMERA, axis) + error})
    return replace(_forest(rng, 8), believed_camera=believed)


def _skid(rng: Generator) -> Mission:
    drivetrain = Drivetrain(*rng.uniform((0.15, 0.55, -0.15), (0.4, 0.9, 0.15)))
    return replace(_forest(rng, 8), drivetrain=drivetrain)


def _litter(rng: Generator) -> Mission:
    """Flat patches, up to 12 by 30 cm."""
    low, high = (-1, -4, 0.02, 0, 0), (DISTANCE + 1, 4, 0.06, 0.18, math.pi)
    patches = Obstacles(Obstacle(Kind.PUDDLE, *one) for one in rng.uniform(low, high, (60, 5)))
    return replace(_forest(rng, 8), litter=patches, marks_people=True)


def _bystanders(rng: Generator) -> Mission:
    """One of Gazebo's forests, on level ground, with more people who keep still."""
    forest = generate_forest(int(rng.integers(10**6)), DISTANCE, rng.uniform(5, 10))
    obstacles = Obstacles([*forest.obstacles, *_scatter(rng, {Kind.CROUCHING: 2})])
    return Mission(
        obstacles, marks_people=True, drivetrain=Drivetrain(pivot=rng.uniform(-0.1, 0.1))
    )


def _deep_dead_end(rng: Generator) -> Mission:
    mouth, end, side = 3.0, 3.0 + rng.uniform(15, 20), rng.uniform(1.3, 2.5)
    walls, goal = fence([(mouth, side), (end, side), (end, -side), (mouth, -side)]), (end + 4, 0.0)
    return Mission(Obstacles(walls + _scatter(rng, {Kind.TREE: 2}, goal)), goal)


def _hazards(rng: Generator, count: int, make: Callable[[float, float], Obstacle]) -> Mission:
    """Hazards across the straight way through sparse forest, at even distances."""
    along = DISTANCE * (np.arange(count) + 1) / (count + 1) + rng.uniform(-1, 1, count)
    hazards = [make(x, math.pi / 2 + rng.uniform(-0.7, 0.7)) for x in along]
    trees = [
        tree
        for tree in _scatter(rng, {Kind.TREE: SPARSE})
        if all(one.distance((tree.x, tree.y)) > tree.radius for one in hazards)
    ]
    return Mission(Obstacles(hazards + trees), unmasked=(Kind.DITCH,), depth=True)


def _ditches(rng: Generator, count: int, widths: tuple[float, float]) -> Mission:
    def ditch(x: float, yaw: float) -> Obstacle:
        y, width, length, depth = rng.uniform((-1, widths[0], 3, 0.3), (1, widths[1], 7, 1.2))
        return Obstacle(Kind.DITCH, x, y, width / 2, length, yaw, depth=depth)

    return _hazards(rng, count, ditch)


def _limbs(rng: Generator) -> Mission:
    def limb(x: float, yaw: float) -> Obstacle:
        y, radius, length = rng.uniform((-0.8, 0.04, 1.5), (0.8, 0.1, 3.5))
        elevation = rng.uniform(0.2, ROBOT.mast_height)
        return Obstacle(Kind.LIMB, x, y, radius, length, yaw, elevation=elevation)

    return _hazards(rng, 3, limb)


def _waypoints(rng: Generator) -> Mission:
    """Three metres off with one in a thicket, or every half metre, whatever stands there."""
    obstacles = _scatter(rng, {Kind.TREE: 8})
    if rng.random() < 0.5:
        points = np.column_stack([(5, 10, 15), rng.uniform(-3, 3, 3)])
        x, y = points[rng.integers(3)]
        obstacles.append(Obstacle(Kind.BUSH, x, y, rng.uniform(0.5, 1.5)))
    else:
        xs = np.arange(0.5, DISTANCE, 0.5)
        points = np.column_stack([xs, rng.uniform(-2, 2) * np.sin(math.tau * xs / DISTANCE)])
    return Mission(Obstacles(obstacles), waypoints=tuple(map(tuple, points.tolist())))


def _winding(rng: Generator, metres: float, switchbacks: bool) -> WindingTrail:
    swing, sharpness = (rng.uniform(1.1, 1.35), 2.5) if switchbacks else (rng.uniform(0.6, 1), 0.1)
    width, wavelength = rng.uniform((1.7, 40), (2.6, 60))
    return WindingTrail(metres + BORDER, width, rng.choice([-1, 1]) * swing, wavelength, sharpness)


def _along(trail: WindingTrail, obstacles: Obstacles) -> Mission:
    """With a waypoint on the trail every 30 m."""
    metres = trail.length - BORDER
    waypoints = tuple(map(trail.point_at, range(30, round(metres), 30)))
    return Mission(obstacles, trail.point_at(metres), waypoints=waypoints, trail=trail)


def _long_trail(rng: Generator) -> Mission:
    trail = _winding(rng, 200, switchbacks=rng.random() < 0.5)
    thickets = _thickets(trail.centre[::12], trail.width / 2 + WALL_RADIUS)
    return replace(_along(trail, thickets), camera=CAMERA.resized(320, 240))


def _open_trail(rng: Generator, switchbacks: bool = False) -> Mission:
    trail = _winding(rng, 90, switchbacks)
    points = trail.centre[:, None].view(float)
    low, high = points.min(axis=0) - BORDER, points.max(axis=0) + BORDER
    spots = rng.uniform(low, high, (round(SPARSE * np.prod(high - low) / 100), 2))
    radii = rng.uniform(*SIZES[Kind.TREE], len(spots))
    trees = np.column_stack([spots, radii])[trail.distance(spots) > radii]
    return _along(trail, Obstacles(Obstacle(Kind.TREE, *tree) for tree in trees.tolist()))


SUITES: dict[str, Callable[[Generator], Mission]] = {
    "sparse": _forest,
    "dense": lambda rng: _forest(rng, DENSE),
    "undergrowth": _undergrowth,
    "bearings": _any_bearing,
    "dead-ends": _dead_end,
    "cameras": _other_camera,
    "noise": lambda rng: replace(_forest(rng, 8), mask_flaw=blemish, latency_frames=3),
    "nodding": lambda rng: replace(_forest(rng, 8), nod=math.radians(3), drift=True),
    "walker": lambda rng: replace(_forest(rng), walker=True, marks_people=True),
    "posts": _posts,
    "trails": _trail,
    "crests": _crest,
    "gullies": lambda rng: _gully(rng, rng.uniform(8, 14), imu=True),
    "gullies-no-imu": lambda rng: _gully(rng, rng.uniform(6, 10), imu=False),
    "steep-gullies": lambda rng: _gully(rng, 15, imu=False, speed=0.3),
    "banks": lambda rng: _side_slope(rng, imu=True),
    "banks-no-imu": lambda rng: _side_slope(rng, imu=False),
    "wrong-mount": _wrong_mount,
    "skid": _skid,
    "lapses": lambda rng: replace(_undergrowth(rng), lapses=True),
    "specks": lambda rng: replace(_forest(rng, 8), mask_flaw=speckle),
    "litter": _litter,
    "bystanders": _bystanders,
    "unmarked-walker": lambda rng: replace(_forest(rng), walker=True),
    "deep-dead-ends": _deep_dead_end,
    "waypoints": _waypoints,
    "long-trails": _long_trail,
    "open-trails": _open_trail,
    "follow-trail": lambda rng: replace(_open_trail(rng, rng.random() < 0.5), trail_metres=90),
    "ditches": lambda rng: _ditches(rng, 2, widths=(0.4, 1.2)),
    "ledges": lambda rng: _ditches(rng, 1, widths=(5, 8)),
    "limbs": _limbs,
    "ranged-gullies": lambda rng: replace(_gully(rng, 15, imu=rng.random() < 0.5), depth=True),
    "missed-trunks": lambda rng: replace(_forest(rng, 8), unmasked=(Kind.TREE,), depth=True),
}


def make_mission(suite: str, seed: int) -> Mission:
    rng = np.random.default_rng([zlib.crc32(suite.encode()), seed])
    while True:
        mission = SUITES[suite](rng)
        radius = mission.robot.turning_radius + SPARE
        if mission.trail or mission.obstacles.leave_a_way(mission.goal, radius):
            return replace(mission, seed=seed)


def long_mission(metres: float) -> Mission:
    goal = (metres, 0.0)
    return Mission(Obstacles(_scatter(np.random.default_rng(0), {Kind.TREE: SPARSE}, goal)), goal)
