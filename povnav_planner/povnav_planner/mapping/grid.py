"""Where the cells of a square grid lie, as it follows the robot."""

import numpy as np
from numpy.typing import ArrayLike

from povnav_planner.geometry import clamp

CELL = 0.05
SIDE = 1600
Window = tuple[slice, slice]


class Grid:
    """Cells are indexed [y, x] in the odometry frame."""

    def __init__(self, centre: ArrayLike) -> None:
        self._corner = self._corner_for(centre)

    @staticmethod
    def _corner_for(centre: ArrayLike) -> np.ndarray:
        # Whole metres, so that the route's coarser cells stay where they are.
        return np.rint(np.rint(np.asarray(centre)) / CELL) - SIDE // 2

    def follow(self, centre: ArrayLike) -> np.ndarray | None:
        """Recentre if need be, and then return by how many cells in x and y."""
        shift = self._corner_for(centre) - self._corner
        if np.abs(shift).max() < SIDE / 6:
            return None
        self._corner = self._corner + shift
        return shift

    def cells(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # An axis at a time: NumPy is slow to broadcast over a last axis of two.
        x, y = (points[..., axis] / CELL + (0.5 - self._corner[axis]) for axis in (0, 1))
        rows, columns = (np.minimum(np.maximum(axis, 0), SIDE - 1).astype(int) for axis in (y, x))
        return rows, columns

    def window(self, points: ArrayLike, margin: float = 0.0, stride: int = 1) -> Window:
        """The cells round these points, in whole blocks of `stride`."""

        def span(values: np.ndarray, corner: float) -> slice:
            ends = float(values.min()) - margin, float(values.max()) + margin
            first, last = (int(clamp(round(end / CELL) - corner, 0, SIDE - 1)) for end in ends)
            return slice(first - first % stride, last - last % stride + stride)

        x, y = np.reshape(points, (-1, 2)).T
        return span(y, self._corner[1]), span(x, self._corner[0])

    def origin(self, window: Window) -> np.ndarray:
        """The centre of the window's first cell."""
        return (self._corner + np.array([window[1].start, window[0].start])) * CELL


def shift_in_place(layer: np.ndarray, shift: np.ndarray) -> None:
    """For a layer whose window on the world has moved by this many cells. New cells are zero."""

    def overlap(cells: float) -> slice:
        return slice(int(clamp(cells, 0, SIDE)), int(clamp(SIDE + cells, 0, SIDE)))

    across, down = shift
    kept = layer[overlap(down), overlap(across)].copy()
    layer.fill(0)
    layer[overlap(-down), overlap(-across)] = kept
