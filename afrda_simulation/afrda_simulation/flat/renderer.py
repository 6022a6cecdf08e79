"""Exact navigability images: the ground is navigable, and obstacles and sky are not."""

import itertools
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from afrda_simulation.flat.terrain import Terrain
from povnav_planner import Camera, Pose, Robot, Tilt

NEAR_PLANE = 0.03
OBSTACLE_SIGHT = 14.0
GROUND_SIGHT = 300.0
SUBPIXEL_BITS = 3


class Renderer:
    def __init__(self, camera: Camera, robot: Robot) -> None:
        self._pinhole, self._lens = camera, None
        if camera.fisheye or any(camera.distortion):
            self._pinhole, self._lens = _pinhole_behind_lens(camera)
        deck = np.insert(robot.corners(), 2, robot.height, axis=1)
        self._deck = (deck - camera.position) @ camera.optical_axes.T if robot.height else None

    def render(self, prisms: np.ndarray, terrain: Terrain, pose: Pose, tilt: Tilt) -> np.ndarray:
        camera = replace(self._pinhole, tilt=tilt)
        eye = np.append(
            pose.to_world(camera.position[:2]), camera.position[2] + terrain.height(pose.x)
        )
        axes = np.column_stack(
            [
                pose._replace(x=0, y=0).to_world(camera.optical_axes[:, :2]),
                camera.optical_axes[:, 2],
            ]
        )
        prisms = prisms[np.linalg.norm(prisms[:, 0, :2] - eye[:2], axis=1) < OBSTACLE_SIGHT]
        prisms[..., 2] += terrain.height(prisms[..., 0])
        solids, centres = (prisms - eye) @ axes.T, prisms[..., 0].mean(axis=1)
        across = solids[..., 0] * camera.fx + solids[..., 2] * camera.cx
        in_view = (across > 0).any(axis=1) & (across < camera.width * solids[..., 2]).any(axis=1)

        image = np.zeros((camera.height, camera.width), np.uint8)
        pieces = sorted(
            itertools.pairwise(terrain.xs), key=lambda ends: -abs(np.clip(eye[0], *ends) - eye[0])
        )
        for start, end in pieces:
            xs = np.clip([start, end], eye[0] - GROUND_SIGHT, eye[0] + GROUND_SIGHT)
            ground = [
                (x, eye[1] + y, terrain.height(x))
                for x in xs
                for y in (-GROUND_SIGHT, GROUND_SIGHT)
            ]
            self._fill(image, (np.array(ground) - eye) @ axes.T, 255)
            # An obstacle overlaps the next piece at times, so the nearest piece draws its own last.
            for solid in solids[in_view & (centres >= start - 0.5) & (centres < end + 0.5)]:
                self._fill(image, solid, 0)
        if self._deck is not None:
            self._fill(image, self._deck, 0)
        return image if self._lens is None else cv2.remap(image, *self._lens, cv2.INTER_NEAREST)

    def _fill(self, image: np.ndarray, solid: np.ndarray, value: int) -> None:
        """Draw the convex hull of points given in optical axes."""
        camera, in_front = self._pinhole, solid[:, 2] > NEAR_PLANE
        if not in_front.all():
            front, back = solid[in_front, None], solid[~in_front]
            share = (front[..., 2:] - NEAR_PLANE) / (front[..., 2:] - back[:, 2:])
            solid = np.vstack([front[:, 0], (front + share * (back - front)).reshape(-1, 3)])
        if len(solid) < 3:
            return
        pixels = solid[:, :2] / solid[:, 2:] * (camera.fx, camera.fy) + (camera.cx, camera.cy)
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
