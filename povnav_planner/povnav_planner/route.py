"""A search over the memory, which tells the POG which way leads to the goal."""

import math
from collections import deque

import cv2
import numpy as np
from skimage.graph import MCP_Geometric

from povnav_planner.geometry import Pose, Robot
from povnav_planner.grid import CELL, SIDE, shifted
from povnav_planner.ground_map import CLOSE, DISTANT, HIDDEN
from povnav_planner.horizon import MAX_RANGE, Horizon
from povnav_planner.memory import Memory

STRIDE = 2
NODE = STRIDE * CELL
REACH = 8.5  # a farther goal is stood in for by the point this far towards it
NEAR_MISS = 2.0  # a goal that seems blocked is approached this closely, for a better look
COMFORT = 0.5  # beyond the turning circle, more clearance earns nothing
CROWDING_COST = 3.0
NO_TURNING_COST = 6.0
DISTANT_COST = 1.0
UNSEEN_COST = 2.0
TURNING_BACK_COST = 1.0
THICKET_COST, SUSPICION_RANGE = 5.0, 4.0
STALL_COST, STALL_RADIUS = 8.0, 0.5
LOYALTY = 0.9  # the last route is cheaper, so that the robot keeps to one side of a tree
MIN_LOOKAHEAD, MAX_LOOKAHEAD = 0.4, 4.0
SHORTCUT_SLACK = 1.02
ALONG_A_LINE = np.linspace(0, 1, 32)[:, None]


def _clearance(blocked: np.ndarray) -> np.ndarray:
    free = (~blocked).view(np.uint8)
    return CELL * cv2.distanceTransform(free, cv2.DIST_L2, 5)[::STRIDE, ::STRIDE]


