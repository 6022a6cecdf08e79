"""A bounded grid of free, blocked and unseen ground that follows the robot."""

import cv2
import numpy as np

from povnav_planner.geometry import Pose
from povnav_planner.grid import CELL, SIDE, Grid, shifted

# How well a blocked cell was seen. The best is from close by, with its foot in view.
DISTANT, HIDDEN, CLOSE, LOCATED = 1, 2, 3, 4
NEVER = -np.inf
UNSEEN, FREE, BLOCKED = -1, 0, 100


class GroundMap:
    def __init__(self, pose: Pose, stamp: float, free_lifetime: float) -> None:
        self.grid, self.now, self._free_lifetime = Grid(pose), stamp, free_lifetime
        self.blocked = np.zeros((SIDE, SIDE), bool)
        self.evidence = np.zeros((SIDE, SIDE), np.uint8)
        self.once_empty = np.zeros((SIDE, SIDE), bool)  # seen free by more than a hill explains
        self.free_at = np.full((SIDE, SIDE), NEVER)

    @property
    def origin(self) -> np.ndarray:
        return self.grid.origin

    def follow(self, pose: Pose) -> None:
        across, down = self.grid.follow(pose)
        if across or down:
            self.blocked = shifted(self.blocked, across, down, False)
            self.evidence = shifted(self.evidence, across, down, 0)
            self.once_empty = shifted(self.once_empty, across, down, False)
            self.free_at = shifted(self.free_at, across, down, NEVER)

    def block(self, points: np.ndarray, evidence: np.ndarray | int = CLOSE) -> None:
        cells = self.grid.cells(points)
        self.evidence[cells] = np.maximum(self.evidence[cells] * self.blocked[cells], evidence)
        self.blocked[cells] = True

    def block_unless_ever_free(self, points: np.ndarray, evidence: int) -> None:
        self.block(points[~self.was_free(points)], evidence)

    def blocked_by(self, evidence: int) -> np.ndarray:
        """By this evidence, or better."""
        return self.blocked & (self.evidence >= evidence)

    def obstacles_within(self, pose: Pose, reach: float) -> np.ndarray:
        """The outlines of blocked ground, as points in the odometry frame."""
        window = self.grid.around(pose, reach)
        area = self.blocked[window].view(np.uint8)
        outline = cv2.findNonZero(area - cv2.erode(area, None))  # type: ignore[call-overload]
        if outline is None:
            return np.empty((0, 2))
        corner = (window[1].start, window[0].start)
        return np.asarray(self.origin + CELL * (outline.reshape(-1, 2) + corner))

    def is_free(self, points: np.ndarray) -> np.ndarray:
        cells = self.grid.cells(points)
        return (self.free_at[cells] > self.now - self._free_lifetime) & ~self.blocked[cells]

    def was_free(self, points: np.ndarray) -> np.ndarray:
        return self.free_at[self.grid.cells(points)] > NEVER

    def never_free(self, stride: int) -> np.ndarray:
        return self.free_at[::stride, ::stride] == NEVER

    def forget_beyond(self, pose: Pose, reach: float) -> None:
        """Let distant obstacles be looked at again."""
        window = self.grid.around(pose, reach)
        forgotten = self.blocked.copy()
        forgotten[window] = False
        self.free_at[forgotten] = NEVER
        self.blocked &= ~forgotten

    def occupancy(self) -> np.ndarray:
        free = self.free_at > self.now - self._free_lifetime
        return np.where(self.blocked, BLOCKED, np.where(free, FREE, UNSEEN)).astype(np.int8)
