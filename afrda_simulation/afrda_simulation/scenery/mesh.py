"""Textured triangle meshes, and the shapes that a forest is made of."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Mesh:
    vertices: np.ndarray
    normals: np.ndarray
    uvs: np.ndarray
    triangles: np.ndarray

    def placed(self, position: ArrayLike, rotation: np.ndarray | None = None) -> "Mesh":
        turn = np.eye(3) if rotation is None else rotation.T
        moved = self.vertices @ turn + np.asarray(position)
        return replace(self, vertices=moved, normals=self.normals @ turn)

    @classmethod
    def joined(cls, meshes: Sequence["Mesh"]) -> "Mesh":
        firsts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
        return cls(
            np.vstack([mesh.vertices for mesh in meshes]),
            np.vstack([mesh.normals for mesh in meshes]),
            np.vstack([mesh.uvs for mesh in meshes]),
            np.vstack([mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=True)]),
        )

    def only(self, chosen: np.ndarray) -> "Mesh":
        """The chosen triangles, and no vertex that they do not use."""
        used, triangles = np.unique(self.triangles[chosen], return_inverse=True)
        return Mesh(
            self.vertices[used], self.normals[used], self.uvs[used], triangles.reshape(-1, 3)
        )


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def sheet(points: np.ndarray, uvs: np.ndarray) -> Mesh:
    """A rows × columns grid of points. It faces along (next column) × (next row)."""
    rows, columns = points.shape[:2]
    normals = _unit(np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0)))
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    triangles = corners + np.array([(0, 1, columns + 1), (0, columns + 1, columns)])
    return Mesh(
        points.reshape(-1, 3), normals.reshape(-1, 3), uvs.reshape(-1, 2), triangles.reshape(-1, 3)
    )


def lathe(
    rng: Generator, radii: ArrayLike, heights: ArrayLike, sides: int, roughness: float, tile: float
) -> Mesh:
    """A profile turned about z, dented inwards only, with a texture every `tile` metres."""
    radius, height = np.asarray(radii, float), np.asarray(heights, float)
    dents = 1 - roughness * rng.random((len(radius), sides + 1))
    dents[:, -1] = dents[:, 0]
    rings = radius[:, None] * dents * np.exp(1j * np.linspace(0, math.tau, sides + 1))
    points = np.stack([rings.real, rings.imag, height[:, None] + 0 * dents], axis=-1)
    along = np.cumsum(np.hypot(np.diff(radius, prepend=0), np.diff(height, prepend=0))) / tile
    around = np.linspace(0, max(1, round(math.tau * radius.max() / tile)), sides + 1)
    return sheet(points, np.stack(np.meshgrid(around, along), axis=-1) + rng.random(2))


def dome(rng: Generator, radius: float, height: float, roughness: float, tile: float) -> Mesh:
    """A lump that is widest near the ground."""
    profile = radius * np.array([0.95, 1, 0.9, 0.68, 0.36, 0.01])
    return lathe(rng, profile, height * np.array([0, 0.2, 0.5, 0.78, 0.95, 1]), 9, roughness, tile)


def flakes(rng: Generator, corners: np.ndarray) -> Mesh:
    """Loose count × 3 × 3 triangles, such as leaves and blades, seen from both sides."""
    count = len(corners)
    normals = _unit(rng.normal((0, 0, 1), 0.45, (count, 3))).repeat(3, axis=0)
    uvs = rng.random((count, 1, 2)) + np.array([(0, 0), (0.03, 0), (0, 0.03)])
    front = np.arange(3 * count).reshape(-1, 3)
    both_sides = np.vstack([front, front[:, ::-1]])
    return Mesh(corners.reshape(-1, 3), normals, uvs.reshape(-1, 2), both_sides)


def write_obj(path: Path, mesh: Mesh) -> None:
    tables = {
        "v %.5f %.5f %.5f\n": mesh.vertices,
        "vn %.3f %.3f %.3f\n": mesh.normals,
        "vt %.4f %.4f\n": mesh.uvs,
        "f" + " %d/%d/%d" * 3 + "\n": (mesh.triangles + 1).repeat(3, axis=1),
    }
    with path.open("w") as stream:
        for line, rows in tables.items():  # np.savetxt takes four times as long
            stream.write(line * len(rows) % tuple(rows.ravel().tolist()))