class Router:
    def __init__(self, robot: Robot, margin: float) -> None:
        self._robot = robot
        self._passable = robot.width / 2 + margin + CELL / 2
        self._turnable = robot.turning_radius + margin + CELL / 2
        self._comfortable = robot.turning_radius + COMFORT
        self._stalls: deque[np.ndarray] = deque(maxlen=20)
        self._origin, self._costs = np.zeros(2), np.ones((SIDE // STRIDE + 1,) * 2)
        self._suspicion = np.zeros_like(self._costs)
        self.route = np.empty((0, 2))

    def avoid(self, point: np.ndarray) -> None:
        """Make a place where the robot stalled dearer."""
        self._stalls.append(point)

    def search(
        self, memory: Memory, horizon: Horizon, pose: Pose, goal: np.ndarray, unevenness: float
    ) -> None:
        """Set the route, which is empty if there is none. Unseen ground is passable."""
        across, down = np.rint((memory.origin - self._origin) / NODE)
        self._origin, self._suspicion = memory.origin, shifted(self._suspicion, across, down, 0)
        clearance, near_clearance, sure_clearance = (
            _clearance(memory.blocked_by(evidence)) for evidence in (DISTANT, HIDDEN, CLOSE)
        )
        start = self._node(np.array(pose[:2]))
        self._costs = self._cost_of(near_clearance, sure_clearance, pose, start)
        # From afar, scattered trunks and falling ground look like a wall. It earns no long detour.
        crowding = np.maximum(1 - clearance / self._comfortable, 0) * (clearance < near_clearance)
        self._costs += DISTANT_COST * crowding
        self._suspect_thickets(horizon, pose)
        self._costs += THICKET_COST * self._suspicion * memory.never_free(STRIDE)
        if unevenness:  # a crest hides the feet of trees, which then stand on unseen ground
            nearness = 1 - _clearance(memory.never_free(1)) / (self._turnable + COMFORT)
            self._costs += UNSEEN_COST * unevenness * np.maximum(nearness, 0)
        _, regions = cv2.connectedComponents(np.isfinite(self._costs).view(np.uint8))
        target = self._target(regions == regions[start], clearance >= self._turnable, pose, goal)
        if target is None:
            self.route = np.empty((0, 2))
            return
        search = MCP_Geometric(self._costs * self._preferences(pose))
        search.find_costs([start], [target])
        self.route = self._origin + NODE * np.array(search.traceback(target))[:, ::-1]
        if math.dist(self.route[-1], goal) < NODE:
            self.route[-1] = goal

    def aim(self, pose: Pose) -> np.ndarray:
        """The farthest point of the route that a straight line reaches as cheaply."""
        here = np.array(pose[:2])
        nearest = np.linalg.norm(self.route - here, axis=1).argmin()
        ahead = self.route[nearest : nearest + round(MAX_LOOKAHEAD / NODE)]
        steps = np.linalg.norm(np.diff(ahead, axis=0, prepend=here[None]), axis=1)
        by_route = np.cumsum(steps * self._costs[self._nodes(ahead)])
        distances = np.linalg.norm(ahead - here, axis=1)
        lines = here + (ahead - here)[:, None] * ALONG_A_LINE
        straight = np.minimum(self._costs[self._nodes(lines)], 1e6).mean(axis=1) * distances
        good = (straight <= SHORTCUT_SLACK * by_route) | (distances < MIN_LOOKAHEAD)
        return np.asarray(ahead[np.flatnonzero(good).max(initial=0)])

    def _cost_of(
        self, clearance: np.ndarray, sure_clearance: np.ndarray, pose: Pose, start: tuple[int, int]
    ) -> np.ndarray:
        comfortable = self._comfortable
        crowding = np.maximum(comfortable - clearance, 0) / (comfortable - self._passable)
        cramping = np.maximum(self._turnable - clearance, 0) / (self._turnable - self._passable)
        costs = 1 + CROWDING_COST * crowding**2 + NO_TURNING_COST * cramping
        impassable = sure_clearance < self._passable
        # A robot that is already too close to something may still move away from it.
        window, offsets = self._around(np.array(pose[:2]), self._robot.length / 2)
        impassable[window] &= sure_clearance[window] < sure_clearance[start]
        for stall in self._stalls:
            window, offsets = self._around(stall, STALL_RADIUS)
            costs[window] += STALL_COST * np.maximum(1 - np.abs(offsets) / STALL_RADIUS, 0)
        costs[impassable] = np.inf
        return np.asarray(costs)

    def _suspect_thickets(self, horizon: Horizon, pose: Pose) -> None:
        """A thicket probably goes on where it leaves the view, and the nearer, the likelier.

        Suspicion only grows: were it to follow the view, the robot would turn to and fro.
        """
        window, offsets = self._around(np.array(pose[:2]), SUSPICION_RANGE)
        from_robot = offsets * np.exp(-1j * pose.yaw)
        for side, point in horizon.thickets_at_the_sides():
            beside = side * np.angle(from_robot) > side * math.atan2(point[1], point[0])
            beside &= side * from_robot.imag > self._robot.width / 2
            beside &= np.abs(offsets) < SUSPICION_RANGE
            nearness = max(1 - math.hypot(*point) / MAX_RANGE, 0)
            self._suspicion[window] = np.maximum(self._suspicion[window], nearness**2 * beside)

    def _preferences(self, pose: Pose) -> np.ndarray:
        factors = np.ones(self._costs.shape)
        factors[self._nodes(self.route)] = LOYALTY
        window, offsets = self._around(np.array(pose[:2]), 1.0)
        backwardness = (1 - np.cos(np.angle(offsets) - pose.yaw)) / 2
        factors[window] *= 1 + TURNING_BACK_COST * backwardness * (np.abs(offsets) < 1.0)
        return factors

    def _target(
        self, reachable: np.ndarray, roomy: np.ndarray, pose: Pose, goal: np.ndarray
    ) -> tuple[int, int] | None:
        offset = goal - pose[:2]
        distant = np.abs(offset).max() > REACH
        wanted = self._node(pose[:2] + offset * REACH / np.abs(offset).max() if distant else goal)
        if reachable[wanted]:
            return wanted
        nodes = np.argwhere(reachable & roomy)
        misses = NODE * np.linalg.norm(nodes - wanted, axis=1)
        if distant:
            outward = NODE * np.abs(nodes - self._node(np.array(pose[:2]))).max(axis=1)
            acceptable = outward >= REACH - NODE
        else:
            acceptable = misses <= NEAR_MISS
        if not acceptable.any():
            return None
        row, column = nodes[acceptable][misses[acceptable].argmin()]
        return int(row), int(column)

    def _around(self, centre: np.ndarray, reach: float) -> tuple[tuple[slice, slice], np.ndarray]:
        """A window of nodes, with their offsets from the centre as complex numbers."""
        (top, left), (bottom, right) = self._node(centre - reach), self._node(centre + reach)
        x, y = self._origin - centre
        xs, ys = x + NODE * np.arange(left, right + 1), y + NODE * np.arange(top, bottom + 1)
        return (slice(top, bottom + 1), slice(left, right + 1)), xs + 1j * ys[:, None]

    def _nodes(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        last = self._costs.shape[0] - 1
        x, y = (np.rint((points[..., axis] - self._origin[axis]) / NODE) for axis in (0, 1))
        rows, columns = (np.minimum(np.maximum(axis, 0), last).astype(int) for axis in (y, x))
        return rows, columns

    def _node(self, point: np.ndarray) -> tuple[int, int]:
        row, column = self._nodes(point)
        return int(row), int(column)
