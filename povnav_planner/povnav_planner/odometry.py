"""Recent odometry and tilt, to be read at an image's time of exposure."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from povnav_planner.geometry import LEVEL, Pose, Tilt, Velocity, wrap

HISTORY = 1000  # samples
MAX_EXTRAPOLATION = 0.25
PLAUSIBLE = Velocity(linear=3.0, angular=4.0)
JUMP_DISTANCE, JUMP_TURN = 0.2, 0.2


def normalised(quaternion: Sequence[float]) -> list[float]:
    if not 0.5 < (norm := math.hypot(*quaternion)) < 2:
        raise ValueError("its orientation is not a unit quaternion")
    return [part / norm for part in quaternion]


def attitude(x: float, y: float, z: float, w: float) -> tuple[Tilt, float]:
    """The tilt and yaw of a quaternion."""
    x, y, z, w = normalised((x, y, z, w))
    roll = math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    pitch = math.asin(max(-1.0, min(1.0, 2 * (w * y - z * x))))
    return Tilt(roll, pitch), math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


class PoseHistory:
    def __init__(self) -> None:
        self._samples: deque[tuple[float, Pose]] = deque(maxlen=HISTORY)
        self._velocity = Velocity(0.0, 0.0)

    @property
    def newest(self) -> tuple[float, Pose] | None:
        return self._samples[-1] if self._samples else None

    def is_jump(self, stamp: float, pose: Pose) -> bool:
        if self.newest is None:
            return False
        then, before = self.newest
        # A gap explains only as much motion as the robot had when it began.
        gap, brief = stamp - then, min(stamp - then, MAX_EXTRAPOLATION)
        distance, turn = np.multiply(PLAUSIBLE, brief) + np.abs(self._velocity) * gap
        return bool(
            pose.distance_to(before) > JUMP_DISTANCE + distance
            or abs(wrap(pose.yaw - before.yaw)) > JUMP_TURN + turn
        )

    def earliest_since(self, stamp: float) -> Pose | None:
        return next((pose for then, pose in self._samples if then >= stamp), None)

    def add(self, stamp: float, pose: Pose, velocity: Velocity) -> None:
        self._samples.append((stamp, pose))
        self._velocity = velocity

    def at(self, stamp: float) -> Pose | None:
        """None if the samples do not reach that time."""
        later = None
        for then, pose in reversed(self._samples):
            if then > stamp:
                later = then, pose
            elif later is None:
                recent = stamp - then <= MAX_EXTRAPOLATION
                return pose.advanced(self._velocity, stamp - then) if recent else None
            else:
                change = np.subtract(later[1], pose)
                change[2] = wrap(change[2])
                return Pose(*(pose + change * (stamp - then) / (later[0] - then)).tolist())
        return None


class TiltHistory:
    def __init__(self) -> None:
        self._samples: deque[tuple[float, Tilt]] = deque(maxlen=HISTORY)

    def __bool__(self) -> bool:
        return bool(self._samples)

    def add(self, stamp: float, tilt: Tilt) -> None:
        self._samples.append((stamp, tilt))

    def at(self, stamp: float) -> Tilt:
        return next((tilt for then, tilt in reversed(self._samples) if then <= stamp), LEVEL)
