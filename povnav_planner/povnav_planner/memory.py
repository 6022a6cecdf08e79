"""A bounded grid of free, blocked and unseen ground that follows the robot."""

import cv2
import numpy as np

from povnav_planner.geometry import Pose, Robot, directions
from povnav_planner.grid import CELL, SIDE, Grid, shifted
from povnav_planner.horizon import Horizon
from povnav_planner.settings import Settings

MAX_HIDDEN_DEPTH = 0.7  # until its far side is seen, an obstacle is as deep as it is wide
PITCH_DOUBT = 0.02  # a view clears nothing that this error in pitch could explain
NOD_BETWEEN_FRAMES = 0.05  # two sightings this far apart in pitch may be of one thing
CONFIRMATION_WINDOW = 0.35  # seconds
MOVER_WIDTH, MOVER_RANGE, MOVER_LINGERS = 0.3, 2.5, 3.0  # metres, metres, seconds
MOVER_DEPTHS = np.array([0.08, 0.16, 0.24])
CLOSE_RANGE_ERROR = 0.35  # a sighting is close if PITCH_DOUBT would move it less than this
# How well a blocked cell was seen. The best is from close by, with its foot in view.
DISTANT, CLOSE, LOCATED = 1, 2, 3
NEVER = -np.inf
UNSEEN, FREE, BLOCKED = -1, 0, 100


