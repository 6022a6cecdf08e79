"""The ground that the wheels went on to cross, as a frame shows it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from povnav_planner import Camera, Pose
from povnav_planner.geometry import wrap

HALF_WIDTH = 0.28  # metres to the middle of a Husky's tyre
SPACING = 0.05  # metres
# Beyond these, slopes and a skid-steered robot's slip put the track off the ground that it crossed.
LONGEST, MOST_TURNING = 4.0, math.radians(60)
LONGEST_GAP, LONGEST_WAIT = 0.5, 30.0  # seconds: between readings, and until the crossing
FASTEST, FASTEST_TURN = 3.0, 4.0  # m/s and rad/s. More is a jump of the estimate.
JITTER = 0.02  # metres


class Reading(NamedTuple):
    stamp: float
    pose: Pose
    slipping: bool = False  # the view stood still, whatever the wheels did


def _pose_at(stamp: float, before: Reading, after: Reading) -> Pose:
    share = (stamp - before.stamp) / (after.stamp - before.stamp)
    start, end = before.pose, after.pose
    change = end.x - start.x, end.y - start.y, wrap(end.yaw - start.yaw)
    return Pose(*(value + share * delta for value, delta in zip(start, change, strict=True)))


def _follows(earlier: Reading, later: Reading) -> bool:
    seconds = later.stamp - earlier.stamp
    return (
        0 < seconds <= LONGEST_GAP
        and earlier.pose.distance_to(later.pose) <= FASTEST * seconds + JITTER
        and abs(wrap(later.pose.yaw - earlier.pose.yaw)) <= FASTEST_TURN * seconds + JITTER
    )


def later_path(stamp: float, readings: Sequence[Reading]) -> list[Pose]:
    """From the pose at `stamp` on, for as long as the robot went forwards and the odometry held.

    The first reading is the last one before `stamp`.
    """
    if len(readings) < 2 or not (readings[0].stamp <= stamp and _follows(*readings[:2])):
        return []
    path, length, turning = [_pose_at(stamp, *readings[:2])], 0.0, 0.0
    for earlier, later in pairwise(readings):
        last, pose = path[-1], later.pose
        if not _follows(earlier, later) or later.stamp - stamp > LONGEST_WAIT:
            break
        if (step := last.distance_to(pose)) < SPACING:
            continue
        forward, left = last.to_body(pose[:2])
        length, turning = length + step, turning + abs(wrap(pose.yaw - last.yaw))
        if later.slipping or forward < abs(left) or length > LONGEST or turning > MOST_TURNING:
            break
        path.append(pose)
    return path


def track_mask(path: Sequence[Pose], camera: Camera) -> np.ndarray:
    """True between the wheels' tracks, in the camera's image at the path's first pose."""
    mask = np.zeros((camera.height, camera.width), np.uint8)
    if len(path) > 1:
        wheels = [pose.to_world([(0, HALF_WIDTH), (0, -HALF_WIDTH)]) for pose in path]
        axles = camera.project(path[0].to_body(np.array(wheels)))
        for quad in np.concatenate([axles[:-1], axles[1:, ::-1]], axis=1):
            if np.abs(quad).max() < 2**15:  # false for NaN, where the lens cannot see
                cv2.fillConvexPoly(mask, quad.round().astype(np.int32), 1)
    return mask.view(bool)
