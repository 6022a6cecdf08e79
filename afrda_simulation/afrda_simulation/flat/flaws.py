"""What real networks and real wheels get wrong."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from afrda_simulation.obstacles import Obstacles
from povnav_planner import Pose
from povnav_planner.geometry import Velocity

LONGEST_MISS = 2.0  # seconds
LITTER_SIGHT, LITTER_SHARE = 1.7, 0.6  # metres from the robot; of the frames


def blemish(mask: np.ndarray, rng: Generator) -> None:
    """Flip 0.2 % of the pixels and, in one frame of five, add a blob that is blocked or clear."""
    height, width = mask.shape
    mask.reshape(-1)[rng.integers(0, mask.size, mask.size // 500)] ^= 255
    if rng.random() < 0.2:
        centre = (int(rng.integers(width)), int(rng.integers(height)))
        cv2.circle(mask, centre, int(rng.integers(5, 40)), 255 * int(rng.random() < 0.3), -1)


def speckle(mask: np.ndarray, rng: Generator) -> None:
    """Block five spots, each up to a twentieth of the image's width across."""
    height, width = mask.shape
    for column, row, radius in rng.integers(0, (width, height, width // 40), (5, 3)).tolist():
        cv2.circle(mask, (column, row), radius + 1, 0, -1)


def mistaken(litter: Obstacles, pose: Pose, rng: Generator) -> np.ndarray:
    """The prisms that this frame blocks. A leaf is taken for a thing only where it looks large."""
    near = np.hypot(*(litter.prisms[:, 0, :2] - pose[:2]).T) < LITTER_SIGHT
    return litter.prisms[near & (rng.random(len(litter)) < LITTER_SHARE)]


class Lapses:
    """Each obstacle is seen for 2 to 5 s, then missed for up to 2 s, and so on."""

    def __init__(self, count: int, rng: Generator) -> None:
        self._missed = rng.uniform(0.2, LONGEST_MISS, count)
        self._cycles = self._missed + rng.uniform(2, 5, count)
        self._phases = rng.uniform(0, self._cycles)

    def seen(self, time: float) -> np.ndarray:
        return (time + self._phases) % self._cycles >= self._missed


@dataclass(frozen=True)
class Drivetrain:
    """How the wheels fall short of the limits that the planner is told."""

    lag: float = 0.0  # the motors' time constant, seconds
    turn_share: float = 1.0  # of the commanded turn that skidding leaves
    pivot: float = 0.0  # metres ahead of the centre, about which it truly turns

    def response(self, velocity: Velocity, command: Velocity, seconds: float) -> Velocity:
        share = 1 - math.exp(-seconds / self.lag) if self.lag else 1.0
        wanted = command.linear, command.angular * self.turn_share
        if math.dist(velocity, wanted) < 0.01:  # friction ends the tail
            return Velocity(*wanted)
        return Velocity(
            *(now + share * (one - now) for now, one in zip(velocity, wanted, strict=True))
        )

    def skidded(self, pose: Pose, turn: float) -> Pose:
        """The sideways slide that goes with a turn, which odometry misses."""
        slide = self.pivot * turn
        return Pose(
            pose.x + slide * math.sin(pose.yaw), pose.y - slide * math.cos(pose.yaw), pose.yaw
        )
