"""A small transform buffer, which serves the node and replay alike."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from povnav_planner.geometry import Pose, Tilt, wrap
from povnav_planner.odometry import normalised

MAX_AGE = 1.5  # seconds, either way: AMCL dates its transform a second ahead
ORIGIN = Pose(0.0, 0.0, 0.0)
_OPTICAL_TO_FORWARD = np.array([(0, -1, 0), (0, 0, -1), (1, 0, 0)])


class TransformError(ValueError):
    """The robot does not know where it is in some frame."""


class _Link(NamedTuple):
    parent: str
    translation: Sequence[float]
    quaternion: Sequence[float]
    stamp: float | None


class Transforms:
    """Only the newest of each link is kept: what moves fast comes as odometry instead."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}

    def __bool__(self) -> bool:
        return bool(self._links)

    def add(
        self,
        parent: str,
        child: str,
        translation: Sequence[float],
        quaternion: Sequence[float],
        stamp: float | None = None,
    ) -> None:
        """The quaternion is (x, y, z, w). A transform without a stamp is static."""
        if not (math.isfinite(sum(translation)) and 0.5 < math.hypot(*quaternion) < 2):
            raise ValueError(f"the transform from '{parent}' to '{child}' is not a finite pose")
        self._links[child.lstrip("/")] = _Link(parent.lstrip("/"), translation, quaternion, stamp)

    def lookup(self, target: str, source: str, now: float) -> np.ndarray:
        """The 4×4 matrix that takes points of `source` into `target`."""
        matrices = [np.eye(4), np.eye(4)]
        for side, children in enumerate(self._branches(target, source)):
            for child in children:
                link, matrix = self._links[child], np.eye(4)
                if link.stamp is not None and abs(now - link.stamp) > MAX_AGE:
                    raise TransformError(
                        f"the transform between '{source}' and '{target}' is stale: "
                        f"'{link.parent}' to '{child}' is over {MAX_AGE} s old, or on another clock"
                    )
                matrix[:3, :3], matrix[:3, 3] = rotation(link.quaternion), link.translation
                matrices[side] = matrix @ matrices[side]
        return np.linalg.solve(*matrices)

    def level_pose(self, target: str, source: str, now: float) -> Pose:
        """Where `source` lies in `target`, seen from above."""
        matrix = self.lookup(target, source, now)
        if matrix[2, 2] < math.sqrt(1 / 2):
            raise TransformError(f"the z axes of '{source}' and '{target}' do not both point up")
        x, y = matrix[:2, 3].tolist()
        return Pose(x, y, math.atan2(matrix[1, 0], matrix[0, 0]))

    def rides_on(self, frame: str, body: str) -> bool:
        """Whether `frame` moves with the robot, as a sensor's does."""
        try:
            above_body = self._branches(body, frame)[0]
        except TransformError:
            return False
        return all(self._links[child].stamp is None for child in above_body)

    def _branches(self, target: str, source: str) -> tuple[list[str], list[str]]:
        """The frames from each of the two up to their common ancestor, without it."""
        one, other = self._ancestry(target), self._ancestry(source)
        common = next((frame for frame in one if frame in other), None)
        if common is None or not source:
            raise TransformError(f"'{source}' cannot be resolved to '{target}': no TF joins them")
        return one[: one.index(common)], other[: other.index(common)]

    def _ancestry(self, frame: str) -> list[str]:
        chain = [frame.lstrip("/")]
        while (link := self._links.get(chain[-1])) and link.parent not in chain:
            chain.append(link.parent)
        return chain


def rotation(quaternion: Sequence[float]) -> np.ndarray:
    x, y, z, w = normalised(quaternion)
    cross = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def tilt_of(axes: np.ndarray) -> Tilt:
    return Tilt(
        math.atan2(axes[2, 1], axes[2, 2]), math.atan2(-axes[2, 0], math.hypot(*axes[2, 1:]))
    )


def camera_mount(
    transforms: Transforms, body_frame: str, camera_frame: str, base_height: float, now: float
) -> dict[str, float]:
    """The camera.* parameters. `base_height` is base_link's, above the ground."""
    matrix = transforms.lookup(body_frame, camera_frame, now)
    axes, (x, y, z) = matrix[:3, :3], matrix[:3, 3].tolist()
    # An optical frame's x axis runs across the robot. Some simulators name the camera's link.
    if abs(axes[1, 0]) > abs(axes[1, 1]):
        axes = axes @ _OPTICAL_TO_FORWARD
    roll, pitch = tilt_of(axes)
    z += 0.0 if body_frame.endswith("base_footprint") else base_height
    yaw = math.atan2(axes[1, 0], axes[0, 0])
    return {"x": x, "y": y, "z": z, "pitch": pitch, "yaw": yaw, "roll": roll}


def compose(frame: Pose, pose: Pose) -> Pose:
    """A pose that is given in `frame`, in the frame that `frame` is given in."""
    cos, sin = math.cos(frame.yaw), math.sin(frame.yaw)
    x, y = frame.x + cos * pose.x - sin * pose.y, frame.y + sin * pose.x + cos * pose.y
    return Pose(x, y, wrap(frame.yaw + pose.yaw))


def inverse(pose: Pose) -> Pose:
    return compose(Pose(0.0, 0.0, -pose.yaw), Pose(-pose.x, -pose.y, 0.0))
