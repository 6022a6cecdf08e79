"""The robot and its pose. Body axes are x forward, y left, z up; units are SI."""

import cmath
import math
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


def wrap(angle: float) -> float:
    return math.remainder(angle, math.tau)


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


def as_complex(points: ArrayLike) -> np.ndarray:
    """With a last axis of one. NumPy is slow to broadcast over a last axis of two."""
    return np.ascontiguousarray(points, float).view(complex)


def as_points(numbers: np.ndarray) -> np.ndarray:
    return numbers.view(float)


def directions(bearings: ArrayLike) -> np.ndarray:
    vectors = np.empty((*np.shape(bearings), 2))
    vectors[..., 0], vectors[..., 1] = np.cos(bearings), np.sin(bearings)
    return vectors


def require_finite(instance: Any, positive: tuple[str, ...] = ()) -> None:
    for field in fields(instance):
        value = getattr(instance, field.name)
        if not np.isfinite(value).all() or (field.name in positive and value <= 0):
            wanted = "a positive number" if field.name in positive else "finite"
            raise ValueError(f"{type(instance).__name__}.{field.name} must be {wanted}: {value}")


class Pose(NamedTuple):
    """The footprint's centre in the odometry frame."""

    x: float
    y: float
    yaw: float

    def to_world(self, points: ArrayLike) -> np.ndarray:
        return as_points(as_complex(points) * cmath.rect(1, self.yaw) + complex(self.x, self.y))

    def to_body(self, points: ArrayLike) -> np.ndarray:
        return as_points((as_complex(points) - complex(self.x, self.y)) * cmath.rect(1, -self.yaw))

    def advanced(self, velocity: "Velocity", seconds: float) -> "Pose":
        distance, turn = velocity.linear * seconds, velocity.angular * seconds
        heading = self.yaw + turn / 2
        x, y = self.x + distance * math.cos(heading), self.y + distance * math.sin(heading)
        return Pose(x, y, self.yaw + turn)

    def distance_to(self, other: "Pose") -> float:
        return math.hypot(other.x - self.x, other.y - self.y)


class Tilt(NamedTuple):
    """Positive roll lowers the right side, and positive pitch the nose."""

    roll: float
    pitch: float

    def rotation(self) -> np.ndarray:
        cr, sr = math.cos(self.roll), math.sin(self.roll)
        cp, sp = math.cos(self.pitch), math.sin(self.pitch)
        return np.array([(cp, sp * sr, sp * cr), (0, cr, -sr), (-sp, cp * sr, cp * cr)])

    @property
    def angle(self) -> float:
        return math.acos(math.cos(self.roll) * math.cos(self.pitch))


LEVEL = Tilt(0.0, 0.0)


class Velocity(NamedTuple):
    linear: float
    angular: float


STOP = Velocity(0.0, 0.0)


def distances_between(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return np.hypot(these[:, :1] - those[:, 0], these[:, 1:] - those[:, 1])


def distances_to_segment(points: np.ndarray, start: ArrayLike, end: ArrayLike) -> np.ndarray:
    offsets, along = points - np.asarray(start), np.subtract(end, start)
    share = np.clip(offsets @ along / max(along @ along, 1e-9), 0, 1)
    return np.hypot(offsets[..., 0] - share * along[0], offsets[..., 1] - share * along[1])
