"""Converts messages, calls the pilot and publishes. The decisions are all the pilot's."""

import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

import cv2
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import CameraInfo, Image, Imu
from std_msgs.msg import Bool, Float32, Header
from std_srvs.srv import Trigger

from povnav_planner import Plan, Pose, State
from povnav_planner.geometry import Velocity
from povnav_planner.pilot import CAMERA, IMAGES, IMU, ODOMETRY, Pilot
from povnav_planner.ros import messages
from povnav_planner.ros.parameters import Parameters
from povnav_planner.ros.views import Views

WATCHDOG_PERIOD = 0.05
DIAGNOSTIC_PERIOD = 0.2


def _best_effort(depth: int) -> QoSProfile:
    """Matches every publisher, the Husky's best-effort e-stop included."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class PovnavNode(Node):
    def __init__(self) -> None:
        super().__init__("povnav")
        self._options = options = Parameters(self)
        self._pilot = Pilot(options.robot, options.settings, options.max_goal_distance)
        self._supervisor = self._pilot.supervisor
        if options.missing_mount:
            self._supervisor.fault("mount", options.missing_mount)
        command_type = TwistStamped if options.stamped else Twist
        self._commands = self.create_publisher(command_type, "cmd_vel", 10)
        self._diagnostics = self.create_publisher(DiagnosticArray, "diagnostics", 10)
        self._views = Views(self)
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._reported, self._reported_at, self._logged = "", self._steady.now(), ""

        # Large images are often lost when best effort, so that is only the second choice.
        mismatch = SubscriptionEventCallbacks(incompatible_qos=self._accept_best_effort_masks)
        self._masks = self._listen(Image, "navigability", self._on_mask, 1, IMAGES, mismatch)
        self._listen(CameraInfo, "camera_info", self._on_camera_info, _best_effort(1), CAMERA)
        self._listen(Odometry, "odom", self._on_odometry, _best_effort(5), ODOMETRY)
        self._listen(Imu, "imu", self._on_imu, _best_effort(5), IMU)
        self._listen(
            Float32,
            "scene_still",
            lambda still: self._pilot.on_still_scene(still.data),
            _best_effort(1),
        )
        self._listen(PoseStamped, "goal_pose", lambda goal: self._on_goal(goal.header, [goal]), 1)
        self._listen(Path, "waypoints", lambda path: self._on_goal(path.header, path.poses), 1)
        self._listen(
            Bool,
            "emergency_stop",
            lambda stop: self._supervisor.emergency_stop(stop.data),
            _best_effort(10),
        )
        for topic in ("teleop", "rc_teleop"):
            self._listen(
                command_type,
                topic,
                lambda _: self._supervisor.teleoperated(self._now()),
                _best_effort(1),
            )
        self.create_service(Trigger, "cancel", self._on_cancel)
        # A steady timer keeps firing when the ROS clock is set back.
        self.create_timer(WATCHDOG_PERIOD, self._watch, clock=self._steady)

    def stop(self) -> None:
        self._publish(Plan(State.CANCELLED, "the planner is shutting down"))
        for publisher in (self._commands, self._diagnostics):
            publisher.wait_for_all_acked(Duration(seconds=0.3))
        self._views.close()

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def _listen(
        self,
        kind: type,
        topic: str,
        handler: Callable[[Any], None],
        qos: QoSProfile | int,
        source: str = "",
        events: SubscriptionEventCallbacks | None = None,
    ) -> Any:
        """A message that the handler rejects is a fault of its source, until a good one comes."""

        def receive(message: Any) -> None:
            self._pilot.tick(self._now())
            try:
                handler(message)
            except ValueError as error:
                self._supervisor.fault(source or topic, f"{topic} refused: {error}")
                if source == IMAGES:
                    self._watch()

        return self.create_subscription(kind, topic, receive, qos, event_callbacks=events)

    def _accept_best_effort_masks(self, _event: object) -> None:
        self.destroy_subscription(self._masks)
        self._masks = self._listen(Image, "navigability", self._on_mask, _best_effort(1), IMAGES)

    def _watch(self) -> None:
        self._pilot.tick(self._now())
        if veto := self._pilot.veto():
            self._publish(veto)

    def _on_mask(self, image: Image) -> None:
        mask = messages.mask_of(image)
        plan = self._pilot.on_image(messages.seconds(image.header), mask)
        self._publish(plan)
        planner = self._pilot.planner
        memory = planner.memory if planner else None
        self._views.show(plan, mask, image.header, memory, self._pilot.odometry_frame)

    def _on_camera_info(self, info: CameraInfo) -> None:
        if self._options.missing_mount:
            self._supervisor.recovered(CAMERA)
        else:
            self._pilot.on_camera(messages.camera_of(info, self._options.mount))

    def _on_odometry(self, odometry: Odometry) -> None:
        place, twist = odometry.pose.pose, odometry.twist.twist
        tilt, yaw = messages.attitude_of(place.orientation)
        self._pilot.on_odometry(
            messages.seconds(odometry.header),
            Pose(place.position.x, place.position.y, yaw),
            tilt,
            Velocity(twist.linear.x, twist.angular.z),
            (odometry.header.frame_id, odometry.child_frame_id),
        )

    def _on_imu(self, imu: Imu) -> None:
        if imu.orientation_covariance[0] == -1:
            raise ValueError("it has no orientation: use a filtered IMU topic")
        self._pilot.on_imu(messages.seconds(imu.header), messages.attitude_of(imu.orientation)[0])

    def _on_goal(self, header: Header, poses: list[PoseStamped]) -> None:
        frames = {header.frame_id, *(pose.header.frame_id for pose in poses)} - {""}
        points = [(pose.pose.position.x, pose.pose.position.y) for pose in poses]
        self._pilot.on_goal(" and ".join(sorted(frames)), messages.seconds(header), points)

    def _on_cancel(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "cancelled" if self._supervisor.has_goal else "there was no goal"
        self._supervisor.cancel("the cancel service was called")
        self._watch()
        return response

    def _publish(self, plan: Plan) -> None:
        header = Header(stamp=self.get_clock().now().to_msg())
        twist = Twist()
        twist.linear.x, twist.angular.z = float(plan.linear), float(plan.angular)
        self._commands.publish(
            TwistStamped(header=header, twist=twist) if self._options.stamped else twist
        )

        status, now = messages.status_message(plan, self.get_name()), self._steady.now()
        if status.message != self._reported or now - self._reported_at > Duration(
            seconds=DIAGNOSTIC_PERIOD
        ):
            self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
            self._reported, self._reported_at = status.message, now
        summary = "under way" if plan.linear or plan.angular else status.message
        if summary != self._logged:
            self.get_logger().info(summary)
            self._logged = summary


def main() -> None:
    # rclpy's own handlers would shut the context down before the last zeros could be sent.
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    cv2.setNumThreads(1)
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = PovnavNode()
    except (ValueError, RuntimeError) as error:
        sys.exit(f"error: {error}")
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while not stopping.is_set():
            executor.spin_once(timeout_sec=WATCHDOG_PERIOD)
    finally:
        node.stop()
        rclpy.try_shutdown()


if __name__ == "__main__":
    main()
