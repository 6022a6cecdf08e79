"""Hands ROS messages to the planner. They may be rclpy's or a bag's, so this imports no ROS."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from povnav_planner import Plan, Pose, Tilt
from povnav_planner.calibration import camera_of, is_rectified, require_same_camera
from povnav_planner.depth import DepthFrames
from povnav_planner.geometry import Velocity
from povnav_planner.message_fields import points_of, quaternion_of, seconds
from povnav_planner.mounting import mount_in_use
from povnav_planner.navigation.frames import TransformError, Transforms
from povnav_planner.node_settings import FENCE, SPEED_LIMIT, NodeSettings, corners_of
from povnav_planner.odometry import attitude
from povnav_planner.orders import Cancel, Order, SetHome
from povnav_planner.safety.supervised import CAMERA, DEPTH, IMAGES, IMU, ODOMETRY, SupervisedPlanner
from povnav_planner.safety.supervisor import LOCKS
from povnav_planner.steps import REQUESTS_TOPIC

TWISTS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
TELEOPS = ("teleop", "rc_teleop", "marker_teleop")
PAD_LINK = "bt_quality_stop"
STOPS = (*LOCKS, PAD_LINK)  # the multiplexer's locks
STAMPED = ("odom", "imu", "gps", "depth", "goal_pose", "waypoints", REQUESTS_TOPIC)
LINK = "tf:"


def stamp_of(topic: str, message: Any) -> float:
    """For the topics in STAMPED."""
    return Order.from_json(message.data).now if topic == REQUESTS_TOPIC else seconds(message.header)


def link_stamps(message: Any) -> dict[str, float]:
    """Each link of TF is an input of its own, since their publishers stamp them differently."""
    return {LINK + link.child_frame_id: seconds(link.header) for link in message.transforms}


def attitude_of(orientation: Any) -> tuple[Tilt, float]:
    return attitude(*quaternion_of(orientation))


def add_transforms(transforms: Transforms, message: Any, static: bool) -> None:
    """A link that is no pose is left out, so it stops only what needs it."""
    for link in message.transforms:
        shift, turn = link.transform.translation, quaternion_of(link.transform.rotation)
        frames, stamp = (link.header.frame_id, link.child_frame_id), seconds(link.header)
        with suppress(ValueError):
            transforms.add(*frames, (shift.x, shift.y, shift.z), turn, None if static else stamp)


class Inputs:
    """A message that the planner rejects is a fault of its source, until a good one comes."""

    def __init__(self, settings: NodeSettings, image_topic: str = "") -> None:
        self._settings, self._depth = settings, DepthFrames()
        self._calibration: Any = None
        self.mount: dict[str, float] | None = None
        self.rectified = is_rectified(settings.camera_image, image_topic)
        self.heard: dict[str, float] = {}
        self.supervised = supervised = SupervisedPlanner(settings)
        supervisor = supervised.supervisor
        self.change(FENCE, settings.fence)
        if settings.use_depth:
            supervised.expect_depth()
        self._handlers: dict[str, tuple[str, Callable[[Any], None]]] = {
            "camera_info": ("", self._calibrate),
            "odom": (ODOMETRY, self._on_odometry),
            "imu": (IMU, self._on_imu),
            "gps": ("", self._on_fix),
            "tf": ("", lambda links: add_transforms(supervised.transforms, links, static=False)),
            "tf_static": ("", self._on_static_transforms),
            "depth": ("", self._depth.add),
            "depth_info": ("", partial(setattr, self._depth, "calibration")),
            "scene_still": ("", lambda still: supervised.on_still_scene(still.data)),
            "goal_pose": ("", lambda goal: self._on_goal(goal.header, [goal])),
            "waypoints": ("", lambda path: self._on_goal(path.header, path.poses)),
            REQUESTS_TOPIC: ("", lambda text: self._on_order(Order.from_json(text.data))),
            "doubt": ("", lambda doubt: supervisor.excuses.update({IMAGES: doubt.data})),
            PAD_LINK: ("", lambda lost: supervisor.pad_link(lost.data, supervised.now)),
            **{name: ("", partial(self._on_lock, name)) for name in LOCKS},
            **dict.fromkeys(TELEOPS, ("", self._on_teleop)),
        }

    def change(self, parameter: str, value: Any) -> None:
        """One of those in CHANGEABLE."""
        if parameter == SPEED_LIMIT:
            self.supervised.set_speed_limit(value)
        else:
            self.supervised.set_fence(corners_of(value))

    def receive(self, topic: str, message: Any, now: float) -> None:
        self.supervised.tick(now)
        source, handler = self._handlers[topic]
        if topic in STAMPED:
            self.heard[topic] = stamp_of(topic, message)
        elif topic == "tf":
            self.heard |= link_stamps(message)
        try:
            handler(message)
        except ValueError as error:
            self.supervised.supervisor.fault(source or topic, f"{topic} refused: {error}")

    def plan(
        self, stamp: float, mask: np.ndarray, now: float, frame: str = "", **layers: np.ndarray
    ) -> Plan:
        self.supervised.tick(now)
        try:
            if self._calibration:
                require_same_camera(self._calibration.header.frame_id, frame)
            return self.supervised.on_image(stamp, mask, **layers, **self._depth_layer(stamp))
        except ValueError as error:
            return self.refuse_mask(error, now)

    def refuse_mask(self, cause: Exception, now: float) -> Plan:
        self.supervised.tick(now)
        self.supervised.supervisor.fault(IMAGES, f"{IMAGES} refused: {cause}")
        veto = self.supervised.veto()
        assert veto is not None
        return veto

    def _depth_layer(self, stamp: float) -> dict[str, np.ndarray]:
        known = self.supervised
        if self._settings.use_depth and known.planner and self._calibration:
            view = known.planner.camera, self._calibration, known.transforms
            try:
                return {DEPTH: self._depth.aligned(stamp, *view, known.now, known.pose_at)}
            except ValueError as error:
                known.supervisor.fault(DEPTH, str(error))
        return {}

    def _calibrate(self, info: Any) -> None:
        supervised, self._calibration, self.mount = self.supervised, info, None
        if self._settings.missing_mount and not supervised.body_frame:
            supervised.supervisor.fault(CAMERA, "TF cannot place the camera without odometry")
            return
        try:
            by_tf = partial(supervised.mount_of, info.header.frame_id)
            self.mount = mount_in_use(self._settings, by_tf)
            supervised.on_camera(camera_of(info, self.mount, self.rectified))
        except ValueError as error:
            cause = f"camera_info refused: {error}" if self.mount else str(error)
            supervised.supervisor.fault(CAMERA, cause)

    def _on_static_transforms(self, message: Any) -> None:
        add_transforms(self.supervised.transforms, message, static=True)
        if self._calibration:
            self._calibrate(self._calibration)

    def _on_odometry(self, odometry: Any) -> None:
        place, twist = odometry.pose.pose, odometry.twist.twist
        tilt, yaw = attitude_of(place.orientation)
        is_new_body = odometry.child_frame_id != self.supervised.body_frame
        self.supervised.on_odometry(
            seconds(odometry.header),
            Pose(place.position.x, place.position.y, yaw),
            tilt,
            Velocity(twist.linear.x, twist.angular.z),
            (odometry.header.frame_id, odometry.child_frame_id),
        )
        if is_new_body and self._calibration:
            self._calibrate(self._calibration)

    def _on_imu(self, imu: Any) -> None:
        if imu.orientation_covariance[0] == -1:
            raise ValueError("it has no orientation: use a filtered IMU topic")
        try:
            tilt = self.supervised.tilt_of(imu.header.frame_id, quaternion_of(imu.orientation))
        except TransformError as error:
            advice = "mend TF, or set localisation.imu_is_aligned if it has the robot's axes"
            raise ValueError(f"{error}; {advice}") from error
        self.supervised.on_imu(seconds(imu.header), tilt)

    def _on_fix(self, fix: Any) -> None:
        if fix.status.status >= 0:
            variance = float(fix.position_covariance[0] + fix.position_covariance[4])
            error = math.sqrt(variance) if variance > 0 else 0.0
            place = fix.latitude, fix.longitude
            self.supervised.on_fix(seconds(fix.header), *place, error, fix.header.frame_id)

    def _on_goal(self, header: Any, poses: list[Any]) -> None:
        points, frame = points_of(poses, header.frame_id)
        self.supervised.on_goal(frame, seconds(header), points)

    def _on_order(self, order: Order) -> None:
        match order.wish:
            case Cancel(cause):
                self.supervised.supervisor.cancel(cause)
            case SetHome():
                self.supervised.set_home()
            case goal:
                self.supervised.request(goal, order.stamp)

    def _on_lock(self, name: str, lock: Any) -> None:
        self.supervised.supervisor.lock(name, lock.data, self.supervised.now)

    def _on_teleop(self, _command: object) -> None:
        if not self._settings.dry_run:  # there a person drives, to see what the planner would do
            self.supervised.supervisor.teleoperated(self.supervised.now)
