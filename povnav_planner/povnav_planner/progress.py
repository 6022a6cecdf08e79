"""Noticing that the drive is going nowhere."""

import math

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.geometry import Pose, Robot, directions, wrap
from povnav_planner.horizon import pixels_in_view

PATIENCE = 25.0  # seconds in one place
PLACE_RADIUS = 0.6
FRUITLESS_METRES = 60.0
SLIP_DISTANCE, SLIP_TURN = 0.4, 0.5
SLIP_STRIKES = 2
MIN_EXPECTED_CHANGES = 12
STILL_SHARE = 0.15
GROUND = (np.geomspace(0.7, 20, 48)[:, None, None] * directions(np.linspace(-1, 1, 96))).reshape(
    -1, 2
)


class Progress:
    """Watches one leg of a drive."""

    def __init__(self, pose: Pose, stamp: float, patience: float = PATIENCE) -> None:
        self._place, self._since, self._patience = pose, stamp, patience
        self._nearest, self._fruitless = math.inf, 0.0

    def seconds_in_place(self, stamp: float) -> float:
        return stamp - self._since

    def complaint(self, pose: Pose, stamp: float, to_goal: float) -> str:
        if (moved := pose.distance_to(self._place)) > PLACE_RADIUS:
            self._place, self._since = pose, stamp
            self._fruitless += moved
        if to_goal < self._nearest:
            self._nearest, self._fruitless = to_goal, 0.0
        if self.seconds_in_place(stamp) > self._patience:
            return f"no progress for {self._patience:.0f} s"
        if self._fruitless > FRUITLESS_METRES:
            return f"no nearer to the goal after {FRUITLESS_METRES:.0f} m of driving"
        return ""


class SlipDetector:
    """Compares the change that odometry predicts in the image with the change that happened."""

    def __init__(self) -> None:
        self._reference: tuple[np.ndarray, Pose] | None = None
        self.strikes = 0
        self.last_true_pose: Pose | None = None

    def is_slipping(
        self, navigable: np.ndarray, pose: Pose, camera: Camera, robot: Robot, skyline: float
    ) -> bool:
        """A horizon beyond `skyline` may be the sky over a crest, which does not come nearer."""
        if self._reference is None or self._reference[0].shape != navigable.shape:
            self._reference = navigable, pose
        before, then = self._reference
        if pose.distance_to(then) > SLIP_DISTANCE or abs(wrap(pose.yaw - then.yaw)) > SLIP_TURN:
            here, seen_here = pixels_in_view(GROUND, camera, robot)
            there, seen_there = pixels_in_view(then.to_body(pose.to_world(GROUND)), camera, robot)
            in_both = seen_here & seen_there & (np.hypot(*GROUND.T) < skyline)
            same, moved = (tuple(np.rint(at[in_both]).astype(int).T[::-1]) for at in (here, there))
            expected = np.count_nonzero(before[moved] != before[same])
            observed = np.count_nonzero(navigable[same] != before[same])
            still = expected >= MIN_EXPECTED_CHANGES and observed < STILL_SHARE * expected
            self.last_true_pose = self.last_true_pose if self.strikes else then
            self.strikes = self.strikes + 1 if still else 0
            self._reference = navigable, pose
        return self.strikes >= SLIP_STRIKES
