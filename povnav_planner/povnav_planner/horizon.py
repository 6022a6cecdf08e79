"""The visual horizon: how far the ground is navigable along each bearing.

POVNav scans image columns. A pitched camera tilts trunks across columns, so this scans the
image along lines that are straight on the ground, which keeps a trunk on its own bearings.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.geometry import Robot, Tilt, directions

RANGE_STEP = 0.04
MAX_RANGE = 6.0
BEARING_STEP = math.radians(0.5)
SPECK_ANGLE = math.radians(0.35)
THICKET_WIDTH = 0.8
DEPTH_BREAK = 0.3
BODY_PADDING = 0.03
PEBBLE = 0.09  # of the robot's width: 6 cm for a Husky, which clears 13 cm


@dataclass(frozen=True)
class Horizon:
    """One entry per ray from the ground below the camera, right to left, in body axes."""

    origin: np.ndarray
    rays: np.ndarray  # unit vectors
    near: np.ndarray  # where the ground comes into view
    far: np.ndarray  # where it stops being navigable, or visible
    blocked: np.ndarray  # whether something not navigable ends the ray
    ground_beyond: np.ndarray  # metres of ground that show over what ends the ray
    camera_height: float

    def points(self, ranges: np.ndarray, which: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Ground points on the chosen rays, given one range, or a row of them, for each."""
        rays = self.rays[which]
        return self.origin + ranges[..., None] * (rays if ranges.ndim == 1 else rays[:, None])

    def obstacles(self) -> np.ndarray:
        return self.points(self.far[self.blocked], self.blocked)

    @cached_property
    def too_close(self) -> np.ndarray:
        """Rays blocked from their first pixel: the obstacle's foot is somewhere out of view."""
        return self.blocked & (self.far <= self.near)

    @property
    def too_close_from_a_side(self) -> np.ndarray:
        close = self.too_close
        return np.logical_and.accumulate(close) | np.logical_and.accumulate(close[::-1])[::-1]

    def thickets_at_the_sides(self) -> Iterator[tuple[int, np.ndarray]]:
        """Each side (left is 1) by which something wider than a tree leaves the view, and where."""
        for side in (1, -1):
            inwards = np.arange(len(self.rays))[::-side]
            # The outermost rays only cross a corner of the image.
            inwards = inwards[self.blocked[inwards] | (self.far[inwards] > MAX_RANGE / 2)]
            run = inwards[np.logical_and.accumulate(self.blocked[inwards])]
            if BEARING_STEP * self.far[run].sum() > THICKET_WIDTH:
                yield side, self.points(self.far)[run[0]]

    def open_beyond(self, ranges: np.ndarray) -> "Horizon":
        """The same free ground, with whatever ends it beyond these ranges left unseen."""
        return replace(self, blocked=self.blocked & (self.far < ranges) | self.too_close)

    def stretches(self, chosen: np.ndarray) -> np.ndarray:
        """A number for each ray, which neighbouring chosen rays of like range share."""
        breaks = np.abs(self.far - np.append(0, self.far[:-1])) > DEPTH_BREAK
        return np.cumsum(breaks | ~chosen)

    def widths(self, chosen: np.ndarray) -> np.ndarray:
        """For each chosen ray, the width of the unbroken stretch of such rays that it is in."""
        stretches = self.stretches(chosen)
        return np.bincount(stretches, chosen)[stretches] * chosen * BEARING_STEP * self.far

    def range_error(self, pitch_error: float) -> np.ndarray:
        return pitch_error * (self.far**2 + self.camera_height**2) / self.camera_height


@dataclass(frozen=True)
class _Samples:
    rays: np.ndarray
    ranges: np.ndarray
    pixels: np.ndarray
    visible: np.ndarray
    first: np.ndarray


@lru_cache(maxsize=4)
def _samples(camera: Camera, robot: Robot) -> _Samples:
    half_view = math.atan(max(camera.cx, camera.width - camera.cx) / camera.fx)
    count = round(min(1.6 * half_view, math.radians(88)) / BEARING_STEP)
    rays = directions(camera.yaw + BEARING_STEP * np.arange(-count, count + 1))
    ranges = np.arange(RANGE_STEP, MAX_RANGE, RANGE_STEP)
    pixels = camera.project(camera.position[:2] + ranges[:, None] * rays[:, None])
    visible = camera.contains(pixels) & (ranges > _hidden_by_body(camera, robot, rays)[:, None])
    used = visible.sum(axis=1) > 2
    visible = visible[used]
    pixels = np.where(visible[..., None], pixels[used], 0).astype(np.float32)
    return _Samples(rays[used], ranges, pixels, visible, visible.argmax(axis=1))


