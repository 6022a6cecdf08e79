"""Entering each view in the map of the ground."""

import numpy as np

from povnav_planner.blind_zone import BlindZone
from povnav_planner.geometry import Pose, Robot, directions
from povnav_planner.grid import CELL
from povnav_planner.ground_map import CLOSE, DISTANT, HIDDEN, LOCATED, GroundMap
from povnav_planner.horizon import Horizon
from povnav_planner.movers import Movers
from povnav_planner.settings import Settings

MAX_HIDDEN_DEPTH = 0.7  # until its far side is seen, an obstacle is as deep as it is wide
HIDDEN_SHARES = np.linspace(0, 1, 14)
PITCH_DOUBT = 0.02  # a view clears nothing that this error in pitch could explain
NOD_BETWEEN_FRAMES = 0.05  # two sightings this far apart in pitch may be of one thing
HILL_AHEAD = 0.18  # a rise of 10°, on which a tree seems farther than it is
CONFIRMATION_WINDOW = 0.35  # seconds
CLOSE_RANGE_ERROR = 0.35  # a sighting is close if PITCH_DOUBT would move it less than this


class Memory(GroundMap):
    def __init__(self, robot: Robot, pose: Pose, stamp: float, settings: Settings) -> None:
        super().__init__(pose, stamp, settings.free_lifetime)
        self._robot = robot
        self.movers = Movers()
        self._blind_zone = BlindZone(self, self.movers, robot, settings.safety_margin)
        self._last_sightings = np.empty((0, 2))
        self.unconfirmed = np.empty((0, 2))  # what only the newest frame claims
        rim = (robot.turning_radius + CELL) * directions(np.linspace(0, 2 * np.pi, 33))
        window, disc = self.grid.cover(pose.to_world(rim))
        self.free_at[window][disc] = stamp

    def observe(self, horizon: Horizon, pose: Pose, stamp: float, slope: float) -> None:
        self.follow(pose)
        follows_on = 0 < stamp - self.now < CONFIRMATION_WINDOW
        self.now = stamp
        self.movers.observe(self, horizon, pose)
        sightings = pose.to_world(horizon.obstacles())
        # A blot stops the robot at once, but must last two frames to be remembered.
        sudden = follows_on & ~self.blocked[self.grid.cells(sightings)]
        sudden &= ~self._near_last_sightings(sightings, horizon)
        lasting = np.flatnonzero(horizon.blocked)[~sudden]
        doubts = self._blind_zone.doubts(horizon, lasting, pose)
        self.unconfirmed, self._last_sightings = np.vstack([sightings[sudden], doubts]), sightings

        self._clear_view(horizon, pose)
        close = horizon.range_error(PITCH_DOUBT) < CLOSE_RANGE_ERROR
        evidence = np.select([horizon.too_close, close], [CLOSE, LOCATED], DISTANT)[lasting]
        self.block(sightings[~sudden], evidence)
        depths = np.minimum(horizon.widths(horizon.blocked)[lasting], MAX_HIDDEN_DEPTH)
        # Beyond a crest the ground falls away, and what stands there is farther than it seems.
        depths += np.minimum(horizon.range_error(slope)[lasting], MAX_HIDDEN_DEPTH)
        behind = horizon.far[lasting, None] + depths[:, None] * HIDDEN_SHARES
        hidden = pose.to_world(horizon.points(behind, lasting))
        self.block_unless_ever_free(hidden[close[lasting]], HIDDEN)
        self.block_unless_ever_free(hidden[~close[lasting]], DISTANT)
        window, underneath = self.grid.cover(pose.to_world(self._robot.corners(CELL / 2)))
        self.free_at[window][underneath] = stamp
        self.blocked[window][underneath] = False

    def _clear_view(self, horizon: Horizon, pose: Pose) -> None:
        near_edge = horizon.points(horizon.near)

        def fan(far: np.ndarray) -> np.ndarray:
            far_edge = horizon.points(np.maximum(far, horizon.near))
            return pose.to_world(np.concatenate([near_edge, far_edge[::-1]]))

        if horizon.too_close.all():
            return
        # Shortening each ray to its neighbours keeps the fan's edges out of thin obstacles.
        padded = np.concatenate([horizon.far[:1], horizon.far, horizon.far[-1:]])
        far = np.minimum.reduce([padded[:-2], padded[1:-1], padded[2:]])
        window, free = self.grid.cover(fan(far))
        self.free_at[window][free] = self.now
        window, surely_free = self.grid.cover(fan(far - horizon.range_error(PITCH_DOUBT)))
        self.blocked[window] &= ~surely_free
        window, empty = self.grid.cover(fan(far / (1 + far * HILL_AHEAD / horizon.camera_height)))
        self.once_empty[window] |= empty

    def _near_last_sightings(self, sightings: np.ndarray, horizon: Horizon) -> np.ndarray:
        if not len(self._last_sightings):
            return np.zeros(len(sightings), bool)
        now, before = (points @ (1, 1j) for points in (sightings, self._last_sightings[::2]))
        tolerance = 0.1 + horizon.range_error(NOD_BETWEEN_FRAMES)[horizon.blocked]
        return np.asarray(np.abs(now[:, None] - before).min(axis=1) < tolerance)
