"""What the shape of the world adds to the horizon: true ranges, and what the mask cannot show.

Along a profile, ground is whatever climbs and falls no faster than the robot can, give or take
its ground clearance. Depth may end a ray sooner than the mask does, and never later.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import Tilt
from povnav_planner.mapping.evidence import ORDINARY_COST
from povnav_planner.mapping.observation import BEARING_STEP, MAX_RANGE, RANGE_STEP
from povnav_planner.mapping.sightlines import RAYS_PER_PROFILE, Profiles
from povnav_planner.mapping.terrain import PITCH_ERROR
from povnav_planner.povnav.horizon import Horizon
from povnav_planner.scales import SAME_THING

SLOPE_SLACK = 0.09  # radians beyond the tilt limit, at which ground is surely too steep
LEAST_NOISE = 0.004  # stereo's noise comes in blotches, which one image does not give away


class Hazards(NamedTuple):
    """The nearest on each profile. Ranges are infinite where there is none."""

    ranges: np.ndarray
    heights: np.ndarray
    widths: np.ndarray  # of a drop: to where the view over its brink lands
    hidden_from: np.ndarray  # an edge, beyond which the ground does not show
    descent: float  # radians by which the ground in view falls away from the robot's plane


def find_hazards(
    profiles: Profiles,
    cost: np.ndarray | None,
    tilt: Tilt,
    lean: float,
    robot: Robot,
    settings: Settings,
) -> Hazards:
    """`lean` is how far the robot's nose may be down without `tilt` telling."""
    ranges, heights, scan = profiles.ranges, profiles.heights, profiles.sightlines.scan
    uphill = scan.rays[::RAYS_PER_PROFILE] @ (-tilt.pitch, tilt.roll)
    steepest = settings.max_tilt + SLOPE_SLACK + np.array([lean - uphill, uphill])
    climb, fall = np.tan(steepest.clip(SLOPE_SLACK, 1)).astype(np.float32)[..., None]
    noise = np.float32(2 * max(profiles.noise, LEAST_NOISE)) * ranges * ranges
    tallest = np.float32(robot.ground_clearance)
    if cost is not None and settings.grass_height > tallest:
        is_grass = profiles.sightlines.sample(cost) - np.uint8(ORDINARY_COST) < 255 - ORDINARY_COST
        tallest = tallest + is_grass * np.float32(settings.grass_height - tallest)
    mast = max(robot.mast_height, scan.camera_height + robot.ground_clearance / 2)

    grades = heights / ranges
    lowest = np.fmin.reduce(grades, axis=1, initial=0)
    over_the_ramp = heights - climb * ranges
    floor = np.fmin.accumulate(np.fmin(over_the_ramp, 0), axis=1)
    # The second term is for what overhangs, which comes after the ground that lies beyond it.
    stands = np.minimum(over_the_ramp - floor, heights - lowest[:, None] * ranges) > tallest + noise
    wall, wall_height = _nearest_standing(profiles, stands, grades, floor, mast)
    wall, wall_height = np.array([wall, wall_height])[:, _borne_out(wall)]
    ground = heights - np.minimum(np.maximum(heights, 0), tallest)  # under grass and pebbles
    ground[stands] = np.nan  # or a trunk's rim would be a brink above the ground behind it
    brink, brink_height, landing = _first_brink(
        profiles, ground, fall, robot.ground_clearance + noise
    )
    # A brink below the image shows as ground that is already too low.
    near, first = scan.near[::RAYS_PER_PROFILE], profiles.sightlines.first
    sunken = -heights[np.arange(len(first)), first] > robot.ground_clearance + fall[:, 0] * near
    brink, brink_height = np.where(sunken, near, brink), np.where(sunken, 0, brink_height)
    # What is hidden may be a gentle slope, until the view over the edge is itself too steep.
    proven = brink * fall[:, 0] < scan.camera_height - brink_height
    is_drop = (brink < wall) & (proven | (wall < brink + 2 * robot.turning_radius))
    descent = -math.atan(np.partition(lowest, len(lowest) // 2)[len(lowest) // 2])
    drops = np.where(is_drop, brink, np.inf)
    source = _nearest_beside(drops)
    is_drop = drops[source] < wall
    return Hazards(
        np.minimum(drops[source], wall),
        np.where(is_drop, brink_height[source], wall_height),
        np.where(is_drop, np.fmax(landing - brink, 0)[source], 0),
        brink,
        descent,
    )


def _borne_out(walls: np.ndarray) -> np.ndarray:
    """The profile whose wall counts for each. Flying pixels hang between a thing and its backdrop.

    Whatever outlasts the median filter is two profiles wide, so a neighbour has it too.
    """
    each, ranges = np.arange(len(walls)), np.minimum(walls, 2 * MAX_RANGE)
    right, left = np.maximum(each - 1, 0), np.minimum(each + 1, len(walls) - 1)
    farther = np.where(ranges[left] > ranges[right], left, right)
    apart = np.minimum(np.abs(ranges - ranges[left]), np.abs(ranges - ranges[right]))
    return np.where((apart > SAME_THING / 4) & (ranges < ranges[farther]), farther, each)


def _nearest_beside(drops: np.ndarray) -> np.ndarray:
    """The profile whose drop counts for each. A ditch's corner is too narrow to show."""
    each = np.arange(len(drops))
    if not len(found := np.flatnonzero(drops < MAX_RANGE)):
        return each
    ranges = drops[found, None]
    apart = RAYS_PER_PROFILE * BEARING_STEP * np.abs(found[:, None] - each) * ranges
    beside = np.where(apart < SAME_THING / 2, ranges, np.inf)
    return np.where(beside.min(axis=0) < np.inf, found[beside.argmin(axis=0)], each)


def _nearest_standing(
    profiles: Profiles,
    stands: np.ndarray,
    grades: np.ndarray,
    floor: np.ndarray,
    mast: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The range and height of what no slope from nearer ground leads up to."""
    ranges, heights, each = profiles.ranges, profiles.heights, np.arange(len(profiles.ranges))
    highest = np.fmax.reduce(np.where(stands | (ranges > MAX_RANGE), 0, grades), axis=1, initial=0)
    stands = stands & (heights - highest[:, None] * ranges < mast)
    # Of one upright thing, the lowest part, which is the last to leave the view.
    part = np.where(stands, ranges + heights / 4, np.inf).argmin(axis=1)
    foot = (floor <= floor[each, part, None]).argmax(axis=1)
    # A bank begins at its foot, but the last ground before a hole is no foot.
    holes = np.isnan(ranges).cumsum(axis=1, dtype=np.int16)
    has_foot = (floor[each, part] < 0) & (holes[each, part] == holes[each, foot])
    nearest = np.fmin(ranges[each, part], np.where(has_foot, ranges[each, foot], np.inf))
    return np.where(stands[each, part], nearest, np.inf), heights[each, part]


def _first_brink(
    profiles: Profiles, ground: np.ndarray, fall: np.ndarray, deepest: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The range and height from which the ground falls too steeply, and the next range seen."""
    heights, each = profiles.heights, np.arange(len(ground))
    ramp = fall * np.fmax.accumulate(profiles.ranges, axis=1)
    ceiling = np.fmax.accumulate(ground + ramp, axis=1)
    sunk = ceiling - (heights + ramp) > deepest
    first = sunk.argmax(axis=1)
    top = np.where(sunk[each, first], (ceiling >= ceiling[each, first, None]).argmax(axis=1), -1)
    brinks = np.zeros_like(sunk)
    brinks[:, :-2] = ground[:, :-2] - heights[:, 2:] > deepest[:, :-2]  # across a flying pixel
    brinks[each, top] |= top >= 0
    brink = brinks.argmax(axis=1)
    ranges = np.where(brinks[each, brink], profiles.ranges[each, brink], np.inf)
    landing = profiles.ranges[each, np.minimum(brink + 2, ground.shape[1] - 1)]
    return ranges, np.where(brinks[each, brink], heights[each, brink], 0), landing


def with_depth(
    horizon: Horizon, navigability: np.ndarray, profiles: Profiles, hazards: Hazards
) -> Horizon:
    """A ray whose end has no depth keeps the range that flat ground gives it."""
    lines, own = profiles.sightlines, np.arange(len(horizon.far)) // RAYS_PER_PROFILE
    end = lines.towards(horizon.far + RANGE_STEP)
    last = np.maximum(lines.towards(horizon.far) - 1, 0)
    last_ground = profiles.ranges[own, last]
    measured = (last_ground > 0) & ~horizon.too_close
    # Rising ground goes on above where the flat scan ends.
    ends = (lines.sample(navigability, 255) != 255) | ~(profiles.ranges < MAX_RANGE)
    ends[:, :-1] &= ends[:, 1:]
    ends[:, -1] = True
    later = (ends[own] & (np.arange(ends.shape[1]) >= end[:, None])).argmax(axis=1)
    goes_on = ~horizon.blocked & (later > end)
    last_ground = np.fmax(last_ground, np.where(goes_on, profiles.ranges[own, later - 1], 0))
    end = np.where(horizon.blocked, end, later)
    beyond = np.where(end < ends.shape[1] - 1, profiles.ranges[own, end] - RANGE_STEP, np.nan)
    # Depth sees through water, to its bed or a reflection. Its surface is level with its shore.
    shore = last_ground * lines.slopes[last] / np.minimum(lines.slopes[end], -1e-3) - RANGE_STEP
    beyond = np.where(horizon.blocked, np.minimum(beyond, shore), beyond)
    masked = np.where(measured & (beyond > 0), beyond < MAX_RANGE - SAME_THING, horizon.blocked)
    true_far = np.where(masked & (beyond > 0), beyond, last_ground)
    far = np.where(measured, np.minimum(true_far, MAX_RANGE - RANGE_STEP), horizon.far)

    shape = hazards.ranges[own] - RANGE_STEP
    sooner = shape < np.where(masked, far, MAX_RANGE) - SAME_THING / 2
    # The rim of what the mask shows may fall on the next profile.
    rim = np.ones(2 * RAYS_PER_PROFILE + 1, np.uint8)
    beside = cv2.erode(np.where(masked, far, 2 * MAX_RANGE), rim).ravel()
    only_shape = sooner & ((np.abs(beside - shape) > SAME_THING) | (hazards.widths[own] > 0))
    clear = np.minimum(np.where(measured, last_ground, far), hazards.hidden_from[own])
    clear, far = np.minimum(clear, far), np.where(sooner, np.maximum(shape, RANGE_STEP), far)
    return replace(
        horizon,
        far=far,
        blocked=masked | sooner,
        person=horizon.person & masked & ~only_shape,
        heft=np.where(masked & (shape > far + SAME_THING), horizon.heft, 1.0),
        clear=np.minimum(clear, far),
        rise=np.where(measured, PITCH_ERROR, horizon.rise),
        fall=np.where(measured | sooner, PITCH_ERROR, horizon.fall),
        unmasked_height=np.where(only_shape, hazards.heights[own], np.nan),
        hollow=only_shape * hazards.widths[own],
    )
