"""The visual horizon: how far the ground is navigable along each bearing.

POVNav scans image columns. A pitched camera tilts trunks across columns, so this scans the
image along lines that are straight on the ground, which keeps a trunk on its own bearings.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy import ndimage

from povnav_planner.geometry import Pose
from povnav_planner.mapping.observation import BEARING_STEP, RANGE_STEP, RANGES, Scan

SAME_THING = 0.3  # metres between the ranges of neighbouring rays
WIDEST_TRUNK = math.radians(40)


@dataclass(frozen=True)
class Horizon:
    """One entry per ray of a scan, right to left, in body axes."""

    scan: Scan
    far: np.ndarray  # where the ground stops being navigable, or visible
    blocked: np.ndarray  # whether something not navigable ends the ray
    person: np.ndarray  # whether that is a person

    @property
    def near(self) -> np.ndarray:
        return self.scan.near

    @cached_property
    def too_close(self) -> np.ndarray:
        """Rays blocked from their first pixel: the obstacle's foot is somewhere out of view."""
        return self.blocked & (self.far <= self.near)

    @cached_property
    def ends(self) -> np.ndarray:
        return self.scan.points(self.far)

    @cached_property
    def stands_out(self) -> np.ndarray:
        """Rays that end on something well in front of its surroundings, so neither sky nor verge."""
        behind = ndimage.grey_closing(self.far, round(WIDEST_TRUNK / BEARING_STEP), mode="nearest")
        return self.blocked & (self.far < behind - SAME_THING)

    def widths(self, chosen: np.ndarray) -> np.ndarray:
        """For each chosen ray, the width of the unbroken stretch of such rays that it is in."""
        breaks = ~chosen
        breaks[1:] |= np.abs(self.far[1:] - self.far[:-1]) > SAME_THING
        stretches = np.cumsum(breaks)
        return np.bincount(stretches, chosen)[stretches] * chosen * BEARING_STEP * self.far

    def landmarks(self, pose: Pose) -> np.ndarray:
        """Where things that should stay put meet the ground, in the odometry frame."""
        return pose.to_world(self.ends[self.stands_out & ~self.too_close & ~self.person])

    def shows(self, points: np.ndarray) -> np.ndarray:
        """Which ground points are in the image."""
        return self._locate(points)[2]

    def ranges_to(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For points in view and behind nobody: their ranges, and the horizon's on their rays."""
        rays, ranges, shown = self._locate(points)
        shown &= ~self.person[rays]
        return ranges[shown], self.far[rays[shown]]

    def _locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        forward, left = (points - self.scan.origin).T
        exact = np.rint((np.arctan2(left, forward) - self.scan.first_bearing) / BEARING_STEP)
        rays, ranges = exact.clip(0, len(self.far) - 1).astype(int), np.hypot(forward, left)
        within = (ranges > self.near[rays] - RANGE_STEP) & (ranges < RANGES[self.scan.last[rays]])
        return rays, ranges, within & (rays == exact)


def find_horizon(
    scan: Scan, navigability: np.ndarray, pebble: float, people: np.ndarray | None = None
) -> Horizon:
    """Doubtful values, below 255, are not navigable."""
    blots = (scan.sample(navigability) != 255) & scan.visible
    ended = _without_pebbles(blots, scan, pebble)
    end, each = ended.argmax(axis=1), np.arange(len(ended))
    blocked = ended[each, end]
    far = RANGES[np.where(blocked, np.maximum(end - 1, scan.first), scan.last)]
    person = np.zeros_like(blocked)
    if people is not None:
        # A person fills the ray behind their feet, which stray pixels do not.
        depth = np.count_nonzero((scan.sample(people) > 0) & ended, axis=1) * RANGE_STEP
        person = depth > np.minimum(SAME_THING, (RANGES[scan.last] - far) / 2)
    return Horizon(scan, far, blocked, person & blocked)


def _without_pebbles(blots: np.ndarray, scan: Scan, size: float) -> np.ndarray:
    """Overlook each blot that is narrower and lower than this, with ground in view beyond it."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(blots.view(np.uint8))
    first, ray, depth, rays = boxes[:, :4].T
    beyond = np.minimum(first + depth, len(RANGES) - 1)
    width = rays * BEARING_STEP * RANGES[beyond]
    height = scan.camera_height * depth * RANGE_STEP / RANGES[beyond]
    sides = np.stack([ray - 1, ray + rays])
    surrounded = (sides >= 0) & (first + depth <= scan.last.take(sides, mode="clip"))
    pebbles = (np.maximum(width, height) < size) & surrounded.all(axis=0) & (sides[1] < len(blots))
    return blots & ~pebbles.take(labels) if pebbles.any() else blots
