"""Where a trail goes on."""

import cv2
import numpy as np

from povnav_planner.geometry import Pose, directions
from povnav_planner.mapping.evidence import ORDINARY_COST, EvidenceMap
from povnav_planner.routing.costs import NODE, STRIDE, TRAIL_COST, node_offsets
from povnav_planner.scales import SIGHT

_STEP = 2 * NODE
_LINES = _STEP * np.arange(1, 13)[:, None, None] * directions(np.radians(np.arange(0, 360, 6)))


def trail_exit(ground: EvidenceMap, here: np.ndarray, goal: np.ndarray) -> np.ndarray:
    """How far it pays to keep to the trail in sight before striking out for a distant goal.

    The search's eight directions would see no gain in a trail that runs nearly across its way.
    """
    points = here + _LINES
    costs = TRAIL_COST + (1 - TRAIL_COST) * ground.ground_cost(points)
    totals = _STEP * np.cumsum(costs, axis=0) + np.hypot(*(points - goal).T).T
    pays = totals.min() < np.hypot(*(goal - here)) - _STEP / 2
    return points.reshape(-1, 2)[totals.argmin()] if pays else here


def next_on_trail(ground: EvidenceMap, pose: Pose) -> np.ndarray | None:
    """The middle of the trail, as far ahead of this pose as it is known to go on."""
    here = np.array(pose[:2])
    window = ground.grid.window(here, SIGHT + 1, STRIDE)
    odds, saving = (layer[window][::STRIDE, ::STRIDE] for layer in (ground.odds, ground.saving))
    offsets = node_offsets(ground.grid.origin(window) - here, odds.shape)
    distances, bearings = np.abs(offsets), np.abs(np.angle(offsets * np.exp(-1j * pose.yaw)))
    trail = (saving > ORDINARY_COST / 2) & (odds < 0)
    # The ground round the robot is out of view, and joins it to the trail.
    underfoot = distances < SIGHT / 2
    ahead = trail & (distances < SIGHT) & (bearings < np.pi / 2)
    _, regions = cv2.connectedComponents((ahead | underfoot).view(np.uint8))
    joined = ahead & (regions == regions.flat[distances.argmin()]) & ~underfoot
    open_ended = (odds == 0) | (trail & (distances >= SIGHT))
    frontier = joined & cv2.dilate(open_ended.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    if not frontier.any():
        return None
    from_verge = NODE * cv2.distanceTransform((trail | (odds == 0)).view(np.uint8), cv2.DIST_L2, 5)
    merit = np.where(frontier, distances + 2 * np.minimum(from_verge, 1) - bearings / 2, -np.inf)
    best = offsets.flat[merit.argmax()]
    return here + np.array([best.real, best.imag])
