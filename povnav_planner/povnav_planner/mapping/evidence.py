"""One map of the ground, in which sightings add up, each weighed by its range error."""

import math
from functools import lru_cache

import cv2
import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import Pose
from povnav_planner.mapping.grid import CELL, SIDE, Grid, shift_in_place
from povnav_planner.mapping.observation import BEARING_STEP, MAX_RANGE, RANGE_STEP
from povnav_planner.mapping.terrain import PITCH_ERROR, Terrain
from povnav_planner.povnav.horizon import Horizon

# Log-odds, in units of one sighting of an obstacle from close by, a tenth of a second long.
FREE_SIGHTING = -0.5
MOST_FREE, MOST_SUSPECT, MOST_BLOCKED = -1.5, 2.0, 16.0
SURE = 3.0  # enough to make a detour for
HALVING_ERROR = 0.3  # metres of range error at which a sighting counts half
HIDDEN_DEPTH = 0.7  # until its far side is seen, an obstacle is as deep as it is wide, up to this
NEWCOMER_TIME = 2.0  # seconds for which one who has left the image may be just beside it
ORDINARY_COST = 128  # of grass, and of ground whose cost is unknown
UNSEEN, FREE, BLOCKED = -1, 0, 100

_REACH = round((MAX_RANGE + 2 * HIDDEN_DEPTH) / CELL) + 2
_OFFSETS = CELL * np.add.outer(1j * np.arange(-_REACH, _REACH + 1), np.arange(-_REACH, _REACH + 1))
_BEARINGS = round(math.tau / BEARING_STEP)
_CELL_RANGES = np.abs(_OFFSETS).astype(np.float32)
_CELL_BEARINGS = np.rint(np.angle(_OFFSETS) / BEARING_STEP).astype(np.intp) % _BEARINGS
_ALONG_A_STRETCH = np.linspace(0, 1, 16)
_NUDGES = 2 * CELL * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])


def range_error(ranges: np.ndarray, camera_height: float, pitch_error: float) -> np.ndarray:
    return (ranges**2 + camera_height**2) * (pitch_error / camera_height)


def _weight(ranges: np.ndarray, camera_height: float, pitch_error: float) -> np.ndarray:
    return 1 / (1 + range_error(ranges, camera_height, pitch_error / HALVING_ERROR) ** 2)


@lru_cache(maxsize=2)
def _cell_weights(camera_height: float) -> np.ndarray:
    return _weight(_CELL_RANGES, camera_height, PITCH_ERROR)


