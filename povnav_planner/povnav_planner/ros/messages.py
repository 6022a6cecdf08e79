"""Conversions between ROS messages and the planner's values."""

import array
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PoseStamped, Quaternion
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from povnav_planner import Camera, Plan, State, Tilt
from povnav_planner.grid import CELL, SIDE
from povnav_planner.memory import Memory
from povnav_planner.odometry import attitude

LEVELS = {
    State.WAITING: DiagnosticStatus.ERROR,
    State.STUCK: DiagnosticStatus.ERROR,
    State.UNREACHABLE: DiagnosticStatus.ERROR,
    State.BLOCKED: DiagnosticStatus.WARN,
    State.CANCELLED: DiagnosticStatus.WARN,
}


def seconds(header: Header) -> float:
    return float(header.stamp.sec + 1e-9 * header.stamp.nanosec)


def attitude_of(orientation: Quaternion) -> tuple[Tilt, float]:
    return attitude(orientation.x, orientation.y, orientation.z, orientation.w)


def mask_of(image: Image) -> np.ndarray:
    if image.encoding not in ("mono8", "8UC1"):
        raise ValueError(f"its encoding is '{image.encoding}', not mono8")
    if not 0 < image.width <= image.step or not 0 < image.height * image.step <= len(image.data):
        raise ValueError("it is empty or truncated")
    rows = np.frombuffer(image.data, np.uint8, image.height * image.step)
    return rows.reshape(image.height, image.step)[:, : image.width]


def camera_of(info: CameraInfo, mount: dict[str, Any]) -> Camera:
    fx, _, cx, _, fy, cy = map(float, info.k[:6])
    if fx == 0:
        raise ValueError("the camera is uncalibrated (K is zero)")
    distortion = tuple(info.d) if any(info.d) else ()
    if info.distortion_model not in ("plumb_bob", "rational_polynomial") and (
        distortion or info.distortion_model == "equidistant"
    ):
        raise ValueError(f"distortion model '{info.distortion_model}' is not supported")
    roi = info.roi
    size = roi.width or info.width, roi.height or info.height
    return Camera(
        *size, fx, fy, cx - roi.x_offset, cy - roi.y_offset, distortion=distortion, **mount
    )


def image_message(rgb: np.ndarray, header: Header) -> Image:
    height, width = rgb.shape[:2]
    image = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    image.data = array.array("B", rgb.tobytes())
    return image


def path_message(points: np.ndarray, header: Header) -> Path:
    poses = [PoseStamped(header=header) for _ in points]
    for pose, (x, y) in zip(poses, points.tolist(), strict=True):
        pose.pose.position = Point(x=x, y=y)
    return Path(header=header, poses=poses)


def grid_message(memory: Memory, header: Header) -> OccupancyGrid:
    grid = OccupancyGrid(header=header)
    grid.info.resolution, grid.info.width, grid.info.height = CELL, SIDE, SIDE
    x, y = (memory.origin - CELL / 2).tolist()
    grid.info.origin.position = Point(x=x, y=y)
    grid.data = array.array("b", memory.occupancy().tobytes())
    return grid


def status_message(plan: Plan, name: str) -> DiagnosticStatus:
    values = {
        key: getattr(plan, key)
        for key in ("state", "reason", "linear", "angular", "proximity", "alignment")
    }
    return DiagnosticStatus(
        level=LEVELS.get(plan.state, DiagnosticStatus.OK),
        name=name,
        message=f"{plan.state}: {plan.reason}",
        values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
    )
