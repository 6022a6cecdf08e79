"""A camera's height, pitch and roll, from the plane of the ground in its depth images."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.depth import rays_of
from povnav_planner.node_settings import MOST_ROLL

SAMPLES, TRIES, REFINEMENTS = 3000, 400, 3
FARTHEST = 5.0  # metres; beyond it the ground need not be the plane that the robot stands on
ROUGHNESS = 0.03  # metres off the plane that still count as ground
LEAST_POINTS, LEAST_SHARE = 300, 0.4
LEAST_SPREAD = 0.15  # metres of standard deviation, in the ground's narrower direction
# A wall would need a camera that looks straight down, or lies on its side.
PITCHES, HEIGHTS = (-0.5, 1.1), (0.05, 3.0)


class GroundFit(NamedTuple):
    z: float
    pitch: float
    roll: float
    share: float  # of the near points, those on the plane


def _points(depths: Sequence[np.ndarray], camera: Camera, rng: np.random.Generator) -> np.ndarray:
    """A sample of what is near, in the camera's forward, left and up."""
    stacked = np.stack(depths)
    near = np.argwhere((stacked > 0) & (stacked < FARTHEST))
    if len(near) < LEAST_POINTS:
        raise ValueError(f"depth shows next to nothing within {FARTHEST:g} m")
    image, row, column = rng.choice(near, min(SAMPLES, len(near)), replace=False).T
    height, width = stacked.shape[1:]
    right, down, forward = rays_of(camera.resized(width, height))[:, row * width + column]
    return np.column_stack([forward, -right, -down]) * stacked[image, row, column, None]


# A plane is the vector p with p · point = 1: it points down, and its length is 1 / height.
def _mounts(planes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    heights = 1 / np.linalg.norm(planes, axis=-1)
    forward, left, up = planes.T * heights
    return heights, np.arcsin(forward.clip(-1, 1)), np.arctan2(-left, -up)


def _could_be_ground(planes: np.ndarray) -> np.ndarray:
    heights, pitches, rolls = _mounts(planes)
    upright_or_hanging = np.abs(np.sin(rolls)) < math.sin(MOST_ROLL)
    plausible = (heights == heights.clip(*HEIGHTS)) & (pitches == pitches.clip(*PITCHES))
    return upright_or_hanging & plausible


def _lie_on(points: np.ndarray, planes: np.ndarray) -> np.ndarray:
    return np.abs(points @ planes.T - 1) < ROUGHNESS * np.linalg.norm(planes, axis=-1)


def _refitted(ground: np.ndarray) -> np.ndarray:
    """In inverse depth, where stereo's noise is even and in that one variable alone."""
    depths = ground[:, :1]
    return np.linalg.lstsq(ground / depths, 1 / depths[:, 0], rcond=None)[0]


def fit_ground(depths: Sequence[np.ndarray], camera: Camera) -> GroundFit:
    """By RANSAC, over images of one size from a standing robot. Only the camera's lens is used."""
    rng = np.random.default_rng(0)
    points = _points(depths, camera, rng)
    triples = points[rng.integers(len(points), size=(TRIES, 3))]
    planes = np.linalg.pinv(triples).sum(axis=2)
    support = _lie_on(points, planes).sum(axis=0) * _could_be_ground(planes)
    plane = planes[support.argmax()]
    for _ in range(REFINEMENTS):
        plane = _refitted(ground := points[_lie_on(points, plane)])
    share = len(ground) / len(points)
    if share < LEAST_SHARE or not _could_be_ground(plane):
        raise ValueError("too little of the view is flat ground")
    if np.linalg.eigvalsh(np.cov(ground.T))[1] < LEAST_SPREAD**2:
        raise ValueError("too small a patch of ground is in view")
    height, pitch, roll = map(float, _mounts(plane))
    return GroundFit(height, pitch, roll, share)
