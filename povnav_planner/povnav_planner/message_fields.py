"""Plain values from the fields of messages, rclpy's or a bag's."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def seconds(header: Any) -> float:
    return float(header.stamp.sec + 1e-9 * header.stamp.nanosec)


def quaternion_of(orientation: Any) -> tuple[float, float, float, float]:
    return orientation.x, orientation.y, orientation.z, orientation.w


def pixels_of(image: Any, sample: str) -> np.ndarray:
    """Of an image with one channel, whose NumPy type is `sample`."""
    kind = np.dtype(sample)
    row, size = image.width * kind.itemsize, image.height * image.step
    if not 0 < row <= image.step or not 0 < size <= len(image.data):
        raise ValueError("it is empty or truncated")
    rows = np.frombuffer(image.data, np.uint8, size).reshape(image.height, image.step)[:, :row]
    return rows.view(kind.newbyteorder(">" if image.is_bigendian else "<")).astype(kind, copy=False)


def mask_of(image: Any) -> np.ndarray:
    if image.encoding not in ("mono8", "8UC1"):
        raise ValueError(f"its encoding is '{image.encoding}', not mono8")
    return pixels_of(image, "u1")


def points_of(poses: Sequence[Any], frame: str = "") -> tuple[list[tuple[float, float]], str]:
    """Stamped poses' positions and their frame. Of several frames, a name that cannot resolve."""
    frames = {frame, *(pose.header.frame_id for pose in poses)} - {""}
    points = [(pose.pose.position.x, pose.pose.position.y) for pose in poses]
    return points, " and ".join(sorted(frames))
