"""A search over the map, which tells the POG which way leads to the goal."""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import Pose, distances_to_segment
from povnav_planner.mapping.evidence import EvidenceMap
from povnav_planner.navigation.navigator import Target
from povnav_planner.routing.costs import NODE, STRIDE, CostGrid, cost_grid
from povnav_planner.routing.trail import trail_exit
from povnav_planner.scales import LOOKAHEAD, SIGHT

SEARCH_PERIOD = 0.45
# A farther goal is stood in for by a point this far beyond the nearest approach.
REACH = 2 * LOOKAHEAD
HINT_WORTH = 5.0  # metres of driving, to pass a metre nearer to a waypoint
_ALONG_A_LINE = (np.arange(48)[:, None] + 0.5) / 48


class Router:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._searched_at = -math.inf
        self._target: Target | None = None
        self.aim = np.zeros(2)  # the point that the POG stands for
        self.route = np.empty((0, 2))
        self.gets_there = True  # otherwise the route ends as near as is safe

    def update(
        self,
        ground: EvidenceMap,
        robot: Robot,
        pose: Pose,
        stamp: float,
        target: Target,
        refused: Iterable[np.ndarray],
        blind: np.ndarray,
        people: np.ndarray,
    ) -> None:
        """The guard judges more finely than this grid, and a place that it `refused` is dear."""
        same = self._target is not None and self._target.serial == target.serial
        if same and stamp - self._searched_at < SEARCH_PERIOD:
            return
        self._searched_at, self._target = stamp, target
        here, base = np.array(pose[:2]), target.nearest_approach
        if math.dist(base, target.point) > REACH and math.dist(base, here) < 1:
            base = trail_exit(ground, here, target.point)
        distance = math.dist(base, target.point)
        wanted = base + (target.point - base) * min(1, REACH / max(distance, NODE))
        is_last_stretch = distance <= REACH and target.is_goal
        # Only the surroundings of the last route are searched, while they hold a way.
        covered, margin = np.vstack([here, wanted, *([self.route] if same else [])]), SIGHT
        while True:
            window = ground.grid.window(covered, margin, STRIDE)
            grid = cost_grid(ground, window, here, robot, self._settings, is_last_stretch)
            self._confine(grid, pose, target, robot)
            if margin > 2 * self._settings.detour_limit or not _may_join_outside(
                grid, here, wanted
            ):
                break
            margin *= 2
        if len(blind):
            grid.costs[...] += grid.grazing(blind, robot, self._settings)
        if len(people):
            grid.costs[...] += grid.near_people(people, robot, self._settings)
        for place in refused:
            grid.costs[np.abs(grid.offsets(place)) < robot.width / 2] += HINT_WORTH
        if is_hint := target.is_hint and distance <= REACH:
            grid.costs[grid.by_shadows(robot)] += 2 * HINT_WORTH  # no hint is worth that risk
        self._search(grid, pose, wanted, is_hint)
        self.aim = self._farthest_in_line(grid, here)

    def _farthest_in_line(self, grid: CostGrid, here: np.ndarray) -> np.ndarray:
        """The farthest point of the route that a straight line reaches as cheaply.

        Lines, and not the route's own steps, so that the grid's directions do not show.
        """
        ahead, distances = self.route, np.hypot(*(self.route - here).T)
        costs = np.minimum(grid.costs[grid.nodes(ahead)], 1e6)
        steps = np.append(distances[0], np.hypot(*(ahead[1:] - ahead[:-1]).T))
        ends = np.minimum((1.25 ** np.arange(7, 21)).astype(int), len(ahead) - 1)
        lines = here + (ahead[ends] - here)[:, None] * _ALONG_A_LINE
        straight = grid.costs[grid.nodes(lines)].mean(axis=1) * distances[ends]
        good = straight <= np.cumsum(steps * costs)[ends] + NODE
        return ahead[ends[np.flatnonzero(good).max(initial=0)]]

    def _confine(self, grid: CostGrid, pose: Pose, target: Target, robot: Robot) -> None:
        """Close what is beyond the detour limit, and open a way out for a robot in a tight spot."""
        here, limit = np.array(pose[:2]), self._settings.detour_limit
        rows, columns = np.array(grid.costs.shape) - 1
        corners = grid.origin + NODE * np.array([(0, 0), (columns, 0), (0, rows), (columns, rows)])
        if distances_to_segment(corners, target.origin, target.point).max() > limit:
            nodes = grid.offsets(np.zeros(2))[..., None].view(float)
            grid.costs[distances_to_segment(nodes, target.origin, target.point) > limit] = np.inf
        start = grid.nodes(here)
        if np.isinf(grid.costs[start]):
            no_tighter = grid.clearance >= grid.clearance[start]
            way_out = no_tighter & (np.abs(grid.offsets(here)) < robot.length)
            grid.costs[way_out & np.isinf(grid.costs)] = 2 * HINT_WORTH

    def _search(self, grid: CostGrid, pose: Pose, wanted: np.ndarray, is_hint: bool) -> None:
        here = np.array(pose[:2])
        start, end = grid.nodes(here), grid.nodes(wanted)
        costs = grid.costs.copy()
        # Turning takes time too, which keeps the robot to the side that it has chosen.
        offsets = grid.offsets(here)
        nearby = np.abs(offsets) < 1
        costs[nearby] += 1 - np.cos(np.angle(offsets[nearby]) - pose.yaw)
        search = MCP_Geometric(costs)
        totals = NODE * search.find_costs([start], [end])[0]
        node = end
        if is_hint or np.isinf(totals[end]):
            misses = np.abs(grid.offsets(wanted))
            if is_hint:
                scores = totals + HINT_WORTH * misses
            else:
                # What bars the way is watched from clear of the blind zone.
                nearest = np.where(np.isinf(totals), np.inf, misses).argmin()
                from_barrier = np.minimum(np.abs(offsets - offsets.flat[nearest]) + 1 / 2, misses)
                scores = totals / HINT_WORTH + np.abs(from_barrier - SIGHT)
            node = np.unravel_index(scores.argmin(), scores.shape)
        self.route = grid.origin + NODE * np.array(search.traceback(node))[:, ::-1]
        self.gets_there = math.dist(self.route[-1], wanted) < NODE or bool(node == end)
        if self.gets_there:
            self.route[-1] = wanted


def _may_join_outside(grid: CostGrid, here: np.ndarray, there: np.ndarray) -> bool:
    """Whether two places are apart in this grid, but both open towards its border."""
    _, regions = cv2.connectedComponents(np.isfinite(grid.costs).view(np.uint8))
    ours, theirs = regions[grid.nodes(here)], regions[grid.nodes(there)]
    if ours == theirs or not theirs:
        return False
    border = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    return ours in border and theirs in border
