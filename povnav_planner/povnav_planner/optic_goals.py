"""POVNav's goals in the image: the POG on its border, the HOG within the horizon, and the path."""

import math
from dataclasses import dataclass

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.geometry import directions
from povnav_planner.horizon import MAX_RANGE, Horizon

CANDIDATE_STEP = math.radians(2)
ALONG_THE_PATH = np.linspace(0, 1, 80)[:, None]
RADIANS_PER_FULL_PROGRESS = 1.5  # the deviation that is worth paying for a wholly open path


@dataclass(frozen=True)
class SubGoal:
    """The HOG, on the ground, from the footprint's centre."""

    bearing: float
    distance: float

    @property
    def point(self) -> np.ndarray:
        return self.distance * directions(self.bearing)


def peripheral_goal(bearing: float, camera: Camera) -> tuple[float, float]:
    """Where a line from the bottom centre, heading along this bearing, leaves the image.

    Bearings behind the robot run along the bottom row, from a corner to the centre.
    """
    right, bottom = camera.width - 1.0, camera.height - 1.0
    if camera.upside_down:
        column, row = peripheral_goal(bearing, camera.half_turned())
        return right - column, bottom - row
    middle = right / 2
    if abs(bearing) >= math.pi / 2:
        return middle - math.copysign(middle, bearing) * (2 - abs(bearing) / (math.pi / 2)), bottom
    across = -camera.fx * math.sin(bearing)
    rise = (bottom - camera.cy) * math.cos(camera.pitch) + camera.fy * math.sin(camera.pitch)
    up = max(rise, 1.0) * math.cos(bearing)
    scale = min(bottom / up, middle / abs(across) if across else math.inf)
    return middle + scale * across, bottom - scale * up


def free_distances(bearings: np.ndarray, obstacles: np.ndarray, half_width: float) -> np.ndarray:
    """How far a strip of this half width runs along each bearing before it meets an obstacle."""
    along = directions(bearings) @ obstacles.T
    across = directions(bearings + math.pi / 2) @ obstacles.T
    in_the_way = (np.abs(across) < half_width) & (along > 0)
    return np.asarray(np.where(in_the_way, along, MAX_RANGE).min(axis=1, initial=MAX_RANGE))


def pareto_front(deviation: np.ndarray, progress: np.ndarray) -> np.ndarray:
    """The candidates that no other beats in one objective without losing in the other."""
    order = np.lexsort((-progress, deviation))
    best_so_far = np.maximum.accumulate(np.concatenate([[-np.inf], progress[order][:-1]]))
    return np.asarray(order[progress[order] > best_so_far])


def horizon_goal(
    horizon: Horizon, obstacles: np.ndarray, half_width: float, bearing: float, distance: float
) -> SubGoal | None:
    """Trade deviation from the POG's bearing against progress, over paths as wide as the robot."""
    edge = horizon.points(horizon.far)
    edge_bearings = np.arctan2(edge[:, 1], edge[:, 0])
    low, high = edge_bearings.min(), edge_bearings.max()
    spread = CANDIDATE_STEP * np.arange(math.ceil(low / CANDIDATE_STEP), high / CANDIDATE_STEP)
    bearings = np.append(spread, np.clip(bearing, low, high))
    reach = free_distances(bearings, obstacles, half_width)
    in_view = reach > np.linalg.norm(horizon.points(horizon.near), axis=1).min()
    bearings, reach = bearings[in_view], reach[in_view]
    if not len(bearings) or horizon.too_close.all():
        return None
    deviation, progress = np.abs(bearings - bearing), np.minimum(reach / distance, 1)
    front = pareto_front(deviation, progress)
    best = front[(deviation[front] - RADIANS_PER_FULL_PROGRESS * progress[front]).argmin()]
    return SubGoal(float(bearings[best]), float(reach[best]))


def visual_path(
    goal: SubGoal, width: float, camera: Camera, navigable: np.ndarray
) -> tuple[tuple[float, float] | None, np.ndarray]:
    """The HOG's pixel, and the outline of the robot-wide strip that leads to it."""
    centres = ALONG_THE_PATH * goal.point
    pixels = camera.project(centres)
    usable = np.flatnonzero(camera.contains(pixels))
    columns, rows = np.rint(pixels[usable]).astype(int).T
    usable = usable[navigable[rows, columns] > 0]
    if not len(usable):
        return None, np.empty((0, 2))
    side = width / 2 * directions(goal.bearing + math.pi / 2)
    centres = centres[max(usable[0] - 1, 0) : usable[-1] + 1]
    outline = camera.project(np.vstack([centres + side, centres[::-1] - side]))
    column, row = pixels[usable[-1]].tolist()
    return (column, row), outline[np.isfinite(outline[:, 0])]
