"""Gazebo messages as the ROS messages that ros_gz_bridge would make of them."""

import array
from collections.abc import Callable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Quaternion, Vector3
from gz.msgs11 import camera_info_pb2, imu_pb2, odometry_pb2
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, Image, Imu
from std_msgs.msg import Header


def _header_field(message: Any, key: str) -> str:
    return next((entry.value[0] for entry in message.header.data if entry.key == key), "")


def _header(message: Any) -> Header:
    stamp = Time(sec=message.header.stamp.sec, nanosec=message.header.stamp.nsec)
    return Header(stamp=stamp, frame_id=_header_field(message, "frame_id"))


def _copy(source: Any, kind: Any) -> Any:
    return kind(**{axis: getattr(source, axis) for axis in kind.get_fields_and_field_types()})


def image(frame: Any, pixels: np.ndarray) -> Image:
    """With the frame's header, and these pixels: RGB, or depth in millimetres."""
    message = Image(
        header=_header(frame),
        height=frame.height,
        width=frame.width,
        encoding="rgb8" if pixels.ndim == 3 else "16UC1",
        step=pixels[0].nbytes,
    )
    message.data = array.array("B", pixels.tobytes())
    return message


def _camera_info(info: Any) -> CameraInfo:
    return CameraInfo(
        header=_header(info),
        height=info.height,
        width=info.width,
        distortion_model="plumb_bob",
        d=list(info.distortion.k),
        k=list(info.intrinsics.k),
        r=list(info.rectification_matrix),
        p=list(info.projection.p),
    )


def _imu(imu: Any) -> Imu:
    return Imu(
        header=_header(imu),
        orientation=_copy(imu.orientation, Quaternion),
        angular_velocity=_copy(imu.angular_velocity, Vector3),
        linear_acceleration=_copy(imu.linear_acceleration, Vector3),
    )


def _odometry(odometry: Any) -> Odometry:
    message = Odometry(
        header=_header(odometry), child_frame_id=_header_field(odometry, "child_frame_id")
    )
    message.pose.pose.position = _copy(odometry.pose.position, Point)
    message.pose.pose.orientation = _copy(odometry.pose.orientation, Quaternion)
    message.twist.twist.linear = _copy(odometry.twist.linear, Vector3)
    message.twist.twist.angular = _copy(odometry.twist.angular, Vector3)
    return message


# By Gazebo type name: its class, the ROS class, and the conversion.
FORWARDED: dict[str, tuple[type, type, Callable[[Any], Any]]] = {
    "gz.msgs.CameraInfo": (camera_info_pb2.CameraInfo, CameraInfo, _camera_info),
    "gz.msgs.IMU": (imu_pb2.IMU, Imu, _imu),
    "gz.msgs.Odometry": (odometry_pb2.Odometry, Odometry, _odometry),
}
