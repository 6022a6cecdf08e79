"""A stand-in for the camera, the base and a simulator's clock, on the default transport."""

import itertools
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header, String

from afrda_bringup.commands.bench.views import SIZE, floor_millimetres, floor_views
from afrda_bringup.stack import HUSKY_TOPICS
from afrda_segmentation.images import jpeg_of
from afrda_segmentation.ros.messages import image_message
from afrda_simulation.gazebo.husky import CAMERA
from povnav_planner.message_fields import seconds
from povnav_planner.steps import STEPS_TOPIC, Step

ODOMETRY_PERIOD, GOAL_PERIOD, CLOCK_PERIOD = 0.02, 2.0, 0.001
GOAL_AHEAD = 50.0
CLOCK_TOPIC = "clock"  # in the namespace, to leave a simulator's alone


@dataclass(frozen=True)
class Load:
    seconds: float
    rate: float = 30.0
    size: tuple[int, int] = SIZE
    reliable: bool = True
    jpeg: bool = False
    depth: bool = False
    fast_clock: bool = False


def _message(rgb: np.ndarray, jpeg: bool) -> Image | CompressedImage:
    if not jpeg:
        return image_message(rgb, Header())
    message = CompressedImage(format="rgb8; jpeg compressed bgr8")
    message.data.frombytes(jpeg_of(rgb))
    return message


def _depth_message(millimetres: np.ndarray) -> Image:
    message = image_message(millimetres.view(np.uint8), Header())
    message.encoding, message.width = "16UC1", millimetres.shape[1]
    return message


class Drivers:
    def __init__(self, namespace: str, load: Load, context: rclpy.Context) -> None:
        self._node = node = rclpy.create_node("bench", namespace=namespace, context=context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(node)
        frames = [_message(rgb, load.jpeg) for rgb in floor_views(load.size)]
        self._frames, self._camera = itertools.cycle(frames), CAMERA.resized(*load.size)
        delivery = ReliabilityPolicy.RELIABLE if load.reliable else ReliabilityPolicy.BEST_EFFORT
        quality = QoSProfile(depth=5, reliability=delivery)
        self._images = node.create_publisher(type(frames[0]), HUSKY_TOPICS["image"], quality)
        self._depths = node.create_publisher(Image, HUSKY_TOPICS["depth"], quality)
        self._depth = _depth_message(floor_millimetres(self._camera)) if load.depth else None
        self._infos = node.create_publisher(CameraInfo, HUSKY_TOPICS["camera_info"], 1)
        self._odometry = node.create_publisher(Odometry, HUSKY_TOPICS["odom"], 5)
        self._goals = node.create_publisher(PoseStamped, "goal_pose", 1)
        self._load, self._x, self.speed = load, 0.0, 0.0
        self.reporting: set[str] = set()  # the nodes that are up
        self.sent: list[float] = []
        self.steps: list[Step] = []
        self.commands: list[tuple[float, float]] = []  # stamp, arrival
        node.create_subscription(String, STEPS_TOPIC, self._on_step, 100)
        node.create_subscription(TwistStamped, "cmd_vel", self._on_command, 100)
        self._reports = node.create_subscription(DiagnosticArray, "diagnostics", self._on_report, 9)
        self._closing, self._ticker = threading.Event(), threading.Thread(target=self._tick)
        self._ticker.start()

    def start(self) -> None:
        self._node.destroy_subscription(self._reports)
        self._node.create_timer(ODOMETRY_PERIOD, self._send_odometry)
        self._node.create_timer(GOAL_PERIOD, self._send_goal)
        self.shutter = self._node.create_timer(1 / self._load.rate, self._send_frame)
        self._send_odometry()
        self._send_goal()

    def spin(self, duration: float, until: Callable[[], object] = bool) -> None:
        deadline = time.monotonic() + duration
        while time.monotonic() < deadline and not until():
            self._executor.spin_once(timeout_sec=0.1)

    def close(self) -> None:
        self._closing.set()
        self._ticker.join()

    def _tick(self) -> None:
        """The simulated time is the real one, so that stamps and arrivals compare."""
        ticks = self._node.create_publisher(Clock, CLOCK_TOPIC, 1)
        while self._load.fast_clock and not self._closing.wait(-time.time() % CLOCK_PERIOD):
            ticks.publish(Clock(clock=self._node.get_clock().now().to_msg()))

    def _header(self, frame: str) -> Header:
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=frame)

    def _send_frame(self) -> None:
        image = next(self._frames)
        image.header = self._header("optical")
        self._images.publish(image)
        if self._depth:
            self._depth.header = image.header
            self._depth.data[0] = (self._depth.data[0] + 1) % 256  # a repeat would be refused
            self._depths.publish(self._depth)
        self.sent.append(seconds(image.header))

    def _send_odometry(self) -> None:
        self._x += self.speed * ODOMETRY_PERIOD
        odometry = Odometry(header=self._header("odom"), child_frame_id="base_link")
        odometry.pose.pose.position.x, odometry.twist.twist.linear.x = self._x, self.speed
        self._odometry.publish(odometry)

    def _send_goal(self) -> None:
        lens = self._camera
        matrix = [float(value) for value in (lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1)]
        size = {"width": lens.width, "height": lens.height}
        self._infos.publish(CameraInfo(header=self._header("optical"), k=matrix, **size))
        goal = PoseStamped(header=self._header("odom"))
        goal.pose.position.x = self._x + GOAL_AHEAD
        self._goals.publish(goal)

    def _on_step(self, step: String) -> None:
        self.steps.append(Step.from_json(step.data))

    def _on_command(self, command: TwistStamped) -> None:
        self.speed = command.twist.linear.x
        self.commands.append((seconds(command.header), time.time()))

    def _on_report(self, report: DiagnosticArray) -> None:
        self.reporting.update(status.name for status in report.status)
