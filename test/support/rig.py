"""A stand-in for the robot's drivers, talking to colcon-installed nodes over DDS.

The nodes run on the rig's clock, so deadlines hold in simulated time on a machine of any speed.
"""

import math
import time
import uuid
from collections import defaultdict
from contextlib import contextmanager
from typing import ClassVar

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header, String

from afrda_bringup.commands.processes import Processes
from afrda_segmentation.ros.messages import image_message
from afrda_simulation.gazebo.husky import CAMERA
from povnav_planner.geometry import STOP
from povnav_planner.message_fields import seconds
from povnav_planner.navigation.frames import ORIGIN
from povnav_planner.steps import STEPS_TOPIC, Step

MOUNT = {"camera.x": 0.4, "camera.z": 0.7, "camera.pitch": 0.35}
PATIENCE = 60.0  # real seconds; only a hung node takes this long
EPOCH = 1000.0  # seconds by which the clock is set back between tests that share their nodes


@contextmanager
def running(make, colcon, folder, *arguments, **options):
    with Processes(folder) as processes:
        rig = make(colcon, processes, *arguments, **options)
        try:
            yield rig
        finally:
            rig.close()


def _velocity_of(command):
    twist = getattr(command, "twist", command)
    return twist.linear.x, twist.angular.z


class Rig:
    topics: ClassVar = {}  # for those that are not under the nodes' own names

    def __init__(self, colcon, processes, command_type=TwistStamped):
        self._colcon, self.processes = colcon, processes
        self._context = rclpy.Context()
        self._context.init(args=[])
        self.node = rclpy.create_node(
            "rig", namespace=f"t{uuid.uuid4().hex}", context=self._context
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._publishers, self.received = {}, defaultdict(list)
        self.time = self._epoch = 100 * EPOCH
        self.camera, self.image_topic, self.image, self.lens_frame = (
            CAMERA,
            "navigability",
            None,
            "",
        )
        self._mend()
        self._jitter = np.random.default_rng(0)  # a filter's pose is never twice the same
        self.best_effort = {"emergency_stop", "safety_stop"}
        self.command_subscription = self.listen("cmd_vel", command_type)
        self.listen("diagnostics", DiagnosticArray)
        self.listen(STEPS_TOPIC, String)

    def _mend(self):
        self.pose, self.velocity = ORIGIN, STOP
        self.silent, self.image_lag, self.calibrated = set(), 0.0, True

    def start_afresh(self, pose=ORIGIN):
        """For the next test on the same nodes. They forget when the clock goes back."""
        self._mend()
        self.pose = pose
        self.time = self._epoch = self._epoch - EPOCH
        self.run_until(lambda: self.is_ready() and not any(self.command))
        for topic in self.received.keys() - {"diagnostics"}:
            self.received[topic].clear()
        self.received["diagnostics"][:] = [self._report("povnav")]

    def is_ready(self):
        report = self._report("povnav")
        is_recent = report and abs(seconds(report.header) - self.time) < EPOCH / 2
        return is_recent and not self.value("hindrance") and self.is_at_rest()

    def is_at_rest(self):
        return self.status().startswith(("idle", "cancelled", "arrived", "stuck", "unreachable"))

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def listen(self, topic, kind):
        return self.node.create_subscription(kind, topic, self.received[topic].append, 100)

    def start(self, package, executable, **parameters):
        arguments = [
            "--ros-args",
            "-r",
            f"__ns:={self.node.get_namespace()}",
            "-r",
            "/clock:=clock",
        ]
        for name, value in {"use_sim_time": "true", **parameters}.items():
            arguments += ["-p", f"{name}:={value}"]
        command = self._colcon.command(package, executable, *arguments)
        self.processes.start(executable, command, self._colcon.env)

    def start_planner(self, **parameters):
        self.start("povnav_planner", "povnav", **{**MOUNT, **parameters})

    def header(self, frame="", lag=0.0):
        return Header(
            stamp=Time(nanoseconds=round((self.time - lag) * 1e9)).to_msg(), frame_id=frame
        )

    def publisher(self, topic, kind):
        if topic not in self._publishers:
            qos = qos_profile_sensor_data if topic in self.best_effort else 10
            name = self.topics.get(topic, topic)
            self._publishers[topic] = self.node.create_publisher(kind, name, qos)
        return self._publishers[topic]

    def connect(self, topic, kind):
        """Best-effort messages are lost until both sides have discovered each other."""
        self.run_until(lambda: self.publisher(topic, kind).get_subscription_count())
        self.run(0.3)

    def send(self, topic, message):
        if topic not in self.silent:
            self.publisher(topic, type(message)).publish(message)

    def goal(self, x, y, frame="odom"):
        goal = PoseStamped(header=self.header(frame))
        goal.pose.position.x, goal.pose.position.y = float(x), float(y)
        return goal

    def tick(self):
        """A tenth of a second of every driver, then a command that answers it."""
        self.time += 0.1
        self.send("clock", Clock(clock=self.header().stamp))
        odometry = Odometry(header=self.header("odom"), child_frame_id="base_link")
        place = odometry.pose.pose
        place.position.x, place.position.y, yaw = self.pose + self._jitter.normal(0, 1e-5, 3)
        place.orientation.z, place.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = self.velocity
        self.send("odom", odometry)
        self.sense()
        lens = self.camera
        matrix = [float(v) for v in (lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1)]
        matrix = matrix if self.calibrated else [0.0] * 9
        size = {"width": lens.width, "height": lens.height}
        self.send("camera_info", CameraInfo(header=self.header(self.lens_frame), k=matrix, **size))
        self._spin(0.01)
        image, header = self.image(), self.header(self.lens_frame or "optical", self.image_lag)
        self.last_image = image
        if hasattr(image, "header"):
            image.header = header
        else:
            image = image_message(image, header)
        self.send(self.image_topic, image)
        # A planner that still trusts its last image rightly says nothing.
        self._spin(0.25, until=self._answered)

    def sense(self):
        """Any other driver."""

    def run(self, duration):
        for _ in range(round(duration * 10)):
            self.tick()

    def run_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.statuses
            self.processes.require_alive()
            self.tick()

    def wait_until(self, condition):
        """With the clock held still."""
        assert self._spin(PATIENCE / 4, condition), (self.command, self.statuses)

    def drive(self, x=20.0, y=0.0):
        self.connect("goal_pose", PoseStamped)
        self.run_until(self.is_ready)
        self.send("goal_pose", self.goal(x, y))
        self.run_until(lambda: any(self.command))
        self._spin(0.5, self._has_planned)  # a frame on its way would postpone the next silence

    def assert_stops(self, reason, within=0.4):
        self.run(within)
        self.wait_until(
            lambda: self._answered() and self.command == (0, 0) and reason in self.status()
        )

    def assert_stays_stopped(self):
        self.received["cmd_vel"].clear()
        self.run(1.0)
        self.wait_until(self._answered)
        assert set(self.commands) <= {(0, 0)}

    @property
    def commands(self):
        return [*map(_velocity_of, self.received["cmd_vel"])]

    @property
    def command(self):
        return _velocity_of(self.received["cmd_vel"][-1]) if self.received["cmd_vel"] else ()

    @property
    def statuses(self):
        reports = self.received["diagnostics"]
        return {status.name: status.message for report in reports for status in report.status}

    def status(self, node="povnav"):
        return report.status[0].message if (report := self._report(node)) else ""

    def value(self, key):
        """One of the planner's diagnostic values."""
        return next(one.value for one in self._report("povnav").status[0].values if one.key == key)

    def _report(self, node):
        reports = reversed(self.received["diagnostics"])
        return next((report for report in reports if report.status[0].name == node), None)

    def _has_planned(self):
        steps = [Step.from_json(one.data) for one in self.received[STEPS_TOPIC][-1:]]
        return any(abs(step.stamp + self.image_lag - self.time) < 1e-3 for step in steps)

    def ever_said(self, words):
        reports = self.received["diagnostics"]
        return any(words in status.message for report in reports for status in report.status)

    def _answered(self):
        """A planner that has long had no goal sends no commands, but still reports."""
        last = self.received["cmd_vel"][-1:]
        times = [seconds(one.header) for one in last if hasattr(one, "header")]
        if self.is_at_rest() and not any(self.command):
            times += [Step.from_json(one.data).now for one in self.received[STEPS_TOPIC][-1:]]
            times += [seconds(one.header) for one in self.received["diagnostics"][-1:]]
        return any(abs(one - self.time) < 1e-3 for one in times)

    def _spin(self, duration, until=lambda: False):
        deadline = time.monotonic() + duration
        while not until() and time.monotonic() < deadline:
            self._executor.spin_once(timeout_sec=0.005)
        return until()
