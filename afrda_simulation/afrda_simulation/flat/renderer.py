"""Exact navigability images: the ground is navigable, and obstacles and sky are not."""

import itertools
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from afrda_simulation.flat.ranging import DepthRenderer, viewpoint
from afrda_simulation.flat.terrain import Terrain
from povnav_planner import Camera, Pose, Robot, Tilt
from povnav_planner.geometry import LEVEL, clamp, directions

NEAR_PLANE = 0.03
OBSTACLE_SIGHT = 14.0
GROUND_SIGHT = 300.0
SUBPIXEL_BITS = 3


class Renderer:
    def __init__(self, camera: Camera, robot: Robot) -> None:
        self._pinhole, self._lens = camera, None
        if camera.fisheye or any(camera.distortion):
            self._pinhole, self._lens = _pinhole_behind_lens(camera)
        view = self._pinhole
        self.depth = DepthRenderer(camera, view, self._lens)
        self._to_pixels = np.array([(view.fx, 0), (0, view.fy), (view.cx, view.cy)])
        deck = np.insert(robot.corners(), 2, robot.height, axis=1)
        self._deck = (deck - camera.position) @ camera.optical_axes.T if robot.height else None

    def render(self, prisms: np.ndarray, terrain: Terrain, pose: Pose, tilt: Tilt) -> np.ndarray:
        return self.paint(prisms, np.zeros(len(prisms), int), terrain, pose, tilt)

    def paint(
        self,
        prisms: np.ndarray,
        shades: np.ndarray,
        terrain: Terrain,
        pose: Pose,
        tilt: Tilt,
        ground: int = 255,
    ) -> np.ndarray:
        """Each prism in its shade: flat ones first, and then from far to near. The sky is 0."""
        camera = self._pinhole if tilt == LEVEL else replace(self._pinhole, tilt=tilt)
        eye, axes = viewpoint(camera, terrain, pose)
        near = np.hypot(*(prisms[:, 0, :2] - eye[:2]).T) < OBSTACLE_SIGHT
        prisms, shades = prisms[near], shades[near]
        along = terrain.along(prisms)
        prisms[..., 2] += terrain.height(along)
        solids, centres = prisms @ axes.T - axes @ eye, along.mean(axis=1)
        across = solids[..., 0] * camera.fx + solids[..., 2] * camera.cx
        in_view = (across > 0).any(axis=1) & (across < camera.width * solids[..., 2]).any(axis=1)
        upright = prisms[:, -1, 2] > prisms[:, 15, 2]
        order = np.lexsort((-solids[:, 0, 2], -shades * ~upright, upright))

        image = np.zeros((camera.height, camera.width), np.uint8)
        here, (cos, sin) = float(terrain.along(eye)), directions(terrain.bearing)
        pieces = itertools.pairwise(zip(terrain.seams, terrain.heights, strict=True))
        for ends in sorted(pieces, key=lambda ends: -max(ends[0][0] - here, here - ends[1][0])):
            (start, _), (end, _) = ends
            corners = [
                (on * cos - aside * sin, on * sin + aside * cos, height - eye[2])
                for seam, height in ends
                for on in [clamp(seam - here, -GROUND_SIGHT, GROUND_SIGHT)]
                for aside in (-GROUND_SIGHT, GROUND_SIGHT)
            ]
            self._fill(image, np.array(corners) @ axes.T, ground)
            # An obstacle overlaps the next piece at times, so the nearest piece draws its own last.
            standing = in_view & (centres >= start - 0.5) & (centres < end + 0.5)
            for index in order[standing[order]].tolist():
                self._fill(image, solids[index], int(shades[index]))
        if self._deck is not None:
            self._fill(image, self._deck, 0)
        return image if self._lens is None else cv2.remap(image, *self._lens, cv2.INTER_NEAREST)

    def _fill(self, image: np.ndarray, solid: np.ndarray, value: int) -> None:
        """Draw the convex hull of points given in optical axes."""
        if solid[:, 2].min() <= NEAR_PLANE:
            in_front = solid[:, 2] > NEAR_PLANE
            front, back = solid[in_front, None], solid[~in_front]
            share = (front[..., 2:] - NEAR_PLANE) / (front[..., 2:] - back[:, 2:])
            solid = np.vstack([front[:, 0], (front + share * (back - front)).reshape(-1, 3)])
        if len(solid) < 3:
            return
        pixels = (solid @ self._to_pixels) / solid[:, 2:]
        hull = cv2.convexHull((pixels * 2**SUBPIXEL_BITS).astype(np.int32))
        cv2.fillConvexPoly(image, hull, value, shift=SUBPIXEL_BITS)


def _pinhole_behind_lens(camera: Camera) -> tuple[Camera, tuple[np.ndarray, np.ndarray]]:
    """A pinhole wide enough to cover the lens, and where each of the lens's pixels lies in it."""
    pixels = np.indices((camera.width, camera.height), np.float32).T.reshape(-1, 1, 2)
    matrix = np.array([(camera.fx, 0, camera.cx), (0, camera.fy, camera.cy), (0, 0, 1)])
    undistort: Any = cv2.fisheye.undistortPoints if camera.fisheye else cv2.undistortPoints
    ideal = undistort(pixels, matrix, np.array(camera.distortion or [0.0] * 4), P=matrix)
    ideal = ideal.reshape(camera.height, camera.width, 2)
    low = np.floor(ideal.min(axis=(0, 1))) - 1
    width, height = np.ceil(ideal.max(axis=(0, 1)) - low).astype(int) + 2
    pinhole = replace(
        camera,
        width=width,
        height=height,
        cx=camera.cx - low[0],
        cy=camera.cy - low[1],
        distortion=(),
        fisheye=False,
    )
    return pinhole, (ideal[..., 0] - low[0], ideal[..., 1] - low[1])
