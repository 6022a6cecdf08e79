"""Ditches that only depth shows: they are lit and strewn with leaves as the floor is."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from afrda_simulation.obstacles import Obstacle
from afrda_simulation.scenery.mesh import Mesh, sheet
from povnav_planner import Pose

STEP = 0.05  # metres between vertices, so that a rim keeps to the relief
FORESHORTENING = 3.0  # of leaves on a wall, to match level ground a few metres from the camera


def _sides(ditch: Obstacle) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each side's start, end and outward normal, anticlockwise."""
    halves = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * (ditch.length / 2, ditch.radius)
    corners = Pose(ditch.x, ditch.y, ditch.yaw).to_world(halves)
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        along = (end - start) / np.linalg.norm(end - start)
        yield start, end, np.array([along[1], -along[0]])


def lining(ditch: Obstacle, tile: float) -> Iterator[Mesh]:
    """Its walls and its bed, in level ground whose texture repeats every `tile` metres."""
    rows = []
    for start, end, outward in _sides(ditch):
        rows.append(
            rim := np.linspace(start, end, 2 + math.ceil(round(math.dist(start, end) / STEP, 6)))
        )
        points = np.array([np.insert(rim, 2, z, axis=1) for z in (0, -ditch.depth - STEP)])
        wall = sheet(points, np.array([rim, rim - outward * FORESHORTENING * ditch.depth]) / tile)
        yield replace(wall, normals=np.broadcast_to((0.0, 0.0, 1.0), wall.normals.shape))
    bed = np.linspace(rows[0], rows[2][::-1], 6)
    yield sheet(np.insert(bed, 2, -ditch.depth, axis=-1), bed / tile)


def _clipped(polygon: np.ndarray, beyond: np.ndarray) -> np.ndarray:
    """The part of a convex polygon where `beyond`, given at each corner, is positive."""
    kept = []
    for here, there, near, far in zip(
        polygon, np.roll(polygon, -1, axis=0), beyond, np.roll(beyond, -1), strict=True
    ):
        if near > 0:
            kept.append(here)
        if (near > 0) != (far > 0):
            kept.append(here + (there - here) * near / (near - far))
    return np.reshape(kept, (-1, polygon.shape[1]))


def opened(ground: Mesh, ditch: Obstacle) -> Mesh:
    """The same surface, with a hole for this ditch."""
    sides, corners = list(_sides(ditch)), ground.vertices[ground.triangles, :2]
    apart = np.any([((corners - at) @ outward > 0).all(axis=1) for at, _, outward in sides], axis=0)
    pieces, fields = [ground.only(apart)], np.hstack([ground.vertices, ground.normals, ground.uvs])
    for rest in fields[ground.triangles[~apart]]:
        for at, _, outward in sides:
            beyond = (rest[:, :2] - at) @ outward
            piece, rest = _clipped(rest, beyond), _clipped(rest, -beyond)
            if fan := [(0, corner - 1, corner) for corner in range(2, len(piece))]:
                pieces.append(Mesh(piece[:, :3], piece[:, 3:6], piece[:, 6:], np.array(fan)))
    return Mesh.joined(pieces)
