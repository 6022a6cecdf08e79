"""A depth image, cut into upright planes through the camera: one profile of the world for each."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.config import Robot
from povnav_planner.mapping.grid import CELL
from povnav_planner.mapping.observation import BEARING_STEP, MAX_RANGE, Scan, scan_of

RAYS_PER_PROFILE = 2
PATCH = 2 * CELL  # of ground along a profile, which one sample stands for


@dataclass(frozen=True, eq=False)
class Sightlines:
    """Samples of an image, by profile (right to left) and elevation (upwards)."""

    scan: Scan
    slopes: np.ndarray  # the tangent of each elevation
    pixels: np.ndarray  # as shares of the image's size, so that they serve any resolution
    range_per_depth: np.ndarray  # 0 out of view
    first: np.ndarray  # each profile's lowest sample that the median filter leaves whole

    def sample(self, image: np.ndarray, outside: float = 0) -> np.ndarray:
        pixels = _pixels_in(self, image.shape)
        return cv2.remap(image, pixels, None, cv2.INTER_NEAREST, None, cv2.BORDER_CONSTANT, outside)

    def towards(self, ranges: np.ndarray, heights: np.ndarray | float = 0.0) -> np.ndarray:
        """The first sample that is not below each point."""
        slopes = (heights - self.scan.camera_height) / np.maximum(ranges, 1e-3)
        return np.minimum(self.slopes.searchsorted(slopes), len(self.slopes) - 1)


@lru_cache(maxsize=4)
def _pixels_in(sightlines: Sightlines, shape: tuple[int, int]) -> np.ndarray:
    return np.floor(sightlines.pixels * shape[::-1]).astype(np.int16)


@lru_cache(maxsize=2)
def sightlines_of(camera: Camera, robot: Robot, depth_width: int) -> Sightlines:
    scan = scan_of(camera, robot)
    assert scan is not None
    # No finer than the depth's pixels, or one flying pixel would pass for a surface.
    step = max(BEARING_STEP / 2, camera.width / depth_width / camera.fy)
    slopes = np.tan(np.arange(step - math.pi / 2, math.pi / 4, step))
    rays = scan.rays[::RAYS_PER_PROFILE]
    lines = np.empty((len(rays), len(slopes), 3))
    lines[..., :2], lines[..., 2] = rays[:, None], slopes
    pixels = camera.project(camera.position + lines)
    past_the_deck = slopes >= -scan.camera_height / scan.near[::RAYS_PER_PROFILE, None]
    shown = camera.contains(pixels) & past_the_deck
    used = shown.any(axis=0)
    shares = np.where(shown[..., None], (pixels + 0.5) / (camera.width, camera.height), -1)
    scale = shown / np.maximum(lines @ camera.optical_axes[2], 1e-3)
    slopes, scale = (one.astype(np.float32) for one in (slopes[used], scale.compress(used, 1)))
    first = np.minimum((scale > 0).argmax(axis=1) + 2, len(slopes) - 1)
    return Sightlines(scan, slopes, shares.compress(used, 1), scale, first)


@dataclass(frozen=True)
class Profiles:
    """What each sightline hit, in body axes. NaN where depth is unknown."""

    sightlines: Sightlines
    ranges: np.ndarray
    heights: np.ndarray
    noise: float  # standard deviation at 1 m, measured in this image

    @classmethod
    def of(cls, depth: np.ndarray, sightlines: Sightlines) -> "Profiles":
        raw = sightlines.sample(depth)
        raw[~np.isfinite(raw)] = 0
        ranges = cv2.medianBlur(raw * sightlines.range_per_depth, 3)
        ranges[ranges <= 0] = np.nan
        heights = sightlines.scan.camera_height + ranges * sightlines.slopes
        return cls(sightlines, ranges, heights, _noise_of(raw[::8]))

    def cover(self, rays: np.ndarray, ranges: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """Whether depth shows the ground at each place, and would show this height above it."""
        samples = self.sightlines.towards(ranges, heights)
        in_view = samples < len(self.sightlines.slopes) - 1
        own = rays // RAYS_PER_PROFILE
        return in_view & (self.ranges[own, samples] > 0) & self._shows(own, ranges)

    def _shows(self, profiles: np.ndarray, ranges: np.ndarray) -> np.ndarray:
        """The view over a brink skips the ranges that the ditch takes up."""
        used, rows = np.unique(profiles, return_inverse=True)
        hits = np.zeros((len(used), round(MAX_RANGE / PATCH) + 1), bool)
        seen, wanted = (np.fmin(one, MAX_RANGE) / PATCH for one in (self.ranges[used], ranges))
        hits[np.arange(len(used))[:, None], seen.astype(int)] = True
        return hits[rows, wanted.astype(int)]


def _noise_of(depth: np.ndarray) -> float:
    """Inverse depth runs straight along any plane, and its noise is the same at every range."""
    inverse = 1 / np.where(depth > 0, depth, np.nan)
    bends = np.abs(inverse[:, :-4] - 2 * inverse[:, 2:-2] + inverse[:, 4:])
    bends = bends[bends >= 0]
    return float(np.partition(bends, len(bends) // 2)[len(bends) // 2]) / 1.65 if len(bends) else 0