def _hidden_by_body(camera: Camera, robot: Robot, rays: np.ndarray) -> np.ndarray:
    """How far along each ray the robot's own deck hides the ground."""
    sides = np.sign(rays)
    to_edges = robot.corners(-BODY_PADDING)[0] - sides * (camera.x, camera.y)
    leaves_deck = np.maximum((to_edges / np.maximum(np.abs(rays), 1e-9)).min(axis=1), 0)
    deck = robot.height if robot.height < camera.z else 0.0
    return np.asarray(leaves_deck * camera.z / (camera.z - deck))


def pixels_in_view(
    ground: np.ndarray, camera: Camera, robot: Robot
) -> tuple[np.ndarray, np.ndarray]:
    """The pixels of ground points, and which are in the image and not behind the robot's deck."""
    pixels, offsets = camera.project(ground), ground - camera.position[:2]
    ranges = np.linalg.norm(offsets, axis=1)
    hidden = _hidden_by_body(camera, robot, offsets / np.maximum(ranges, 1e-9)[:, None])
    return pixels, camera.contains(pixels) & (ranges > hidden)


def sees_ground(camera: Camera, robot: Robot) -> bool:
    return len(_samples(camera, robot).rays) > 0


def ground_share_above(
    elevation: float, navigable: np.ndarray, camera: Camera, tilt: Tilt
) -> float:
    """How much of the line that lies this far above the true horizon is in view and navigable."""
    half_view = math.atan(camera.width / 2 / camera.fx)
    bearings = camera.yaw + np.linspace(-half_view, half_view, 32)
    camera = replace(camera, tilt=tilt)
    rays = np.insert(directions(bearings), 2, math.tan(elevation), axis=1)
    pixels = camera.project(camera.position + rays)
    columns, rows = pixels[camera.contains(pixels)].round().astype(int).T
    return np.count_nonzero(navigable[rows, columns]) / len(bearings)


def despeckled(navigability: np.ndarray, camera: Camera) -> np.ndarray:
    """Fill specks too small to be anything. Doubtful values, below 255, are not navigable."""
    navigable = (navigability == 255).view(np.uint8)
    side = 2 * int(SPECK_ANGLE * camera.fx / 2) + 1
    return cv2.morphologyEx(navigable, cv2.MORPH_CLOSE, np.ones((max(side, 3), side), np.uint8))


def _clear_pebbles(ended: np.ndarray, samples: _Samples, size: float, camera_height: float) -> None:
    """Overlook each blot that is narrower and lower than this, with ground in view beyond it."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((ended & samples.visible).view(np.uint8))
    for label, (first, ray, depth, rays, _) in enumerate(boxes[1:].tolist(), 1):
        if not (ray > 0 and ray + rays < len(ended) and first + depth < len(samples.ranges)):
            continue
        place, far = np.s_[ray : ray + rays, first : first + depth], samples.ranges[first + depth]
        width, height = rays * BEARING_STEP * far, camera_height * depth * RANGE_STEP / far
        beyond = samples.visible[ray - 1 : ray + rays + 1, first + depth]
        if max(width, height) < size and beyond.all():
            ended[place] &= labels[place] != label


def find_horizon(navigable: np.ndarray, camera: Camera, robot: Robot) -> Horizon | None:
    """None if the camera sees no ground."""
    samples = _samples(camera, robot)
    if not len(samples.rays):
        return None
    seen = cv2.remap(navigable, samples.pixels, None, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
    started = np.arange(len(samples.ranges)) >= samples.first[:, None]
    ground = samples.visible & (seen > 0)
    ended = started & ~ground
    _clear_pebbles(ended, samples, PEBBLE * robot.width, float(camera.position[2]))
    end = np.where(ended.any(axis=1), ended.argmax(axis=1), len(samples.ranges) - 1)
    each = np.arange(len(end))
    return Horizon(
        origin=camera.position[:2],
        rays=samples.rays,
        near=samples.ranges[samples.first],
        far=samples.ranges[np.maximum(end - 1, samples.first)],
        blocked=ended[each, end] & samples.visible[each, end],
        ground_beyond=RANGE_STEP * (np.count_nonzero(ground, axis=1) - (end - samples.first)),
        camera_height=float(camera.position[2]),
    )
