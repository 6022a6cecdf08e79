"""Exact depth images of the ground, its ditches and what stands on it."""

import itertools
from dataclasses import replace

import numpy as np

from afrda_simulation.depth_flaws import FARTHEST
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.obstacles import Kind, Obstacles
from povnav_planner import Camera, Pose, Tilt
from povnav_planner.geometry import directions

WIDTH = 240


class DepthRenderer:
    """Casts a ray for each pixel, in units of depth along the optical axis."""

    def __init__(
        self, camera: Camera, pinhole: Camera, lens: tuple[np.ndarray, ...] | None
    ) -> None:
        self._camera = camera
        height = round(camera.height * WIDTH / camera.width)
        rows, columns = (
            ((np.arange(count) + 0.5) * whole / count - 0.5)
            for count, whole in ((height, camera.height), (WIDTH, camera.width))
        )
        across, down = np.meshgrid(columns, rows)
        if lens:
            across, down = (
                one[down.round().astype(int), across.round().astype(int)] for one in lens
            )
        right, below = (across - pinhole.cx) / pinhole.fx, (down - pinhole.cy) / pinhole.fy
        self._rays = np.stack([right, below, np.ones_like(right)]).astype(np.float32)
        self._spans = [
            (one.min(axis=axis), one.max(axis=axis)) for one, axis in ((right, 0), (below, 1))
        ]

    def render(self, obstacles: Obstacles, terrain: Terrain, pose: Pose, tilt: Tilt) -> np.ndarray:
        eye, axes = viewpoint(replace(self._camera, tilt=tilt), terrain, pose)
        with np.errstate(divide="ignore", invalid="ignore"):
            depth = self._ground(terrain, eye, axes)
            prisms = obstacles.prisms
            near = np.hypot(*(prisms[..., :2] - eye[:2]).T).min(axis=0, initial=np.inf) < FARTHEST
            chosen = sorted(np.flatnonzero(near), key=lambda at: obstacles[at].kind != Kind.DITCH)
            for index in chosen:
                one, prism = obstacles[index], prisms[index] - eye
                prism[:, 2] += terrain.height(terrain.along((one.x, one.y)))
                if one.kind is Kind.PUDDLE or not (window := self._window(prism @ axes.T)):
                    continue
                if one.kind is Kind.DITCH:
                    prism[:16, 2] -= one.depth
                enters, leaves = self._through(prism, axes, window)
                seen, hit = depth[window], (enters < leaves) & (leaves > 0)
                if one.kind is Kind.DITCH:
                    np.copyto(seen, leaves, where=hit & (np.abs(enters - seen) < 0.01))
                else:
                    np.minimum(seen, enters, out=seen, where=hit)
        return depth

    def _ground(self, terrain: Terrain, eye: np.ndarray, axes: np.ndarray) -> np.ndarray:
        here, bearing = float(terrain.along(eye)), (*directions(terrain.bearing), 0)
        onwards, up = np.tensordot(
            np.array([axes @ bearing, axes[:, 2]], np.float32), self._rays, 1
        )
        depth = np.full(up.shape, np.inf, np.float32)
        profile = zip(terrain.seams, terrain.heights, strict=True)
        for (start, low), (end, high) in itertools.pairwise(profile):
            slope = float((high - low) / (end - start))
            hits = float(low + slope * (here - start) - eye[2]) / (up - slope * onwards)
            along = here + hits * onwards
            np.minimum(depth, hits, out=depth, where=(hits > 0) & (along >= start) & (along <= end))
        return depth

    def _window(self, solid: np.ndarray) -> tuple[slice, slice] | None:
        """The pixels that a solid, given in optical axes, may cover."""
        if solid[:, 2].max() <= 0:
            return None
        slopes = solid[:, :2] / np.maximum(solid[:, 2:], 1e-3)
        columns, rows = (
            np.flatnonzero((most >= low) & (least <= high))
            for (least, most), low, high in zip(
                self._spans, slopes.min(axis=0), slopes.max(axis=0), strict=True
            )
        )
        if not (len(rows) and len(columns)):
            return None
        return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)

    def _through(
        self, prism: np.ndarray, axes: np.ndarray, window: tuple[slice, slice]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Where rays enter and leave an upright prism, whose points are relative to the eye."""
        ring = prism[:16]
        sides = np.roll(ring, -1, axis=0) - ring
        normals = np.vstack([sides[:, [1, 0, 2]] * (1, -1, 0), (0, 0, -1), (0, 0, 1)])
        offsets = (normals * prism[[*range(16), 0, 16]]).sum(axis=1)
        used = normals.any(axis=1)
        rays = self._rays[:, window[0], window[1]]
        # As inverse depths, faces that the eye is outside of bound the entry, and others the exit.
        inverse = np.float32(normals[used] @ axes.T / offsets[used, None]) @ rays.reshape(3, -1)
        outside = offsets[used] < 0
        enters = 1 / np.maximum(inverse[outside].min(axis=0, initial=np.inf), 0)
        leaves = 1 / inverse[~outside].max(axis=0, initial=0)
        return enters.reshape(rays.shape[1:]), leaves.reshape(rays.shape[1:])


def viewpoint(camera: Camera, terrain: Terrain, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
    """The camera's position and optical axes in the world."""
    eye = np.append(pose.to_world(camera.position[:2]), camera.position[2])
    eye[2] += terrain.height(terrain.along(pose))
    axes = camera.optical_axes.copy()
    axes[:, :2] = pose._replace(x=0, y=0).to_world(axes[:, :2])
    return eye, axes
