"""What only depth showed is cleared only by depth that would have shown it again."""

import numpy as np

from povnav_planner.mapping.fan import Fan
from povnav_planner.mapping.grid import CELL, Cells, Grid
from povnav_planner.mapping.observation import MAX_RANGE
from povnav_planner.mapping.sightlines import Profiles
from povnav_planner.povnav.horizon import Horizon
from povnav_planner.scales import SAME_THING


class DepthMarks:
    def __init__(self, grid: Grid) -> None:
        # Both in cells: the farthest range that a mark showed from, and its height.
        self._shown_from, self._height = grid.layer(np.uint8), grid.layer(np.int8)

    def note(self, horizon: Horizon, feet: Cells, rays: np.ndarray) -> None:
        cells = feet[0][rays], feet[1][rays]
        self._shown_from[cells] = np.maximum(self._shown_from[cells], horizon.far[rays] / CELL)
        heights = np.asarray(horizon.unmasked_height)[rays]
        self._height[cells] = heights.clip(-MAX_RANGE, MAX_RANGE) / CELL

    def note_hollows(self, fan: Fan, hollows: np.ndarray) -> None:
        shown_from = self._shown_from[fan.window]
        shown_from[hollows] = np.maximum(shown_from[hollows], fan.ranges[hollows] / CELL)

    def spare(
        self, fan: Fan, free: np.ndarray, profiles: Profiles | None, odds: np.ndarray
    ) -> None:
        """Take from the fan's `free` cells those that this view could not have shown."""
        shown_from = self._shown_from[fan.window]
        if not shown_from.any():
            return
        cells = np.divmod(np.flatnonzero(free & (shown_from > 0)), free.shape[1])
        if profiles is None or not len(cells[0]):
            free[cells] = False
            return
        ranges, heights = fan.ranges[cells], CELL * self._height[fan.window][cells]
        covered = profiles.cover(fan.rays(cells).astype(int), ranges, heights)
        free[cells] = covered & (ranges < CELL * shown_from[cells] + SAME_THING / 2)
        shown_from[cells] *= odds[fan.window][cells] > 0
