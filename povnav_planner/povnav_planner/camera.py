"""A camera on the robot: where each point of the world appears in its image."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike

from povnav_planner.geometry import LEVEL, Tilt, require_finite

PINHOLE_COEFFICIENTS, FISHEYE_COEFFICIENTS = (0, 4, 5, 8, 12, 14), (0, 4)
# Of rays from the optical axis. Finer steps would land on the near-cancelling poles that fitted
# rational models often have inside the image.
SAMPLED_SLOPES = np.tan(np.radians(np.arange(0, 90, 2)))


@dataclass(frozen=True)
class Camera:
    """A forward-facing lens, mounted relative to the footprint's centre on the ground."""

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
    distortion: tuple[float, ...] = ()  # k1, k2, p1, p2, k3[, k4, ...], as in OpenCV
    yaw: float = 0.0  # positive looks left
    roll: float = 0.0  # positive lowers the right side; pi hangs upside down
    tilt: Tilt = LEVEL  # of the robot, against the ground in view
    fisheye: bool = False  # OpenCV's fisheye model, whose distortion is k1 to k4

    def __post_init__(self) -> None:
        require_finite(self, positive=("width", "height", "fx", "fy", "z"))
        counts = FISHEYE_COEFFICIENTS if self.fisheye else PINHOLE_COEFFICIENTS
        if len(self.distortion) not in counts:
            allowed = " or ".join(map(str, counts[1:]))
            raise ValueError(f"distortion has {allowed} coefficients, not {len(self.distortion)}")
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

    @property
    def upside_down(self) -> bool:
        return is_upside_down(self.roll)

    def half_turned(self) -> "Camera":
        """The same view, in an image that is turned by 180 degrees."""
        # The tangential and prism terms and the sensor's tilt change sign with the axes.
        signs = [1] * 4 if self.fisheye else [1, 1, -1, -1, 1, 1, 1, 1, *[-1] * 6]
        return replace(
            self,
            cx=self.width - 1 - self.cx,
            cy=self.height - 1 - self.cy,
            roll=self.roll - math.copysign(math.pi, self.roll),
            distortion=tuple(sign * one for sign, one in zip(signs, self.distortion, strict=False)),
        )

    def lens_curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Angles from the optical axis that the lens sees, and their radii in focal lengths."""
        slopes = _unfolded_slopes(self.distortion, self.fisheye)
        return np.arctan(slopes), slopes * _magnification(slopes**2, self.distortion, self.fisheye)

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
        if not (self.fisheye or any(self.distortion)):
            return x, y
        r2, widest = x * x + y * y, _unfolded_slopes(self.distortion, self.fisheye)[-1]
        scale = np.where(r2 < widest**2, _magnification(r2, self.distortion, self.fisheye), np.nan)
        if self.fisheye:
            return x * scale, y * scale
        _, _, p1, p2, _, _, _, _, s1, s2, s3, s4, *sensor_tilt = _padded(self.distortion)
        across = x * scale + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + (s1 + s2 * r2) * r2
        down = y * scale + p1 * (r2 + 2 * y * y) + 2 * p2 * x * y + (s3 + s4 * r2) * r2
        return _on_tilted_sensor(across, down, *sensor_tilt) if any(sensor_tilt) else (across, down)


def is_upside_down(roll: float) -> bool:
    return math.cos(roll) < 0


def _padded(distortion: tuple[float, ...]) -> list[float]:
    return [*distortion, *[0.0] * (PINHOLE_COEFFICIENTS[-1] - len(distortion))]


def _magnification(r2: np.ndarray, distortion: tuple[float, ...], fisheye: bool) -> np.ndarray:
    """Against a pinhole, for rays whose squared slope from the optical axis is `r2`."""
    if fisheye:
        slope = np.sqrt(r2).clip(1e-9)
        angle = np.arctan(slope)
        return angle / slope * np.polyval([*distortion[::-1], 1], angle**2)
    k1, k2, _, _, k3, k4, k5, k6, *_ = _padded(distortion)
    return np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)


@lru_cache(maxsize=8)
def _unfolded_slopes(distortion: tuple[float, ...], fisheye: bool) -> np.ndarray:
    """Beyond its first turning point the polynomial folds unseen rays back into the image."""
    radii = SAMPLED_SLOPES * _magnification(SAMPLED_SLOPES**2, distortion, fisheye)
    return SAMPLED_SLOPES[: (np.diff(radii, append=-np.inf) <= 0).argmax() + 1]


def _on_tilted_sensor(
    x: np.ndarray, y: np.ndarray, about_x: float, about_y: float
) -> tuple[np.ndarray, np.ndarray]:
    turn = Tilt(-about_x, -about_y).rotation()
    across, down, depth = turn @ np.stack([x, y, np.ones_like(x)])
    return across / depth * turn[2, 2] - turn[0, 2], down / depth * turn[2, 2] - turn[1, 2]
