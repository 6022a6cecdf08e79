"""Where the ground lies in the image: a fan of rays from the point below the camera."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.config import Robot
from povnav_planner.geometry import Tilt, as_complex, as_points, directions

RANGE_STEP, MAX_RANGE = 0.04, 6.0
BEARING_STEP = math.radians(0.5)
RANGES = np.arange(RANGE_STEP, MAX_RANGE, RANGE_STEP)
ELEVATIONS = np.radians(np.arange(1, 16))
GROUND_SHARE = 0.28  # of a line across the view; less may be a bank, or a blot


@dataclass(frozen=True)
class Scan:
    """Samples of the image, by ray (right to left) and range. Points are in body axes."""

    origin: np.ndarray
    camera_height: float
    first_bearing: float
    rays: np.ndarray  # unit vectors
    pixels: np.ndarray
    visible: np.ndarray
    first: np.ndarray  # each ray's nearest visible sample
    last: np.ndarray  # and its farthest
    near: np.ndarray  # the range at which the ground comes into view
    above: np.ndarray  # pixels by elevation and bearing, in which flat ground never shows

    def sample(self, image: np.ndarray) -> np.ndarray:
        return cv2.remap(image, self.pixels, None, cv2.INTER_NEAREST)

    def ground_elevation(self, navigability: np.ndarray) -> tuple[float, bool]:
        """How far above the robot's plane ground shows, and whether it reaches the image's top."""
        if not (rows := np.count_nonzero(_shows_ground(navigability, self.above))):
            return 0.0, False
        in_view = (self.above[..., 0] >= 0).mean(axis=1) > GROUND_SHARE
        return float(ELEVATIONS[rows - 1]), bool(rows == np.count_nonzero(in_view))

    def points(self, ranges: np.ndarray, which: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Ground points on the chosen rays, given one range, or a row of them, for each."""
        rays = self.rays[which]
        offsets = ranges[..., None] * as_complex(rays if ranges.ndim == 1 else rays[:, None])
        return as_points(offsets + complex(*self.origin))


@lru_cache(maxsize=16)
def scan_of(camera: Camera, robot: Robot) -> Scan | None:
    """None if the camera sees no ground."""
    count = round(math.pi / 2 / BEARING_STEP)
    bearings = camera.yaw + BEARING_STEP * np.arange(1 - count, count)
    # A rough first look finds the rays worth projecting in full.
    used = np.flatnonzero(_look(camera, robot, directions(bearings), RANGES[::5])[1].any(axis=1))
    if not len(used):
        return None
    bearings = bearings[used[0] : used[-1] + 1]
    rays = directions(bearings)
    pixels, visible = _look(camera, robot, rays, RANGES)
    pixels[~visible] = 0
    first = visible.argmax(axis=1)
    # A ray that leaves the image is not trusted where a lens bends it back in.
    visible &= np.logical_and.accumulate(visible | (np.arange(len(RANGES)) < first[:, None]), 1)
    last = first + np.maximum(visible.sum(axis=1) - 1, 0)
    origin, height = camera.position[:2], float(camera.position[2])
    pixels = np.rint(pixels).astype(np.int16)
    near, above = RANGES[first], _pixels_above(ELEVATIONS, camera)
    return Scan(origin, height, bearings[0], rays, pixels, visible, first, last, near, above)


def _look(
    camera: Camera, robot: Robot, rays: np.ndarray, ranges: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of ground points, and which are in the image and not behind the robot's deck."""
    x, y = (camera.position[axis] + np.outer(rays[:, axis], ranges) for axis in (0, 1))
    pixels = camera.project(np.stack([x, y], axis=-1))
    to_edges = robot.corners(-RANGE_STEP)[0] - np.sign(rays) * (camera.x, camera.y)
    leaves_deck = np.maximum((to_edges / np.maximum(np.abs(rays), 1e-9)).min(axis=1), 0)
    deck = robot.height if robot.height < camera.z else 0.0
    hidden = leaves_deck * camera.z / (camera.z - deck)
    return pixels, camera.contains(pixels) & (ranges > hidden[:, None])


def has_ground_above(
    elevation: float, navigability: np.ndarray, camera: Camera, tilt: Tilt
) -> bool:
    """Whether ground shows this far above the true horizon."""
    return bool(_shows_ground(navigability, _line_above(elevation, camera, tilt))[0])


def _shows_ground(navigability: np.ndarray, lines: np.ndarray) -> np.ndarray:
    ground = cv2.remap(navigability, lines, None, cv2.INTER_NEAREST) == 255
    return np.asarray(ground.sum(axis=1) > GROUND_SHARE * lines.shape[1])


@lru_cache(maxsize=1)
def _line_above(elevation: float, camera: Camera, tilt: Tilt) -> np.ndarray:
    return _pixels_above(np.array([elevation]), replace(camera, tilt=tilt))


def _pixels_above(elevations: np.ndarray, camera: Camera) -> np.ndarray:
    """Lines across the view, one for each elevation, with -1 where they leave the image."""
    half_view = math.atan(camera.width / 2 / camera.fx)
    rays = np.empty((len(elevations), 32, 3))
    rays[..., :2] = directions(camera.yaw + np.linspace(-half_view, half_view, 32))
    rays[..., 2] = np.tan(elevations)[:, None]
    pixels = camera.project(camera.position + rays)
    return np.where(camera.contains(pixels)[..., None], np.rint(pixels), -1).astype(np.int16)
