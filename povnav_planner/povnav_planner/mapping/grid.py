"""Where the cells of a square grid lie, as it follows the robot."""

import mmap

import cv2
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from povnav_planner.geometry import as_complex, as_points, clamp

CELL = 0.05
SIDE = 1600
Cells = tuple[np.ndarray, np.ndarray]
Window = tuple[slice, slice]
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def cells_of(points: np.ndarray, origin: np.ndarray, size: float, shape: tuple[int, ...]) -> Cells:
    """The nearest cells of a grid, of which the first is centred on `origin`."""
    steps = as_points((as_complex(points) - complex(*origin - size / 2)) * (1 / size)).astype(int)
    steps = np.maximum(steps, 0)
    return np.minimum(steps[..., 1], shape[0] - 1), np.minimum(steps[..., 0], shape[1] - 1)


class Grid:
    """Cells are indexed [y, x] in the odometry frame."""

    def __init__(self, centre: ArrayLike) -> None:
        self._corner = self._corner_for(centre)
        self._visited = np.asarray(centre), np.asarray(centre)
        self._layers: list[np.ndarray] = []

    def layer(self, dtype: DTypeLike) -> np.ndarray:
        """A value for each cell, at first 0, which stays with its ground as the grid moves."""
        # NumPy would ask for huge pages, and the first touch of each would stall a step.
        memory = mmap.mmap(-1, SIDE**2 * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
        self._layers.append(np.frombuffer(memory, dtype).reshape(SIDE, SIDE))
        return self._layers[-1]

    @staticmethod
    def _corner_for(centre: ArrayLike) -> np.ndarray:
        # Whole metres, so that the route's coarser cells stay where they are.
        return np.rint(np.rint(np.asarray(centre)) / CELL) - SIDE // 2

    def follow(self, centre: ArrayLike, reach: float) -> None:
        """Recentre the layers if need be. Nothing is ever written beyond `reach` of a centre."""
        self._visited = np.minimum(self._visited[0], centre), np.maximum(self._visited[1], centre)
        corner = self._corner_for(centre)
        if np.abs(corner - self._corner).max() < SIDE / 6:
            return
        # Most of a layer is untouched memory, which is slow to copy.
        used, (across, down) = self.window(self._visited, reach), corner - self._corner
        rows, columns = _moved(used[0], down), _moved(used[1], across)
        for layer in self._layers:
            kept = layer[rows[0], columns[0]].copy()
            layer[used] = 0
            layer[rows[1], columns[1]] = kept
        self._corner = corner

    def cells(self, points: np.ndarray) -> Cells:
        return cells_of(points, self._corner * CELL, CELL, (SIDE, SIDE))

    def window(self, points: ArrayLike, margin: float = 0.0, stride: int = 1) -> Window:
        """The cells round these points, in whole blocks of `stride`."""

        def span(values: list[float], corner: float) -> slice:
            ends = min(values) - margin, max(values) + margin
            first, last = (int(clamp(round(end / CELL) - corner, 0, SIDE - 1)) for end in ends)
            return slice(first - first % stride, last - last % stride + stride)

        (x, y), (left, top) = np.asarray(points).reshape(-1, 2).T.tolist(), self._corner.tolist()
        return span(y, top), span(x, left)

    def origin(self, window: Window) -> np.ndarray:
        """The centre of the window's first cell."""
        return (self._corner + np.array([window[1].start, window[0].start])) * CELL

    def outline(
        self, area: np.ndarray, window: Window, centre: tuple[float, ...], reach: float
    ) -> np.ndarray:
        """The centres of the cells on the rim of an area, as far as `reach` from `centre`."""
        cells = cv2.findNonZero(area.view(np.uint8) - cv2.erode(area.view(np.uint8), _CROSS))
        if cells is None:
            return np.empty((0, 2))
        points = CELL * as_complex(cells).ravel() + complex(*self.origin(window))
        return as_points(points[np.abs(points - complex(*centre)) < reach][:, None])


def _moved(span: slice, shift: float) -> tuple[slice, slice]:
    """The part of a span that stays on the grid as that moves on: where it was, and where it is."""
    first, last = (int(clamp(end - shift, 0, SIDE)) for end in (span.start, span.stop))
    back = int(shift) if first < last else 0
    return slice(first + back, last + back), slice(first, last)
