"""The meshes of a forest, each paired with the name of its material."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from afrda_simulation.forest import Forest
from afrda_simulation.obstacles import FIGURES, Kind, Obstacle
from afrda_simulation.scenery.ditches import lining, opened
from afrda_simulation.scenery.figures import figure
from afrda_simulation.scenery.mesh import Mesh, dome, flakes, lathe, sheet

Parts = Iterator[tuple[str, Mesh]]

FLOOR_TILE = 7.0
BACKDROP_HEIGHT = 14.0
TUFTS_PER_M2 = 1.0
SPRAYS_PER_TIER = 30


def forest_parts(forest: Forest, rng: Generator) -> Parts:
    """Everything but the floor is built on level ground, and then lifted onto the relief."""
    yield "floor", reduce(opened, forest.obstacles.of_kind(Kind.DITCH), _floor(forest))
    for material, mesh in _level_parts(forest, rng):
        lift = forest.relief.height(mesh.vertices)[:, None] * (0, 0, 1)
        yield material, replace(mesh, vertices=mesh.vertices + lift)


def _level_parts(forest: Forest, rng: Generator) -> Parts:
    builders: dict[Kind, Callable[[Obstacle, Generator], Parts]] = {
        Kind.TREE: _tree,
        Kind.BUSH: _bush,
        Kind.ROCK: _rock,
        Kind.LOG: _log,
        Kind.LIMB: _log,
        Kind.PUDDLE: _puddle,
        **dict.fromkeys(FIGURES, figure),
    }
    for obstacle in forest.obstacles:
        if obstacle.kind is Kind.DITCH:
            yield from (("floor", mesh) for mesh in lining(obstacle, FLOOR_TILE))
            continue
        cutout = forest.photos.cutout_for(obstacle, rng) if forest.photos else None
        for material, mesh in [cutout] if cutout else builders[obstacle.kind](obstacle, rng):
            yield material, mesh.placed((obstacle.x, obstacle.y, 0))
    yield from _surroundings(forest, rng)


def _tree(tree: Obstacle, rng: Generator) -> Parts:
    species = str(rng.choice(["oak", "pine", "birch"], p=[0.45, 0.35, 0.2]))
    height = 4.5 + 14 * tree.radius * rng.uniform(0.8, 1.2)
    lean = Rotation.from_rotvec([*rng.normal(0, 0.02, 2), 0]).as_matrix()
    radii = tree.radius * np.array([1, 0.88, 0.8, 0.72, 0.3])
    trunk = lathe(rng, radii, [-0.02, 0.15, 0.5, 2, height], 10, 0.07, 0.7)
    yield species, trunk.placed((0, 0, 0), lean)
    for tier, level in enumerate(np.linspace(0.45, 0.9, 3) * height):
        centre = lean @ (0, 0, level)
        if species == "pine":
            skirt = [0.05, (1.5 - 0.35 * tier) * (0.7 + tree.radius), 0.02]
            cone = lathe(rng, skirt, [0.3, 0, 0.35 * height], 9, 0.35, 1.2)
            yield "needles", cone.placed(centre)
        else:
            sprays = centre + rng.normal(0, (0.75, 0.75, 0.45), (SPRAYS_PER_TIER, 1, 3))
            leaves = flakes(rng, sprays + rng.normal(0, 0.28, (SPRAYS_PER_TIER, 3, 3)))
            yield "treetop" if tier else "crown", leaves


def _bush(bush: Obstacle, rng: Generator) -> Parts:
    height = bush.height
    yield "bush", dome(rng, 0.88 * bush.radius, 0.88 * height, 0.2, 0.8)
    directions = rng.normal(size=(round(900 * bush.radius**2) + 80, 1, 3))
    directions[..., 2] = np.abs(directions[..., 2])
    directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
    centres = directions * (bush.radius - 0.04, bush.radius - 0.04, height)
    yield "twigs", flakes(rng, centres + rng.uniform(-0.06, 0.06, (len(centres), 3, 3)))


def _rock(rock: Obstacle, rng: Generator) -> Parts:
    yield "stone", dome(rng, rock.radius, rock.height, 0.25, 0.8)


def _log(log: Obstacle, rng: Generator) -> Parts:
    stations = log.length * np.array([-0.5, -0.5, -0.2, 0.2, 0.5, 0.5])
    trunk = lathe(rng, log.radius * np.array([0.01, 1, 1, 1, 1, 0.01]), stations, 9, 0.1, 0.7)
    lying = Rotation.from_euler("yz", [math.pi / 2, log.yaw]).as_matrix()
    yield "log", trunk.placed((0, 0, log.elevation + 0.8 * log.radius), lying)


def _puddle(puddle: Obstacle, rng: Generator) -> Parts:
    shore = (puddle.outline - (puddle.x, puddle.y)) * rng.uniform(0.88, 1, (16, 1))
    shore = np.vstack([shore, shore[:1]])
    for material, shares, lift in (("mud", (1, 0.85), 0.012), ("water", (0.88, 0.5, 0.01), 0.016)):
        rings = np.multiply.outer(shares, shore)
        yield material, sheet(np.insert(rings, 2, lift, axis=-1), rings / 2 + rng.random(2))


def _floor(forest: Forest) -> Mesh:
    seams, heights = forest.relief.profile_under(forest.corners)
    across = forest.relief.across(forest.corners)
    grid = np.add.outer(1j * np.linspace(across.min(), across.max(), 9), seams)
    plane = grid * np.exp(1j * forest.relief.bearing)
    points = np.stack(np.broadcast_arrays(plane.real, plane.imag, heights), axis=-1)
    return sheet(points, points[..., :2] / FLOOR_TILE)


def _surroundings(forest: Forest, rng: Generator) -> Parts:
    (west, south), _, (east, north), _ = clockwise = forest.corners
    xs, trail, across = np.arange(west, east, 0.12)[:, None], forest.trail, np.linspace(0, 1, 5)
    ys = trail.y_at(xs) + trail.width * (0.5 - across) + rng.normal(0, 0.03, (len(xs), 5))
    ribbon = np.stack(np.broadcast_arrays(xs, ys, 0.006), axis=-1)
    tread = sheet(ribbon, np.stack(np.broadcast_arrays(across, xs / trail.width), axis=-1))
    ditches = forest.obstacles.of_kind(Kind.DITCH)
    yield "trail", reduce(opened, ditches, tread)

    count = round(TUFTS_PER_M2 * (east - west) * (north - south))
    spots = rng.uniform((west, south, 0), (east, north, 0), (count, 3))
    spots = spots[np.abs(spots[:, 1] - trail.y_at(spots[:, 0])) > trail.width / 2].repeat(6, axis=0)
    for ditch in ditches:
        spots[ditch.distance(spots[:, :2]) < 0, 2] = -ditch.depth
    blades = rng.normal(0, [[0.012], [0.012], [0.05]], (len(spots), 3, 3)) * (1, 1, 0)
    blades[:, 2, 2] = rng.uniform(0.04, 0.11, len(spots))
    yield "tuft", flakes(rng, spots[:, None] + blades)

    for start, end in zip(clockwise, np.roll(clockwise, -1, axis=0), strict=True):
        foot = np.linspace(start, end, max(12, round(math.dist(start, end) / 5)))
        wall = np.array([np.insert(foot, 2, z, axis=1) for z in (-0.1, BACKDROP_HEIGHT)])
        repeats = np.linalg.norm(foot - start, axis=1) / BACKDROP_HEIGHT
        yield "backdrop", sheet(wall, np.stack(np.meshgrid(repeats, [0.002, 0.998]), -1))