def _raised(odds: np.ndarray, step: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """Errors of range repeat from frame to frame, so poor sightings never add up to a good one."""
    return np.maximum(odds, np.minimum(odds + step, ceiling))


def _blind_stretches(horizon: Horizon, rays: np.ndarray) -> np.ndarray:
    """Points from below the camera to the edge of its image."""
    return horizon.scan.points(horizon.near[rays, None] * _ALONG_A_STRETCH, rays)


class EvidenceMap:
    """`odds` is positive where ground is blocked, negative where it is free and 0 where unseen."""

    def __init__(self, robot: Robot, settings: Settings, pose: Pose, stamp: float) -> None:
        self._robot, self._free_lifetime = robot, settings.free_lifetime
        self._turning_room = robot.turning_radius + settings.safety_margin + 2 * CELL
        self.grid = Grid(pose[:2])
        self.odds = np.zeros((SIDE, SIDE), np.float32)
        self.saving = np.zeros((SIDE, SIDE), np.int16)  # against the ordinary cost
        self._free_until = np.zeros((SIDE, SIDE), np.float32)  # seconds since the map began
        self._began, self._age = stamp, 0.0
        self._pose = pose
        self.blind_spots = np.empty((0, 2))  # wherever a newcomer below the image may stand
        self._newcomer_at = -math.inf
        steps = np.arange(-self._turning_room, self._turning_room, CELL / 1.5)
        points = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        self._footprint = points[robot.distance(*points.T) < -CELL / 2]
        room = points[np.hypot(*points.T) < self._turning_room]
        self._trust(self.grid.cells(pose.to_world(room)))

    def observe(
        self,
        horizon: Horizon,
        pose: Pose,
        stamp: float,
        frames: float,
        terrain: Terrain,
        cost: np.ndarray | None = None,
    ) -> None:
        """`frames` is how many tenths of a second this view stands for."""
        if (shift := self.grid.follow(pose[:2])) is not None:
            for layer in (self.odds, self.saving, self._free_until):
                shift_in_place(layer, shift)
        self._age, self._pose = stamp - self._began, pose
        newcomer = self._newcomers(horizon, pose)
        seen = horizon.blocked & ~newcomer
        if newcomer.any() or stamp > self._newcomer_at + NEWCOMER_TIME:
            spots = _blind_stretches(horizon, newcomer).reshape(-1, 2)
            self.blind_spots = pose.to_world(spots[self._robot.distance(*spots.T) > 0])
            self._newcomer_at = stamp if newcomer.any() else -math.inf
        feet = self.grid.cells(pose.to_world(horizon.ends[seen]))
        before, ranges, height = self.odds[feet], horizon.far[seen], horizon.scan.camera_height
        self._sweep(horizon, newcomer, pose, frames, terrain, cost)
        # From `before`, since rays that pass a thin stake cross its cell too.
        ceiling = np.maximum(MOST_BLOCKED * _weight(ranges, height, terrain.fall), 1.0)
        self.odds[feet] = _raised(before, frames * _weight(ranges, height, PITCH_ERROR), ceiling)
        self._trust(self.grid.cells(pose.to_world(self._footprint)))

    def _sweep(
        self,
        horizon: Horizon,
        newcomer: np.ndarray,
        pose: Pose,
        frames: float,
        terrain: Terrain,
        cost: np.ndarray | None,
    ) -> None:
        """Along each ray: free for as far as no slope could deceive, and then suspect."""
        scan, far, height = horizon.scan, horizon.far, horizon.scan.camera_height

        def nearest_on(rise: float) -> np.ndarray:
            return np.where(horizon.too_close, 0, far / (1 + far * rise / height))

        nearest = nearest_on(terrain.rise)
        depth = np.minimum(horizon.widths(horizon.blocked), HIDDEN_DEPTH)
        depth += np.minimum(range_error(far, height, terrain.fall - PITCH_ERROR), HIDDEN_DEPTH)
        farthest = (far + depth) * horizon.blocked
        # Behind an obstacle's foot, ground that is known to be free is merely hidden.
        hidden_from = np.where(horizon.too_close & ~newcomer, 0, far)

        origin = pose.to_world(scan.origin)
        rim = pose.to_world(scan.points(np.maximum(farthest, nearest)))
        window = self.grid.window(np.vstack([rim, origin]))
        left, top = np.rint((self.grid.origin(window) - origin) / CELL).astype(int) + _REACH
        odds = self.odds[window]
        table = np.s_[top : top + odds.shape[0], left : left + odds.shape[1]]
        ranges, bearings = _CELL_RANGES[table], np.ascontiguousarray(_CELL_BEARINGS[table])
        first = round((scan.first_bearing + pose.yaw) / BEARING_STEP)
        slots = (first + np.arange(len(far))) % _BEARINGS

        def by_bearing(values: np.ndarray) -> np.ndarray:
            spread = np.zeros(_BEARINGS, np.float32)
            spread[slots] = values
            return spread

        free = ranges < by_bearing(nearest).take(bearings)
        free &= ranges > by_bearing(scan.near).take(bearings)
        weights = _cell_weights(round(height, 1))[table]
        if cost is not None:
            rays = by_bearing(np.arange(len(far))).take(bearings)
            along = cv2.remap(scan.sample(cost), ranges / RANGE_STEP - 1, rays, cv2.INTER_NEAREST)
            kept, saving = self.saving[window], ORDINARY_COST - along.astype(np.float32)
            blend = np.where(odds < 0, kept + (saving - kept) * weights, saving)
            np.copyto(kept, blend, "unsafe", free & (along < 255))
        lowered = np.maximum(
            odds + np.float32(FREE_SIGHTING * frames) * weights, MOST_FREE * weights
        )
        np.minimum(odds, lowered, out=odds, where=free)
        np.copyto(self._free_until[window], self._age + self._free_lifetime, where=free)

        beyond = ranges >= by_bearing(nearest_on(terrain.rise - PITCH_ERROR)).take(bearings)
        in_doubt = np.flatnonzero(beyond & (ranges < by_bearing(farthest).take(bearings)))
        suspect = np.divmod(in_doubt, odds.shape[1])
        ranges, bearings, known = ranges[suspect], bearings[suspect], odds[suspect]
        weight = _weight(by_bearing(far)[bearings], height, PITCH_ERROR)
        weight *= (known >= 0) | (ranges < by_bearing(hidden_from)[bearings])
        # Whatever is that close is left to the guard, so that a guess cannot hem the robot in.
        x, y = self.grid.origin(window) - pose[:2]
        weight *= np.hypot(x + CELL * suspect[1], y + CELL * suspect[0]) > self._turning_room
        odds[suspect] = _raised(known, -FREE_SIGHTING * frames * weight, MOST_SUSPECT * weight)

    def _newcomers(self, horizon: Horizon, pose: Pose) -> np.ndarray:
        """Rays on which something stands below the image, where the ground was seen free."""
        rays = horizon.too_close.copy()
        if rays.any():
            stretches = pose.to_world(_blind_stretches(horizon, rays))
            known = self.odds[self.grid.cells(stretches[:, :, None] + _NUDGES)].max(axis=(1, 2))
            was_free = self._free_until[self.grid.cells(stretches[:, -1])] > 0
            rays[horizon.too_close] = was_free & (known <= MOST_SUSPECT)
        return rays

    def block(self, points: np.ndarray) -> None:
        self.odds[self.grid.cells(points)] = MOST_BLOCKED

    def confirm(self, pose: Pose, reach: float) -> None:
        """What has stopped the robot is worth a detour, however poorly it was seen."""
        odds = self.odds[self.grid.window(pose[:2], reach)]
        np.maximum(odds, SURE - FREE_SIGHTING, out=odds, where=odds > 0)

    def obstacles_within(self, pose: Pose, reach: float, least: float = 0.0) -> np.ndarray:
        """The outlines of blocked ground, as points in the odometry frame."""
        window = self.grid.window(pose[:2], reach)
        area = (self.odds[window] > least).view(np.uint8)
        inner = cv2.erode(area, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
        outline = cv2.findNonZero(area - inner)
        if outline is None:
            return np.empty((0, 2))
        points = self.grid.origin(window) + CELL * outline.reshape(-1, 2)
        return points[np.hypot(points[:, 0] - pose.x, points[:, 1] - pose.y) < reach]

    def is_free(self, points: np.ndarray) -> np.ndarray:
        """Seen free, and lately."""
        cells = self.grid.cells(points)
        return (self._free_until[cells] > self._age) & (self.odds[cells] <= 0)

    def ground_cost(self, points: np.ndarray) -> np.ndarray:
        """0 on a trail, 1 on ordinary ground."""
        return 1 - self.saving[self.grid.cells(points)] / ORDINARY_COST

    def occupancy(self, reach: float) -> tuple[np.ndarray, np.ndarray]:
        """The cells round the robot, as ROS has them, and the first one's centre."""
        window = self.grid.window(self._pose[:2], reach)
        free = np.where(self._free_until[window] > self._age, FREE, UNSEEN)
        cells = np.where(self.odds[window] > 0, BLOCKED, free).astype(np.int8)
        return cells, self.grid.origin(window)

    def _trust(self, cells: tuple[np.ndarray, np.ndarray]) -> None:
        self.odds[cells] = MOST_FREE
        self._free_until[cells] = self._age + self._free_lifetime
