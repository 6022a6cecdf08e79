"""Where the cells of a square grid lie, as it follows the robot."""

import cv2
import numpy as np

from povnav_planner.geometry import Pose, clamp

CELL = 0.05
HALF_CELLS = 200
SIDE = 2 * HALF_CELLS + 1
RECENTRE_CELLS = 20  # even, so that the route's coarser cells stay where they are
SUBPIXEL_BITS = 4


class Grid:
    """Cells are indexed [y, x] in the odometry frame."""

    def __init__(self, pose: Pose) -> None:
        self._centre = np.zeros(2)
        self.follow(pose)

    @property
    def origin(self) -> np.ndarray:
        """The centre of cell [0, 0]."""
        return np.asarray((self._centre - HALF_CELLS) * CELL)

    def follow(self, pose: Pose) -> np.ndarray:
        """Recentre, and return by how many cells in x and y."""
        before = self._centre
        self._centre = np.rint(np.array(pose[:2]) / (CELL * RECENTRE_CELLS)) * RECENTRE_CELLS
        return self._centre - before

    def around(self, pose: Pose, reach: float) -> tuple[slice, slice]:
        return self.window(np.array([(-reach, -reach), (reach, reach)]) + pose[:2])

    def cells(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # An axis at a time: NumPy is slow to broadcast over a last axis of two.
        x, y = (
            np.rint(points[..., axis] / CELL) + (HALF_CELLS - self._centre[axis]) for axis in (0, 1)
        )
        rows, columns = (np.minimum(np.maximum(axis, 0), SIDE - 1).astype(int) for axis in (y, x))
        return rows, columns

    def window(self, points: np.ndarray) -> tuple[slice, slice]:
        def span(axis: int) -> slice:
            ends = points[..., axis].min(), points[..., axis].max()
            offset = HALF_CELLS - self._centre[axis]
            first, last = (int(clamp(round(end / CELL) + offset, 0, SIDE - 1)) for end in ends)
            return slice(first, last + 1)

        return span(1), span(0)

    def cover(self, polygon: np.ndarray) -> tuple[tuple[slice, slice], np.ndarray]:
        """A window of the grid, and which of its cells the polygon covers."""
        window = self.window(polygon)
        covered = np.zeros([axis.stop - axis.start for axis in window], np.uint8)
        corners = (polygon - self.origin) / CELL - (window[1].start, window[0].start)
        fixed_point = np.rint(corners * 2**SUBPIXEL_BITS).astype(np.int32)
        cv2.fillPoly(covered, [fixed_point], 1, shift=SUBPIXEL_BITS)
        return window, covered.view(bool)


def shifted(grid: np.ndarray, across: float, down: float, fill: float) -> np.ndarray:
    """A square grid whose window on the world has moved by this many cells."""
    side = len(grid)

    def overlap(shift: float) -> slice:
        return slice(int(clamp(shift, 0, side)), int(clamp(side + shift, 0, side)))

    moved = np.full_like(grid, fill)
    moved[overlap(-down), overlap(-across)] = grid[overlap(down), overlap(across)]
    return moved
