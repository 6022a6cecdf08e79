"""The cells of the map that one view's rays pass over."""

import math
from functools import lru_cache

import cv2
import numpy as np

from povnav_planner.geometry import Pose
from povnav_planner.mapping.grid import CELL, Grid
from povnav_planner.mapping.observation import BEARING_STEP, MAX_RANGE, RANGE_STEP, Scan
from povnav_planner.mapping.terrain import PITCH_ERROR
from povnav_planner.scales import SAME_THING

LONGEST_RAY = MAX_RANGE + 1.5

_REACH = round(LONGEST_RAY / CELL) + 2
_OFFSETS = CELL * np.add.outer(1j * np.arange(-_REACH, _REACH + 1), np.arange(-_REACH, _REACH + 1))
_BEARINGS = round(math.tau / BEARING_STEP)
_CELL_RANGES = np.abs(_OFFSETS).astype(np.float32)
_CELL_BEARINGS = np.rint(np.angle(_OFFSETS) / BEARING_STEP).astype(np.intp) % _BEARINGS


def range_error(
    ranges: np.ndarray, camera_height: float, pitch_error: np.ndarray | float
) -> np.ndarray:
    return (ranges**2 + camera_height**2) * (pitch_error / camera_height)


def weight(
    ranges: np.ndarray, camera_height: float, pitch_error: np.ndarray | float = PITCH_ERROR
) -> np.ndarray:
    """Of a sighting, from 0 to 1. It is half where its error could put it on another thing."""
    return 1 / (1 + range_error(ranges, camera_height, pitch_error / SAME_THING) ** 2)


@lru_cache(maxsize=2)
def _cell_weights(camera_height: float) -> np.ndarray:
    return weight(_CELL_RANGES, camera_height)


class Fan:
    """A window of the grid, with each cell's range and ray."""

    def __init__(self, grid: Grid, scan: Scan, pose: Pose, lengths: np.ndarray) -> None:
        origin = pose.to_world(scan.origin)
        x, y = pose.to_world(scan.points(np.minimum(lengths, LONGEST_RAY))).T
        corners = np.array([origin, (x.min(), y.min()), (x.max(), y.max())])
        self.window = rows, columns = grid.window(corners)
        left, top = np.rint((grid.origin(self.window) - origin) / CELL).astype(int) + _REACH
        table = np.s_[
            top : top + rows.stop - rows.start, left : left + columns.stop - columns.start
        ]
        self.ranges = _CELL_RANGES[table]
        self.weights = _cell_weights(round(scan.camera_height, 1))[table]
        self._scan, self._bearings = scan, np.ascontiguousarray(_CELL_BEARINGS[table])
        first = round((scan.first_bearing + pose.yaw) / BEARING_STEP)
        self._slots = (first + np.arange(len(lengths))) % _BEARINGS

    def spread(self, by_ray: np.ndarray, cells: tuple[np.ndarray, ...] | None = None) -> np.ndarray:
        """Each cell's ray's value, or 0 out of view."""
        values = np.zeros(_BEARINGS, np.float32)
        values[self._slots] = by_ray
        return values.take(self._bearings if cells is None else self._bearings[cells])

    def rays(self, cells: tuple[np.ndarray, ...] | None = None) -> np.ndarray:
        return self.spread(np.arange(len(self._slots)), cells)

    def between(self, near: np.ndarray, far: np.ndarray) -> np.ndarray:
        return (self.ranges >= self.spread(near)) & (self.ranges < self.spread(far))

    def behind(self, chosen: np.ndarray) -> np.ndarray:
        """The cells that the chosen ones would hide."""
        cells = np.nonzero(chosen)
        ranges, rays = self.ranges[cells][:, None], self.rays(cells)[:, None]
        aside = np.abs(rays - np.arange(len(self._slots))) * BEARING_STEP * ranges
        return self.ranges > self.spread(np.where(aside < CELL, ranges, np.inf).min(axis=0))

    def sample(self, image: np.ndarray) -> np.ndarray:
        steps, rays = self.ranges / RANGE_STEP - 1, self.rays()
        return cv2.remap(self._scan.sample(image), steps, rays, cv2.INTER_NEAREST)
