"""What a metre of driving costs, on a coarse copy of part of the map."""

from dataclasses import dataclass

import cv2
import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.mapping.evidence import ORDINARY_COST, SURE, EvidenceMap
from povnav_planner.mapping.grid import CELL, Window, cells_of
from povnav_planner.povnav.hog import COMFORT
from povnav_planner.scales import NEARBY, SIGHT

STRIDE = 4
NODE = STRIDE * CELL
# Ordinary ground costs 1.
TRAIL_COST, UNSEEN_COST = 0.1, 1.3
CROWDING_COST = 3.0
PEOPLE_COST = 6.0  # where they stand. They may walk on, so they close no way.


@dataclass(frozen=True)
class CostGrid:
    """Nodes are indexed [y, x]. An infinite cost cannot be passed."""

    origin: np.ndarray
    costs: np.ndarray
    clearance: np.ndarray  # from what is surely blocked
    unseen_beside: np.ndarray  # near the robot: farther ground will be looked at on the way

    def nodes(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return cells_of(points, self.origin, NODE, self.costs.shape)

    def by_shadows(self, robot: Robot) -> np.ndarray:
        """Where the robot would sweep what an obstacle has hidden, which may be more of it."""
        shadows = self.unseen_beside & (self.clearance < NEARBY)
        side = 2 * round(robot.turning_radius / NODE) + 1
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
        return np.asarray(cv2.dilate(shadows.view(np.uint8), disc) > 0)

    def near_people(self, people: np.ndarray, robot: Robot, settings: Settings) -> np.ndarray:
        """What it costs to come within their margin."""
        room = robot.width / 2 + settings.safety_margin + settings.people_margin
        return np.asarray(PEOPLE_COST * np.maximum(1 - self._distances_to(people) / room, 0) ** 2)

    def grazing(self, blind: np.ndarray, robot: Robot, settings: Settings) -> np.ndarray:
        """What it costs to touch unseen ground that is too near for a look. A trail is kept to."""
        touches = self._distances_to(blind) < robot.width / 2 + settings.safety_margin + CELL
        return np.asarray(CROWDING_COST * (touches & (self.costs > 3 / 4)))

    def _distances_to(self, points: np.ndarray) -> np.ndarray:
        empty, (rows, columns) = np.ones(self.costs.shape, np.uint8), self.nodes(points)
        inside = np.hypot(*(self.origin + NODE * np.c_[columns, rows] - points).T) < NODE
        empty[rows[inside], columns[inside]] = 0
        return np.asarray(NODE * cv2.distanceTransform(empty, cv2.DIST_L2, 5))

    def offsets(self, point: np.ndarray) -> np.ndarray:
        return node_offsets(self.origin - point, self.costs.shape)


def node_offsets(first: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Of every node from some point, as complex numbers, given the first one's."""
    (rows, columns), (x, y) = shape, first
    return np.add.outer(1j * (y + NODE * np.arange(rows)), x + NODE * np.arange(columns))


def cost_grid(
    ground: EvidenceMap,
    window: Window,
    here: np.ndarray,
    robot: Robot,
    settings: Settings,
    is_last_stretch: bool,
) -> CostGrid:
    odds = ground.odds[window]
    pooled = cv2.dilate(odds, np.ones((2, 2), np.uint8), anchor=(0, 0))[::2, ::2]

    def clearance_from(blocked: np.ndarray) -> np.ndarray:
        distances = cv2.distanceTransform((~blocked).view(np.uint8), cv2.DIST_L2, 5)
        return 2 * CELL * np.minimum(distances[:: STRIDE // 2, :: STRIDE // 2], len(odds))

    # From afar, scattered trunks and falling ground look like a wall. That is dear, but no more.
    clearance, sure_clearance = (clearance_from(pooled > least) for least in (0, SURE))
    passable = robot.width / 2 + settings.safety_margin + CELL
    comfortable = passable + COMFORT

    def crowding(distances: np.ndarray) -> np.ndarray:
        return np.clip((comfortable - distances) / (comfortable - passable), 0, 1) ** 2

    # Blurred, so that the middle of a trail is cheapest.
    saving = cv2.blur(ground.saving[window][::STRIDE, ::STRIDE], (5, 5))
    costs = 1 - (1 - TRAIL_COST) / ORDINARY_COST * saving
    unseen, origin = odds[::STRIDE, ::STRIDE] == 0, ground.grid.origin(window) + CELL / 2
    costs[unseen] = UNSEEN_COST
    beside = unseen & (np.abs(node_offsets(origin - here, costs.shape)) < SIGHT)
    costs += crowding(clearance) + CROWDING_COST * crowding(sure_clearance)
    # Where a trail's hedge leaves the view, it has not ended. But then it is always cheaper
    # to leave the trail a little later, which near the goal would lead past it.
    if not is_last_stretch:
        costs += CROWDING_COST * max(float(saving.max()), 0.0) / ORDINARY_COST * beside
    costs[sure_clearance < passable] = np.inf
    return CostGrid(origin, costs, sure_clearance, beside)