class Memory:
    def __init__(self, robot: Robot, pose: Pose, stamp: float, settings: Settings) -> None:
        self._robot, self._free_lifetime = robot, settings.free_lifetime
        self._turning_room = robot.turning_radius + settings.safety_margin + CELL
        self._intruder = False  # something that moves is in the blind zone
        self._grid = Grid(pose)
        self._now, self._mover_at = stamp, NEVER
        self.blocked = np.zeros((SIDE, SIDE), bool)
        self._evidence = np.zeros((SIDE, SIDE), np.uint8)
        self._once_empty = np.zeros((SIDE, SIDE), bool)  # seen free by more than a nod explains
        self._free_at = np.full((SIDE, SIDE), NEVER)
        self._last_sightings = np.empty((0, 2))
        self.unconfirmed = np.empty((0, 2))  # what only the newest frame claims
        rim = (robot.turning_radius + CELL) * directions(np.linspace(0, 2 * np.pi, 33))
        window, disc = self._grid.cover(pose.to_world(rim))
        self._free_at[window][disc] = stamp

    @property
    def origin(self) -> np.ndarray:
        return self._grid.origin

    @property
    def someone_is_about(self) -> bool:
        return self._intruder or self._now - self._mover_at < MOVER_LINGERS

    def observe(self, horizon: Horizon, pose: Pose, stamp: float) -> None:
        self._follow(pose)
        follows_on = 0 < stamp - self._now < CONFIRMATION_WINDOW
        self._now = stamp
        sightings = pose.to_world(horizon.obstacles())
        # A blot stops the robot at once, but must last two frames to be remembered.
        sudden = follows_on & ~self.blocked[self._grid.cells(sightings)]
        sudden &= ~self._near_last_sightings(sightings, horizon)
        lasting = np.flatnonzero(horizon.blocked)[~sudden]
        doubts = self._blind_zone_doubts(horizon, lasting, pose)
        self.unconfirmed, self._last_sightings = np.vstack([sightings[sudden], doubts]), sightings

        self._notice_movers(horizon, pose)
        self._clear_view(horizon, pose)
        close = horizon.range_error(PITCH_DOUBT) < CLOSE_RANGE_ERROR
        evidence = np.select([horizon.too_close, close], [CLOSE, LOCATED], DISTANT)[lasting]
        self.block(sightings[~sudden], evidence)
        depths = np.minimum(horizon.widths(horizon.blocked)[lasting], MAX_HIDDEN_DEPTH)
        behind = horizon.far[lasting, None] + depths[:, None] * np.linspace(0, 1, 14)
        self._block_unless_ever_free(pose.to_world(horizon.points(behind, lasting)), DISTANT)
        window, underneath = self._grid.cover(pose.to_world(self._robot.corners(CELL / 2)))
        self._free_at[window][underneath] = stamp
        self.blocked[window][underneath] = False

    def block(self, points: np.ndarray, evidence: np.ndarray | int = CLOSE) -> None:
        cells = self._grid.cells(points)
        self._evidence[cells] = np.maximum(self._evidence[cells] * self.blocked[cells], evidence)
        self.blocked[cells] = True

    def surely_blocked(self) -> np.ndarray:
        """Without what was only guessed, or seen from too far to judge the gaps in it."""
        return self.blocked & (self._evidence >= CLOSE)

    def obstacles_within(self, pose: Pose, reach: float) -> np.ndarray:
        """The outlines of blocked ground, as points in the odometry frame."""
        window = self._grid.around(pose, reach)
        area = self.blocked[window].view(np.uint8)
        outline = cv2.findNonZero(area - cv2.erode(area, None))  # type: ignore[call-overload]
        if outline is None:
            return np.empty((0, 2))
        corner = (window[1].start, window[0].start)
        return np.asarray(self.origin + CELL * (outline.reshape(-1, 2) + corner))

    def is_free(self, points: np.ndarray) -> np.ndarray:
        cells = self._grid.cells(points)
        return (self._free_at[cells] > self._now - self._free_lifetime) & ~self.blocked[cells]

    def never_free(self, stride: int) -> np.ndarray:
        return self._free_at[::stride, ::stride] == NEVER

    def forget_beyond(self, pose: Pose, reach: float) -> None:
        """Let distant obstacles be looked at again."""
        window = self._grid.around(pose, reach)
        forgotten = self.blocked.copy()
        forgotten[window] = False
        self._free_at[forgotten] = NEVER
        self.blocked &= ~forgotten

    def occupancy(self) -> np.ndarray:
        free = self._free_at > self._now - self._free_lifetime
        return np.where(self.blocked, BLOCKED, np.where(free, FREE, UNSEEN)).astype(np.int8)

    def _clear_view(self, horizon: Horizon, pose: Pose) -> None:
        def fan(far: np.ndarray) -> np.ndarray:
            edges = [horizon.points(horizon.near), horizon.points(np.maximum(far, horizon.near))]
            return pose.to_world(np.vstack([edges[0], edges[1][::-1]]))

        open_rays = ~horizon.too_close
        if not open_rays.any():
            return
        # Shortening each ray to its neighbours keeps the fan's edges out of thin obstacles.
        padded = np.pad(horizon.far, 1, mode="edge")
        far = np.minimum.reduce([padded[:-2], padded[1:-1], padded[2:]])
        window, free = self._grid.cover(fan(far))
        self._free_at[window][free] = self._now
        window, surely_free = self._grid.cover(fan(far - horizon.range_error(PITCH_DOUBT)))
        self.blocked[window] &= ~surely_free
        window, empty = self._grid.cover(fan(far - horizon.range_error(NOD_BETWEEN_FRAMES)))
        self._once_empty[window] |= empty

    def _notice_movers(self, horizon: Horizon, pose: Pose) -> None:
        """Something as wide as a person now stands on ground that was once seen free."""
        rays = horizon.blocked & ~horizon.too_close & (horizon.far < MOVER_RANGE)
        inside = horizon.points(horizon.far[rays, None] + MOVER_DEPTHS, rays)
        rays[rays] = self._once_empty[self._grid.cells(pose.to_world(inside))].all(axis=1)
        if horizon.widths(rays).max() > MOVER_WIDTH:
            self._mover_at = self._now

    def _near_last_sightings(self, sightings: np.ndarray, horizon: Horizon) -> np.ndarray:
        if not len(self._last_sightings):
            return np.zeros(len(sightings), bool)
        now, before = (points @ (1, 1j) for points in (sightings, self._last_sightings[::2]))
        tolerance = 0.1 + horizon.range_error(NOD_BETWEEN_FRAMES)[horizon.blocked]
        return np.asarray(np.abs(now[:, None] - before).min(axis=1) < tolerance)

    def _blind_zone_doubts(self, horizon: Horizon, lasting: np.ndarray, pose: Pose) -> np.ndarray:
        """An obstacle with its foot out of view, and not remembered, may be anywhere nearer."""
        rays = np.flatnonzero(horizon.too_close)
        if not len(rays):
            self._intruder = False
            return np.empty((0, 2))
        body = horizon.points((horizon.near[rays, None] + 3 * CELL) * np.linspace(0, 1, 24), rays)
        world = pose.to_world(body)
        nudges = 2 * CELL * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
        around = self._grid.cells(world[:, :, None] + nudges)
        remembered = self.blocked[around]
        unexplained = ~remembered.any(axis=(1, 2))
        located = (remembered & (self._evidence[around] == LOCATED)).any(axis=(1, 2))
        rooted = (remembered & ~self._once_empty[around]).any(axis=(1, 2))
        new = unexplained & (self._free_at[self._grid.cells(world[:, -1])] > NEVER)
        # What runs off the side of the image, clear of the lane, is a verge.
        in_lane = np.abs(body[:, -1, 1]) < self._robot.width / 2
        in_front = in_lane | ~horizon.too_close_from_a_side[rays]
        may_move = in_front & ~rooted
        self._intruder = bool(
            may_move.sum() > in_front.sum() / 2
            and (self.someone_is_about or (new & in_front).any())
        )

        beyond_turning = np.linalg.norm(body, axis=-1) > self._turning_room
        confirmed = np.isin(rays, lasting) & in_front & ~located
        self._block_unless_ever_free(world[beyond_turning & confirmed[:, None]], CLOSE)
        outside = self._robot.distance(body[..., 0], body[..., 1]) > 0
        doubtful = new | in_front & (unexplained | self._intruder)
        return np.asarray(world[outside & doubtful[:, None]])

    def _block_unless_ever_free(self, points: np.ndarray, evidence: int) -> None:
        self.block(points[self._free_at[self._grid.cells(points)] == NEVER], evidence)

    def _follow(self, pose: Pose) -> None:
        across, down = self._grid.follow(pose)
        if across or down:
            self.blocked = shifted(self.blocked, across, down, False)
            self._evidence = shifted(self._evidence, across, down, 0)
            self._once_empty = shifted(self._once_empty, across, down, False)
            self._free_at = shifted(self._free_at, across, down, NEVER)
