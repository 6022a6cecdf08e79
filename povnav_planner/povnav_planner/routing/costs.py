"""What a metre of driving costs, on a coarse copy of part of the map."""

from dataclasses import dataclass

import cv2
import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.mapping.evidence import ORDINARY_COST, SURE, EvidenceMap
from povnav_planner.mapping.grid import CELL, Window
from povnav_planner.povnav.hog import COMFORT

STRIDE = 4
NODE = STRIDE * CELL
# Ordinary ground costs 1.
TRAIL_COST, UNSEEN_COST = 0.1, 1.3
BESIDE = 3.0  # metres from the robot
CROWDING_COST = 3.0


@dataclass(frozen=True)
class CostGrid:
    """Nodes are indexed [y, x]. An infinite cost cannot be passed."""

    origin: np.ndarray
    costs: np.ndarray
    clearance: np.ndarray  # from what is surely blocked
    odds: np.ndarray

    def nodes(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y = ((points[..., axis] - self.origin[axis]) / NODE + 0.5 for axis in (0, 1))
        rows, columns = (
            np.minimum(np.maximum(axis, 0), size - 1).astype(int)
            for axis, size in zip((y, x), self.costs.shape, strict=True)
        )
        return rows, columns

    def beside_shadows(self, robot: Robot) -> np.ndarray:
        """Where the robot would sweep the strips that obstacles have hidden from every view."""
        side = 2 * round(robot.turning_radius / NODE) + 1
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
        unseen, marked = (self.odds == 0).view(np.uint8), self.odds > 0
        outlying = cv2.dilate(cv2.morphologyEx(unseen, cv2.MORPH_OPEN, disc), disc)
        strips = unseen > outlying
        _, parts = cv2.connectedComponents((strips | marked).view(np.uint8))
        shadows = strips & np.isin(parts, parts[marked])
        return np.asarray(cv2.dilate(shadows.view(np.uint8), disc) > 0)

    def offsets(self, point: np.ndarray) -> np.ndarray:
        """Of every node from the point, as complex numbers."""
        (rows, columns), (x, y) = self.costs.shape, self.origin - point
        return np.add.outer(1j * (y + NODE * np.arange(rows)), x + NODE * np.arange(columns))


def cost_grid(
    ground: EvidenceMap,
    window: Window,
    here: np.ndarray,
    robot: Robot,
    settings: Settings,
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
    unseen = odds[::STRIDE, ::STRIDE] == 0
    nodes = np.where(clearance < NODE / 2, 1, odds[::STRIDE, ::STRIDE])
    costs[unseen] = UNSEEN_COST
    costs += CROWDING_COST * (crowding(clearance) / 3 + crowding(sure_clearance))
    costs[sure_clearance < passable] = np.inf
    grid = CostGrid(ground.grid.origin(window) + CELL / 2, costs, sure_clearance, nodes)
    # Where a trail's hedge leaves the view, it has not ended.
    on_trail = max(float(saving.max()), 0.0) / ORDINARY_COST
    if on_trail:
        costs += CROWDING_COST * on_trail * (unseen & (np.abs(grid.offsets(here)) < BESIDE))
    return grid
