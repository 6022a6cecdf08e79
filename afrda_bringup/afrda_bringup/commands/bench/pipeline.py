"""The real nodes in their own processes, fed by a stand-in for the camera and the base."""

import bisect
import gc
import itertools
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header, String

from afrda_bringup import stack
from afrda_bringup.commands.bench.machine import resident_megabytes
from afrda_bringup.commands.processes import Processes
from afrda_segmentation.ros.messages import image_message
from afrda_simulation.gazebo.husky import CAMERA
from afrda_simulation.gazebo.server import isolate_simulation
from afrda_simulation.scenery.looks import PALETTES, Look
from afrda_simulation.scenery.textures import forest_floor
from povnav_planner.inputs import seconds
from povnav_planner.steps import STEPS_TOPIC, Step

DISTINCT_FRAMES = 7  # a prime, so that dropping every nth frame does not look like a frozen camera
ODOMETRY_PERIOD, GOAL_PERIOD, GOAL_AHEAD = 0.02, 2.0, 50.0
SKY = (200, 220, 255)
START_UP, WARM_UP, DRAIN = 120.0, 3.0, 0.5  # seconds


@dataclass(frozen=True)
class Load:
    rate: float
    size: tuple[int, int]
    seconds: float
    reliable: bool = True


def _frames(size: tuple[int, int]) -> list[Image]:
    """Open forest floor in perspective, so that the planner drives."""
    grassy = replace(PALETTES[Look.SUMMER], grassiness=(0.5, 0.5))
    floor = forest_floor(np.random.default_rng(0), grassy)[:1024, :1024].astype(np.uint8)
    in_view = np.array([(0, 0), (1, 0), (0.7, 1), (0.3, 1)]) * len(floor)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size
    warp = cv2.getPerspectiveTransform(in_view.astype(np.float32), corners.astype(np.float32))
    floors = (np.roll(floor, 97 * index, axis=0) for index in range(DISTINCT_FRAMES))
    views = [cv2.warpPerspective(one, warp, size) for one in floors]
    for view in views:
        view[: size[1] // 8] = SKY  # a view of nothing but ground would get a second opinion
    return [image_message(view, Header()) for view in views]


class _Drivers:
    def __init__(self, namespace: str, load: Load, context: rclpy.Context) -> None:
        self.node = node = rclpy.create_node("bench", namespace=namespace, context=context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(node)
        self._frames, self._camera = itertools.cycle(_frames(load.size)), CAMERA.resized(*load.size)
        delivery = ReliabilityPolicy.RELIABLE if load.reliable else ReliabilityPolicy.BEST_EFFORT
        self._images = node.create_publisher(
            Image, stack.HUSKY_TOPICS["image"], QoSProfile(depth=5, reliability=delivery)
        )
        self._infos = node.create_publisher(CameraInfo, stack.HUSKY_TOPICS["camera_info"], 1)
        self._odometry = node.create_publisher(Odometry, "platform/odom/filtered", 5)
        self._goals = node.create_publisher(PoseStamped, "goal_pose", 1)
        self._x = self.speed = 0.0
        self.sent: list[float] = []
        self.steps: list[Step] = []
        self.commands: list[tuple[float, float]] = []  # stamp, arrival
        node.create_subscription(String, STEPS_TOPIC, self._on_step, 100)
        node.create_subscription(TwistStamped, "cmd_vel", self._on_command, 100)
        node.create_timer(ODOMETRY_PERIOD, self._send_odometry)
        node.create_timer(GOAL_PERIOD, self._send_goal)
        self.shutter = node.create_timer(1 / load.rate, self._send_frame)

    def spin(self, duration: float, until: Callable[[], object] = bool) -> None:
        deadline = time.monotonic() + duration
        while time.monotonic() < deadline and not until():
            self._executor.spin_once(timeout_sec=0.1)

    def _header(self, frame: str) -> Header:
        return Header(stamp=self.node.get_clock().now().to_msg(), frame_id=frame)

    def _send_frame(self) -> None:
        image = next(self._frames)
        image.header = self._header("optical")
        self._images.publish(image)
        self.sent.append(seconds(image.header))

    def _send_odometry(self) -> None:
        self._x += self.speed * ODOMETRY_PERIOD
        odometry = Odometry(header=self._header("odom"), child_frame_id="base_link")
        odometry.pose.pose.position.x, odometry.twist.twist.linear.x = self._x, self.speed
        self._odometry.publish(odometry)

    def _send_goal(self) -> None:
        lens = self._camera
        matrix = [float(value) for value in (lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1)]
        self._infos.publish(CameraInfo(width=lens.width, height=lens.height, k=matrix))
        goal = PoseStamped(header=self._header("odom"))
        goal.pose.position.x = self._x + GOAL_AHEAD
        self._goals.publish(goal)

    def _on_step(self, step: String) -> None:
        self.steps.append(Step.from_json(step.data))

    def _on_command(self, command: TwistStamped) -> None:
        self.speed = command.twist.linear.x
        self.commands.append((seconds(command.header), time.time()))


def _delays(drivers: _Drivers, since: float) -> list[float]:
    """A frame is served if the planner's step on it gave a command to drive."""
    stamps = [stamp for stamp, _ in drivers.commands]
    served = (step for step in drivers.steps if step.stamp >= since and step.linear > 0)
    answers = ((step, bisect.bisect(stamps, step.now)) for step in served)
    return [drivers.commands[at][1] - step.stamp for step, at in answers if at < len(stamps)]


def _measure(drivers: _Drivers, processes: Processes, load: Load) -> dict[str, Any]:
    def memory() -> dict[str, float]:
        processes.require_alive()
        return {name: resident_megabytes(one.pid) for name, one in processes.running.items()}

    def started() -> bool:
        processes.require_alive()
        return bool(drivers.steps) and drivers.speed > 0

    drivers.spin(START_UP, until=started)
    gc.freeze()  # so that the camera's stand-in does not stall and then send frames in a burst
    drivers.spin(WARM_UP)
    start, megabytes = time.time(), [memory()]
    for _ in range(2):
        drivers.spin(load.seconds / 2)
        megabytes.append(memory())
    drivers.shutter.cancel()
    drivers.spin(DRAIN)
    if not (delays := _delays(drivers, start)):
        raise TimeoutError("no frame was answered with a command to drive")
    sent = sum(stamp >= start for stamp in drivers.sent)
    return {
        "sent_hz": sent / load.seconds,
        "served_share": len(delays) / sent,
        "median_ms": 1000 * float(np.median(delays)),
        "p99_ms": 1000 * float(np.percentile(delays, 99)),
        "last_tenth_median_ms": 1000 * float(np.median(delays[-max(len(delays) // 10, 1) :])),
        "megabytes": {name: [sample[name] for sample in megabytes] for name in megabytes[0]},
    }


def run_pipeline(load: Load, model: Path | None, backend: str) -> dict[str, Any]:
    """Runs in a namespace of its own, so that no real base can hear its commands."""
    isolate_simulation()
    namespace, context = f"bench_{uuid.uuid4().hex}", rclpy.Context()
    mount = {f"camera.{name}": getattr(CAMERA, name) for name in ("x", "z", "pitch")}
    segmentation = {"model": str(model.resolve()) if model else "", "backend": backend}
    nodes = stack.robot_nodes({"segmentation": segmentation, "povnav": mount})
    context.init(args=[])
    with (
        tempfile.TemporaryDirectory() as logs,
        Processes(Path(logs)) as processes,
        ExitStack() as cleanup,
    ):
        cleanup.callback(context.try_shutdown)
        for node in nodes:
            processes.start(node.executable, node.command(namespace))
        return _measure(_Drivers(namespace, load, context), processes, load)
