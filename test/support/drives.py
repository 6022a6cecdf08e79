"""A bag of a drive over open forest floor."""

import json

import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from scipy.spatial.transform import Rotation

from povnav_planner import Pose
from povnav_planner.node_settings import NodeSettings
from support.bags import ROS1, ROS2
from support.mock_husky import BASE_HEIGHT, LENS, ground_view

SPEED, START = 0.3, 1_700_000_000
MOUNT = {"camera.x": 0.4, "camera.z": 0.7, "camera.pitch": LENS.pitch}


def frames(count):
    return (ground_view(Pose(SPEED * index / 10, 0, 0)) for index in range(count))


def link(make, parent, child, position=(0, 0, 0), axes=None):
    one = make("geometry_msgs/msg/TransformStamped", child_frame_id=child)
    one.header.frame_id, shift, turn = parent, one.transform.translation, one.transform.rotation
    shift.x, shift.y, shift.z = position
    turn.x, turn.y, turn.z, turn.w = Rotation.from_matrix(
        np.eye(3) if axes is None else axes
    ).as_quat()
    return "/tf_static", make("tf2_msgs/msg/TFMessage", transforms=[one]), None


def mounted(camera):
    """As on a robot, two publishers give the chain, and the driver's comes late."""

    def extras(make, index):
        if index == 0:
            yield link(make, "base_link", "camera", camera.position - (0, 0, BASE_HEIGHT))
        if index == 5:
            yield link(make, "camera", "optical", axes=camera.optical_axes.T)

    return extras


def write_bag(
    path,
    count,
    ros1=False,
    odometry=("/odom",),
    focal=LENS.fx,
    settings=None,
    first_odometry=0,
    skew=0,
    extras=lambda make, index: (),
):
    """A person's drive straight ahead, and then a goal to the left.

    `extras` gives each frame's further topics, messages and frames of reference.
    """
    store = ROS1 if ros1 else ROS2
    connections = {}

    def make(name, **given):
        fields = {}
        for field, (kind, detail) in store.fielddefs[name][1]:
            if kind.name == "NAME":
                fields[field] = make(detail)
            elif kind.name == "BASE":
                fields[field] = "" if detail[0] == "string" else 0
            else:
                fields[field] = np.zeros(detail[1] if kind.name == "ARRAY" else 0)
        return store.types[name](**fields | given)

    def write(topic, message, tenths, frame):
        stamp = make("builtin_interfaces/msg/Time", sec=START + tenths // 10)
        stamp.sec += skew if frame in ("optical", "depth") else 0
        stamp.nanosec = tenths % 10 * 10**8
        if frame:
            message.header = make("std_msgs/msg/Header", stamp=stamp, frame_id=frame)
        name = message.__msgtype__
        if topic not in connections:
            connections[topic] = bag.add_connection(topic, name, typestore=store)
        data = (store.serialize_ros1 if ros1 else store.serialize_cdr)(message, name)
        bag.write(connections[topic], START * 10**9 + tenths * 10**8, data)

    with rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=9) as bag:
        if settings:
            announced = json.dumps(
                {"parameters": NodeSettings.from_parameters(settings).parameters}
            )
            write("/povnav/settings", make("std_msgs/msg/String", data=announced), 0, None)
        for index, rgb in enumerate(frames(count)):
            if settings and index > 5:
                write("/joy_teleop/cmd_vel", make("geometry_msgs/msg/TwistStamped"), index, "base")
            jpeg = cv2.imencode(".jpg", rgb[..., ::-1])[1].ravel()
            image = make("sensor_msgs/msg/CompressedImage", format="jpeg", data=jpeg)
            write("/camera/color/image/compressed", image, index, "optical")
            for topic in odometry if index >= first_odometry else ():
                moved = make("nav_msgs/msg/Odometry", child_frame_id="base_link")
                moved.pose.pose.position.x, moved.pose.pose.orientation.w = SPEED * index / 10, 1
                write(topic, moved, index, "odom")
            for topic, message, frame in extras(make, index):
                write(topic, message, index, frame)
            if index == 3:
                matrix = {
                    "K" if ros1 else "k": np.array(
                        [focal, 0, LENS.cx, 0, LENS.fy, LENS.cy, 0, 0, 1]
                    )
                }
                info = make("sensor_msgs/msg/CameraInfo", width=384, height=288, **matrix)
                write("/camera/color/camera_info", info, index, "optical")
                write("/camera/depth/camera_info", make(info.__msgtype__), index, "depth")
                goal = make("geometry_msgs/msg/PoseStamped")
                goal.pose.position.x, goal.pose.position.y = 5, 0.7
                write("/move_base_simple/goal" if ros1 else "/goal_pose", goal, index, "odom")
    return path
