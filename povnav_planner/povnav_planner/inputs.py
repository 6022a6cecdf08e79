"""Hands ROS messages to the planner. They may be rclpy's or a bag's, so this imports no ROS."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from povnav_planner import Plan, Pose, Tilt
from povnav_planner.calibration import camera_of, is_rectified, require_same_camera
from povnav_planner.geometry import Velocity
from povnav_planner.node_settings import NodeSettings
from povnav_planner.odometry import attitude
from povnav_planner.safety.supervised import CAMERA, IMAGES, IMU, ODOMETRY, SupervisedPlanner
from povnav_planner.safety.supervisor import LOCKS

TWISTS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
TELEOPS = ("teleop", "rc_teleop", "marker_teleop")
PAD_LINK = "bt_quality_stop"
STOPS = (*LOCKS, PAD_LINK)  # the multiplexer's locks
STAMPED = ("odom", "imu", "goal_pose", "waypoints")


def seconds(header: Any) -> float:
    return float(header.stamp.sec + 1e-9 * header.stamp.nanosec)


def attitude_of(orientation: Any) -> tuple[Tilt, float]:
    return attitude(orientation.x, orientation.y, orientation.z, orientation.w)


def mask_of(image: Any) -> np.ndarray:
    if image.encoding not in ("mono8", "8UC1"):
        raise ValueError(f"its encoding is '{image.encoding}', not mono8")
    if not 0 < image.width <= image.step or not 0 < image.height * image.step <= len(image.data):
        raise ValueError("it is empty or truncated")
    rows = np.frombuffer(image.data, np.uint8, image.height * image.step)
    return rows.reshape(image.height, image.step)[:, : image.width]


class Inputs:
    """A message that the planner rejects is a fault of its source, until a good one comes."""

    def __init__(self, settings: NodeSettings, image_topic: str = "") -> None:
        self._settings, self._calibration_frame = settings, ""
        self.rectified = is_rectified(settings.camera_image, image_topic)
        self.heard: dict[str, float] = {}
        self.supervised = SupervisedPlanner(settings)
        supervisor = self.supervised.supervisor
        if settings.missing_mount:
            supervisor.fault("mount", settings.missing_mount)
        self._handlers: dict[str, tuple[str, Callable[[Any], None]]] = {
            "camera_info": (CAMERA, self._on_camera_info),
            "odom": (ODOMETRY, self._on_odometry),
            "imu": (IMU, self._on_imu),
            "scene_still": ("", lambda still: self.supervised.on_still_scene(still.data)),
            "goal_pose": ("", lambda goal: self._on_goal(goal.header, [goal])),
            "waypoints": ("", lambda path: self._on_goal(path.header, path.poses)),
            "doubt": ("", lambda doubt: supervisor.excuses.update({IMAGES: doubt.data})),
            PAD_LINK: ("", lambda lost: supervisor.pad_link(lost.data, self.supervised.now)),
            **{name: ("", partial(self._on_lock, name)) for name in LOCKS},
            **dict.fromkeys(TELEOPS, ("", self._on_teleop)),
        }

    def receive(self, topic: str, message: Any, now: float) -> None:
        self.supervised.tick(now)
        source, handler = self._handlers[topic]
        if topic in STAMPED:
            self.heard[topic] = seconds(message.header)
        try:
            handler(message)
        except ValueError as error:
            self.supervised.supervisor.fault(source or topic, f"{topic} refused: {error}")

    def plan(
        self, stamp: float, mask: np.ndarray, now: float, frame: str = "", **layers: np.ndarray
    ) -> Plan:
        self.supervised.tick(now)
        try:
            require_same_camera(self._calibration_frame, frame)
            return self.supervised.on_image(stamp, mask, **layers)
        except ValueError as error:
            return self.refuse_mask(error, now)

    def refuse_mask(self, cause: Exception, now: float) -> Plan:
        self.supervised.tick(now)
        self.supervised.supervisor.fault(IMAGES, f"{IMAGES} refused: {cause}")
        veto = self.supervised.veto()
        assert veto is not None
        return veto

    def _on_camera_info(self, info: Any) -> None:
        if self._settings.missing_mount:
            self.supervised.supervisor.recovered(CAMERA)
        else:
            self.supervised.on_camera(camera_of(info, self._settings.mount, self.rectified))
            self._calibration_frame = info.header.frame_id

    def _on_odometry(self, odometry: Any) -> None:
        place, twist = odometry.pose.pose, odometry.twist.twist
        tilt, yaw = attitude_of(place.orientation)
        self.supervised.on_odometry(
            seconds(odometry.header),
            Pose(place.position.x, place.position.y, yaw),
            tilt,
            Velocity(twist.linear.x, twist.angular.z),
            (odometry.header.frame_id, odometry.child_frame_id),
        )

    def _on_imu(self, imu: Any) -> None:
        if imu.orientation_covariance[0] == -1:
            raise ValueError("it has no orientation: use a filtered IMU topic")
        self.supervised.on_imu(seconds(imu.header), attitude_of(imu.orientation)[0])

    def _on_goal(self, header: Any, poses: list[Any]) -> None:
        frames = {header.frame_id, *(pose.header.frame_id for pose in poses)} - {""}
        points = [(pose.pose.position.x, pose.pose.position.y) for pose in poses]
        self.supervised.on_goal(" and ".join(sorted(frames)), seconds(header), points)

    def _on_lock(self, name: str, lock: Any) -> None:
        self.supervised.supervisor.lock(name, lock.data, self.supervised.now)

    def _on_teleop(self, _command: object) -> None:
        if not self._settings.dry_run:  # there a person drives, to see what the planner would do
            self.supervised.supervisor.teleoperated(self.supervised.now)
