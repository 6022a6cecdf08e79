"""The simulated Husky's TF tree, with the frames of Clearpath's."""

import math

from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from afrda_simulation.gazebo.husky import (
    BASE_HEIGHT,
    CAMERA,
    CAMERA_FRAME,
    GPS_FRAME,
    IMU_FRAME,
    ROBOT,
)

UNTURNED, TO_OPTICAL = (0.0, 0.0, 0.0, 1.0), (-0.5, 0.5, -0.5, 0.5)
PITCHED = (0.0, math.sin(CAMERA.pitch / 2), 0.0, math.cos(CAMERA.pitch / 2))
# By child: its parent, its place and its orientation.
FIXED = {
    "base_footprint": ("base_link", (0.0, 0.0, -BASE_HEIGHT), UNTURNED),
    IMU_FRAME: ("base_link", (0.0, 0.0, -BASE_HEIGHT), UNTURNED),
    GPS_FRAME: ("base_link", (0.0, 0.0, ROBOT.mast_height - BASE_HEIGHT), UNTURNED),
    "camera_0_link": ("base_link", (CAMERA.x, CAMERA.y, CAMERA.z - BASE_HEIGHT), PITCHED),
    CAMERA_FRAME: ("camera_0_link", (0.0, 0.0, 0.0), TO_OPTICAL),
}


def _link(
    header: Header, child: str, place: tuple[float, ...], turn: Quaternion
) -> TransformStamped:
    shift = Vector3(**dict(zip("xyz", place, strict=True)))
    transform = Transform(translation=shift, rotation=turn)
    return TransformStamped(header=header, child_frame_id=child, transform=transform)


def fixed_frames() -> TFMessage:
    return TFMessage(
        transforms=[
            _link(
                Header(frame_id=parent),
                child,
                place,
                Quaternion(**dict(zip("xyzw", turn, strict=True))),
            )
            for child, (parent, place, turn) in FIXED.items()
        ]
    )


def moving_frame(odometry: Odometry) -> TFMessage:
    pose = odometry.pose.pose
    place = (pose.position.x, pose.position.y, 0.0)
    return TFMessage(
        transforms=[_link(odometry.header, odometry.child_frame_id, place, pose.orientation)]
    )
