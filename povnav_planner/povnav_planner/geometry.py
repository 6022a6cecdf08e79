"""The robot, its pose and its camera. Body axes are x forward, y left, z up; units are SI."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


def wrap(angle: float) -> float:
    return math.remainder(angle, math.tau)


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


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
        return np.asarray(points) @ self._axes() + (self.x, self.y)

    def to_body(self, points: ArrayLike) -> np.ndarray:
        return (np.asarray(points) - (self.x, self.y)) @ self._axes().T

    def advanced(self, velocity: "Velocity", seconds: float) -> "Pose":
        distance, turn = velocity.linear * seconds, velocity.angular * seconds
        heading = self.yaw + turn / 2
        x, y = self.x + distance * math.cos(heading), self.y + distance * math.sin(heading)
        return Pose(x, y, self.yaw + turn)

    def distance_to(self, other: "Pose") -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def _axes(self) -> np.ndarray:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([(cos, sin), (-sin, cos)])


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


@dataclass(frozen=True)
class Robot:
    """A rectangle that turns about its centre. The defaults are a Husky A200 at walking pace."""

    length: float = 0.99
    width: float = 0.67
    max_speed: float = 0.3
    max_turn_rate: float = 1.0
    max_acceleration: float = 1.0
    max_turn_acceleration: float = 1.0
    height: float = 0.0  # of the deck: ground that it hides from the camera is not judged

    def __post_init__(self) -> None:
        require_finite(self, tuple(field.name for field in fields(self) if field.name != "height"))

    @property
    def turning_radius(self) -> float:
        return math.hypot(self.length, self.width) / 2

    def corners(self, inset: float = 0.0) -> np.ndarray:
        half = np.array([self.length, self.width]) / 2 - inset
        return half * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])

    def distance(self, forward: np.ndarray, left: np.ndarray) -> np.ndarray:
        """From the footprint to points in body axes; negative inside."""
        along, across = np.abs(forward) - self.length / 2, np.abs(left) - self.width / 2
        outside = np.hypot(np.maximum(along, 0), np.maximum(across, 0))
        return np.asarray(outside + np.minimum(np.maximum(along, across), 0))


@dataclass(frozen=True)
class Camera:
    """A forward-facing pinhole, mounted relative to the footprint's centre on the ground."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    x: float
    y: float
    z: float
    pitch: float  # positive looks down
    distortion: tuple[float, ...] = ()  # k1, k2, p1, p2, k3[, k4, k5, k6], as in OpenCV
    yaw: float = 0.0  # positive looks left
    roll: float = 0.0  # positive lowers the right side
    tilt: Tilt = LEVEL  # of the robot, against the ground in view

    def __post_init__(self) -> None:
        require_finite(self, positive=("width", "height", "fx", "fy", "z"))
        if len(self.distortion) not in (0, 4, 5, 8):
            raise ValueError(f"distortion has 4, 5 or 8 coefficients, not {len(self.distortion)}")
        if max(abs(self.pitch), 2 * abs(self.yaw)) >= math.pi / 2:
            angles = f"pitch {self.pitch} and yaw {self.yaw}"
            raise ValueError(f"angles are in radians, so {angles} do not look forward")

    def resized(self, width: int, height: int) -> "Camera":
        """The same view at another resolution."""
        across, down = width / self.width, height / self.height
        return replace(
            self,
            width=width,
            height=height,
            fx=self.fx * across,
            fy=self.fy * down,
            cx=(self.cx + 0.5) * across - 0.5,
            cy=(self.cy + 0.5) * down - 0.5,
        )

    @cached_property
    def position(self) -> np.ndarray:
        return self.tilt.rotation() @ (self.x, self.y, self.z)

    @cached_property
    def optical_axes(self) -> np.ndarray:
        """Rows are the image's right, down and forward directions, in level body axes."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        pan = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)])
        mount = self.tilt.rotation() @ pan @ Tilt(self.roll, self.pitch).rotation()
        return np.array([(0, -1, 0), (0, 0, -1), (1, 0, 0)]) @ mount.T

    def project(self, points: ArrayLike) -> np.ndarray:
        """The pixels of (x, y) ground points or (x, y, z) points; NaN where the lens cannot see."""
        points, axes = np.asarray(points, float), self.optical_axes
        size = points.shape[-1]
        turned = axes[:, :size] @ points.reshape(-1, size).T
        right, down, depth = turned - (axes @ self.position)[:, None]
        depth[depth < 1e-3] = np.nan
        right, down = self._distort(right / depth, down / depth)
        pixels = np.empty((len(depth), 2))
        pixels[:, 0], pixels[:, 1] = right * self.fx + self.cx, down * self.fy + self.cy
        return pixels.reshape(*points.shape[:-1], 2)

    def contains(self, pixels: np.ndarray) -> np.ndarray:
        across, down = pixels[..., 0] + 0.5, pixels[..., 1] + 0.5
        return np.asarray((across > 0) & (across < self.width) & (down > 0) & (down < self.height))

    def _distort(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not any(self.distortion):
            return x, y
        k1, k2, p1, p2, k3, k4, k5, k6 = (*self.distortion, 0, 0, 0, 0)[:8]

        def radial(r2: np.ndarray) -> np.ndarray:
            return np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)

        # Beyond its first turning point the polynomial folds unseen rays back into the image.
        radii = np.linspace(0, 5, 101)
        folds = np.diff(radii * radial(radii**2), append=-np.inf) <= 0
        r2 = x * x + y * y
        scale = np.where(r2 < radii[folds.argmax()] ** 2, radial(r2), np.nan)
        across = x * scale + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)
        return across, y * scale + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y
