"""What may stand between the robot and the bottom edge of its image."""

import numpy as np

from povnav_planner.geometry import Pose, Robot
from povnav_planner.grid import CELL
from povnav_planner.ground_map import CLOSE, LOCATED, GroundMap
from povnav_planner.horizon import Horizon
from povnav_planner.movers import Movers

NUDGES = 2 * CELL * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])


class BlindZone:
    def __init__(self, ground: GroundMap, movers: Movers, robot: Robot, margin: float) -> None:
        self._ground, self._movers, self._robot = ground, movers, robot
        self._turning_room = robot.turning_radius + margin + CELL

    def doubts(self, horizon: Horizon, lasting: np.ndarray, pose: Pose) -> np.ndarray:
        """An obstacle with its foot out of view, and not remembered, may be anywhere nearer."""
        ground, movers = self._ground, self._movers
        rays = np.flatnonzero(horizon.too_close)
        if not len(rays):
            movers.in_blind_zone = False
            return np.empty((0, 2))
        body = horizon.points((horizon.near[rays, None] + 3 * CELL) * np.linspace(0, 1, 24), rays)
        world = pose.to_world(body)
        around = ground.grid.cells(world[:, :, None] + NUDGES)
        remembered = ground.blocked[around]
        unexplained = ~remembered.any(axis=(1, 2))
        located = (remembered & (ground.evidence[around] == LOCATED)).any(axis=(1, 2))
        rooted = (remembered & ~ground.once_empty[around]).any(axis=(1, 2))
        new = unexplained & ground.was_free(world[:, -1])
        # What runs off the side of the image, clear of the lane, is a verge.
        in_lane = np.abs(body[:, -1, 1]) < self._robot.width / 2
        in_front = in_lane | ~horizon.too_close_from_a_side[rays]
        may_move = in_front & ~rooted
        movers.in_blind_zone = bool(
            may_move.sum() > in_front.sum() / 2 and (movers.near or (new & in_front).any())
        )

        beyond_turning = np.linalg.norm(body, axis=-1) > self._turning_room
        confirmed = np.isin(rays, lasting) & in_front & ~located
        ground.block_unless_ever_free(world[beyond_turning & confirmed[:, None]], CLOSE)
        outside = self._robot.distance(body[..., 0], body[..., 1]) > 0
        doubtful = new | in_front & (unexplained | movers.in_blind_zone)
        return np.asarray(world[outside & doubtful[:, None]])
