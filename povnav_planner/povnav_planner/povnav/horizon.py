"""The visual horizon: how far the ground is navigable along each bearing.

POVNav scans image columns. A pitched camera tilts trunks across columns, so this scans the
image along lines that are straight on the ground, which keeps a trunk on its own bearings.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from povnav_planner.mapping.observation import BEARING_STEP, RANGE_STEP, RANGES, Scan
from povnav_planner.scales import SAME_THING

SPECK = 0.2  # metres high, and wide and high on average
SPECK_HEFT = 0.5  # of one that is as high as the ground clearance
WIDEST_THING = math.radians(40)  # anything wider may be a verge, or a crest's skyline


@dataclass(frozen=True)
class Horizon:
    """One entry per ray of a scan, right to left, in body axes."""

    scan: Scan
    far: np.ndarray  # where the ground stops being navigable, or visible
    blocked: np.ndarray  # whether something not navigable ends the ray
    person: np.ndarray  # whether that is a person
    upright: np.ndarray  # who hides all the ground behind them
    heft: np.ndarray  # what the sighting counts for: 1, unless it is of a speck
    clear: np.ndarray  # how far the ground itself is seen, which an edge makes less than `far`
    # Radians by which the ground may climb, which makes things nearer than they seem, and drop.
    rise: np.ndarray | float = 0.0
    fall: np.ndarray | float = 0.0
    unmasked_height: np.ndarray | float = math.nan  # of what ends the ray, if only depth shows it
    hollow: np.ndarray | float = 0.0  # metres beyond `far` in which depth shows no ground

    @property
    def near(self) -> np.ndarray:
        return self.scan.near

    @cached_property
    def speck(self) -> np.ndarray:
        """Rays that end on a small, low blot, as networks make by mistake."""
        return self.heft < 1

    @cached_property
    def too_close(self) -> np.ndarray:
        """Rays blocked from their first pixel: the obstacle's foot is somewhere out of view."""
        return self.blocked & ~self.speck & (self.far <= self.near)

    @cached_property
    def ends(self) -> np.ndarray:
        return self.scan.points(self.far)

    @cached_property
    def stands_out(self) -> np.ndarray:
        """Rays that end on something well in front of its surroundings: no sky, and no verge."""
        rim = round(WIDEST_THING / BEARING_STEP) + 1
        # Nothing is known to lie behind what reaches the image's side.
        ranges = np.zeros((1, len(self.far) + 2 * rim), np.float32)
        ranges[0, rim:-rim] = self.far * ~self.too_close
        behind = cv2.morphologyEx(ranges, cv2.MORPH_CLOSE, np.ones((1, rim), np.uint8))
        return self.blocked & (self.far < behind[0, rim:-rim] - SAME_THING)

    def widths(self, chosen: np.ndarray) -> np.ndarray:
        """For each chosen ray, the width of the unbroken stretch of such rays that it is in."""
        breaks = ~chosen
        breaks[1:] |= np.abs(self.far[1:] - self.far[:-1]) > SAME_THING
        stretches = np.cumsum(breaks)
        return np.bincount(stretches, chosen)[stretches] * chosen * BEARING_STEP * self.far

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The rays and ranges of ground points, and which of them are in the image."""
        forward, left = (points - self.scan.origin).T
        exact = np.rint((np.arctan2(left, forward) - self.scan.first_bearing) / BEARING_STEP)
        rays, ranges = exact.clip(0, len(self.far) - 1).astype(int), np.hypot(forward, left)
        within = (ranges > self.near[rays] - RANGE_STEP) & (ranges < RANGES[self.scan.last[rays]])
        return rays, ranges, within & (rays == exact)


def find_horizon(
    scan: Scan,
    navigability: np.ndarray,
    ground_clearance: float,
    people: np.ndarray | None = None,
    free_below: np.ndarray | bool = False,
) -> Horizon:
    """Doubtful values, below 255, are not navigable.

    `free_below` are the rays on which the ground just below the image is known to be free.
    """
    blots = (scan.sample(navigability) != 255) & scan.visible
    end, each = blots.argmax(axis=1), np.arange(len(blots))
    blocked, heft = blots[each, end], np.ones(len(blots))
    if not _only_tall_things(blots, blocked, end, scan):
        labels, hefts = _weighed_blots(blots, scan, ground_clearance)
        if (pebbles := hefts == 0).any():
            blots &= ~pebbles.take(labels)
            end = blots.argmax(axis=1)
            blocked = blots[each, end]
        heft[blocked] = hefts[labels[each, end][blocked]]
        if (cut := blocked & (end <= scan.first + 1) & free_below).any():
            # A thing would have shown on the way there, so what is low is judged by that alone.
            by_height = _speck_hefts(_heights_on_rays(blots, end, scan), ground_clearance)
            np.minimum(heft, by_height, out=heft, where=cut)
    far = RANGES[np.where(blocked, np.maximum(end - 1, scan.first), scan.last)]
    person = upright = np.zeros_like(blocked)
    if people is not None:
        # A person fills the ray behind their feet, which stray pixels do not.
        theirs = (scan.sample(people) > 0) & blots
        depth = np.count_nonzero(theirs, axis=1) * RANGE_STEP
        person = depth > np.minimum(SAME_THING, (RANGES[scan.last] - far) / 2)
        person &= (heft == 1) | theirs[each, end]  # a leaf in front of them is not their foot
        upright = person & (depth > RANGES[-1] - far - SAME_THING)
    return Horizon(scan, far, blocked, person & blocked, upright, np.maximum(heft, person), far)


def _only_tall_things(blots: np.ndarray, blocked: np.ndarray, end: np.ndarray, scan: Scan) -> bool:
    """No ground shows beyond any blot, and each stretch of blocked rays is blocked to the end."""
    stretches = np.cumsum(~blocked)
    endless = np.bincount(stretches, blots[:, -1]) > 0
    filled = np.count_nonzero(blots) == (scan.last + 1 - end) @ blocked
    return bool(filled and endless[stretches[blocked]].all())


def _speck_hefts(heights: np.ndarray, ground_clearance: float) -> np.ndarray:
    """A speck is no higher than it looks, and too small to hold a wheel.

    So it counts for less the lower it is, and for nothing at half the ground clearance.
    """
    excess = 2 * heights / max(ground_clearance, 1e-3) - 1
    return np.where(heights < SPECK, SPECK_HEFT * excess.clip(0, 1), 1.0)


def _weighed_blots(
    blots: np.ndarray, scan: Scan, ground_clearance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's blot, and each blot's heft."""
    labels, widths, heights, surrounded = _blot_sizes(blots, scan)
    sizes = (widths + heights) / 2
    cut = labels[np.arange(len(blots)), scan.first]
    sizes[cut] = widths[cut]  # it may be as high as it is wide
    hefts = np.maximum(_speck_hefts(heights, ground_clearance), SPECK_HEFT * ~surrounded)
    return labels, np.where(sizes < SPECK, hefts, 1.0)


def _heights_on_rays(blots: np.ndarray, end: np.ndarray, scan: Scan) -> np.ndarray:
    """Of what ends each ray, from where ground shows again behind it."""
    ground = ~blots & scan.visible & (np.arange(len(RANGES)) > end[:, None])
    heights = scan.camera_height * (1 - RANGES[end] / RANGES[ground.argmax(axis=1)])
    return np.where(ground.any(axis=1), heights, np.inf)


def _blot_sizes(blots: np.ndarray, scan: Scan) -> tuple[np.ndarray, ...]:
    """Each sample's blot, and each blot's width, height, and whether ground surrounds it."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(blots.view(np.uint8))
    first, ray, depth, rays = boxes[:, :4].T
    beyond = np.minimum(first + depth, len(RANGES) - 1)
    width = rays * BEARING_STEP * RANGES[beyond]
    height = scan.camera_height * depth * RANGE_STEP / RANGES[beyond]
    sides = np.stack([ray - 1, ray + rays])
    surrounded = (sides >= 0) & (sides < len(blots))
    surrounded &= first + depth <= scan.last.take(sides, mode="clip")
    height[first + depth >= len(RANGES)] = np.inf
    return labels, width, height, surrounded[0] & surrounded[1]
