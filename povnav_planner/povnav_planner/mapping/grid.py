"""Where the cells of a square grid lie, as it follows the robot."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from povnav_planner.geometry import clamp

CELL = 0.05
SIDE = 1600
Cells = tuple[np.ndarray, np.ndarray]
Window = tuple[slice, slice]


class Grid:
    """Cells are indexed [y, x] in the odometry frame."""

    def __init__(self, centre: ArrayLike) -> None:
        self._corner = self._corner_for(centre)
        self._visited = np.asarray(centre), np.asarray(centre)

    @staticmethod
    def _corner_for(centre: ArrayLike) -> np.ndarray:
        # Whole metres, so that the route's coarser cells stay where they are.
        return np.rint(np.rint(np.asarray(centre)) / CELL) - SIDE // 2

    def follow(self, centre: ArrayLike, reach: float, layers: Iterable[np.ndarray]) -> None:
        """Recentre the layers if need be. Nothing is ever written beyond `reach` of a centre."""
        self._visited = np.minimum(self._visited[0], centre), np.maximum(self._visited[1], centre)
        corner = self._corner_for(centre)
        if np.abs(corner - self._corner).max() < SIDE / 6:
            return
        # Most of a layer is untouched memory, which is slow to copy.
        used, (across, down) = self.window(self._visited, reach), corner - self._corner
        rows, columns = _moved(used[0], down), _moved(used[1], across)
        for layer in layers:
            kept = layer[rows[0], columns[0]].copy()
            layer[used] = 0
            layer[rows[1], columns[1]] = kept
        self._corner = corner

    def cells(self, points: np.ndarray) -> Cells:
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


def _moved(span: slice, shift: float) -> tuple[slice, slice]:
    """The part of a span that stays on the grid as that moves on: where it was, and where it is."""
    first, last = (int(clamp(end - shift, 0, SIDE)) for end in (span.start, span.stop))
    back = int(shift) if first < last else 0
    return slice(first + back, last + back), slice(first, last)
