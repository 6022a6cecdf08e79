"""A bridge that runs Gazebo, and advances the world only as fast as the nodes answer.

Each command takes effect one frame after its image, so the robot has a latency of 0.1 s
however slow the computer is. The true pose serves only to give the sensors their flaws, and to
move a walker.
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
import yaml
from geometry_msgs.msg import TwistStamped
from gz.msgs11.odometry_pb2 import Odometry
from gz.msgs11.twist_pb2 import Twist
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, NavSatFix

from afrda_simulation import depth_flaws
from afrda_simulation.camera_flaws import CameraFlaws
from afrda_simulation.gazebo.husky import (
    CAMERA,
    DEPTH_TOPIC,
    FRAME_PERIOD,
    IMAGE_TOPIC,
    TRUE_POSE_TOPIC,
)
from afrda_simulation.gazebo.pedestrian import Pedestrian
from afrda_simulation.gazebo.referee import stance_of
from afrda_simulation.gazebo.server import (
    TOPIC_TABLE,
    Lockstep,
    pixels_of,
    server_command,
    stamp_seconds,
)
from afrda_simulation.gazebo.setting import Setting, receiver_of
from afrda_simulation.ros import conversions
from afrda_simulation.ros.gps import GPS_TOPIC, fix_message
from povnav_planner.message_fields import seconds
from povnav_planner.motion import COMMAND_LIFETIME
from povnav_planner.ros.interruption import interruptible_ros

ANSWER_TIMEOUT = 2.0
TICK_REPEAT = FRAME_PERIOD  # each repeat wakes every node


class LockstepBridge(Node):
    def __init__(self) -> None:
        super().__init__("bridge")
        self.gazebo = Lockstep()
        self._world = Path(self.declare_parameter("world", "").value)
        self._has_depth = self.declare_parameter("depth", False).value
        setting = Setting.read(self._world)
        self._rng, for_camera, for_walker = np.random.default_rng([setting.seed, 10]).spawn(3)
        flawed = self.declare_parameter("camera_flaws", False).value
        self._flaws = CameraFlaws(CAMERA.fx, for_camera) if flawed else None
        self._walker = (
            Pedestrian(self.gazebo, setting.relief, for_walker) if setting.has_walker else None
        )
        self._receiver, self._fixed_at = receiver_of(setting.seed), 0
        self._fixes = self.create_publisher(NavSatFix, GPS_TOPIC, 10)
        self._truth = Odometry(pose={"orientation": {"w": 1}})
        self.gazebo.node.subscribe(Odometry, TRUE_POSE_TOPIC, self._on_truth)
        self._images: dict[str, Any] = {}
        self._command, self._tick = TwistStamped(), Clock()
        self._frame_time, self._frame_sent_at = 0.0, 0.0
        for row in yaml.safe_load(TOPIC_TABLE.read_bytes()):
            self._connect(row["gz_type_name"], row["gz_topic_name"], row["ros_topic_name"])

    def _connect(self, kind: str, gz_topic: str, ros_topic: str) -> None:
        if kind == "gz.msgs.Clock":
            self._ticks = self.create_publisher(Clock, ros_topic, 10)
        elif kind == "gz.msgs.Image":
            if self._has_depth or gz_topic != DEPTH_TOPIC:
                self.gazebo.watch_camera(gz_topic)
                self._images[gz_topic] = self.create_publisher(Image, ros_topic, 2)
        elif kind == "gz.msgs.Twist":
            self._wheels = self.gazebo.node.advertise(gz_topic, Twist)
            self.create_subscription(TwistStamped, ros_topic, self._on_command, 1)
        else:
            gz_type, ros_type, convert = conversions.FORWARDED[kind]
            publisher = self.create_publisher(ros_type, ros_topic, 20)

            def forward(message: Any) -> None:
                if rclpy.ok():
                    publisher.publish(convert(message))

            self.gazebo.node.subscribe(gz_type, gz_topic, forward)

    def _on_command(self, command: TwistStamped) -> None:
        self._command = command

    def _on_truth(self, odometry: Any) -> None:
        self._truth = odometry

    def run(self) -> None:
        self.gazebo.serve(server_command(self._world))
        while rclpy.ok():
            self._advance()

    def _advance(self) -> None:
        frames = self.gazebo.step()
        self._await_answer()
        self._frame_time = stamp_seconds(frames[IMAGE_TOPIC])
        drive = Twist()
        if self._frame_time - seconds(self._command.header) <= COMMAND_LIFETIME:
            drive.linear.x = self._command.twist.linear.x
            drive.angular.z = self._command.twist.angular.z
        self._wheels.publish(drive)
        image = self._colour(frames[IMAGE_TOPIC])
        self._tick.clock = image.header.stamp
        self._ticks.publish(self._tick)
        if self._has_depth:
            self._images[DEPTH_TOPIC].publish(self._depth(frames[DEPTH_TOPIC]))
        self._images[IMAGE_TOPIC].publish(image)
        self._frame_sent_at = time.monotonic()
        pose = stance_of(self._truth).pose
        if image.header.stamp.sec > self._fixed_at:
            self._fixed_at = image.header.stamp.sec
            place = self._receiver.fix(pose, self._frame_time)
            self._fixes.publish(fix_message(image.header.stamp, place))
        if self._walker:
            self._walker.advance(pose, self._truth.twist.linear.x)

    def _colour(self, frame: Any) -> Image:
        rgb = pixels_of(frame)
        if self._flaws:
            rgb = self._flaws.spoil(rgb, self._truth.twist.angular.z, self._frame_time)
        return conversions.image(frame, rgb)

    def _depth(self, frame: Any) -> Image:
        exact = np.nan_to_num(pixels_of(frame), posinf=0, neginf=0)
        metres = depth_flaws.spoil(exact, self._rng, self._frame_time)
        return conversions.image(frame, np.rint(1000 * metres).astype(np.uint16))

    def _await_answer(self) -> None:
        """Wait for the last frame's command, and never run faster than real time."""
        patience = 0.0
        while True:
            frame_ends_in = self._frame_sent_at + FRAME_PERIOD - time.monotonic()
            rclpy.spin_once(self, timeout_sec=frame_ends_in if frame_ends_in > 0 else patience)
            patience = TICK_REPEAT
            waited = time.monotonic() - self._frame_sent_at
            answered = seconds(self._command.header) > self._frame_time - FRAME_PERIOD / 2
            # A planner with no goal sends zeros for a while, and then nothing.
            age = self._frame_time - seconds(self._command.header)
            idle = (
                self._command.twist == TwistStamped().twist
                and 1.5 * FRAME_PERIOD < age < self._frame_time
            )
            if waited > (FRAME_PERIOD if answered or idle else ANSWER_TIMEOUT):
                return
            if not answered:  # nodes take the clock best effort, and an image can crowd it out
                self._ticks.publish(self._tick)


def main() -> None:
    with interruptible_ros(sys.argv) as interrupted:
        bridge = LockstepBridge()
        # On a thread, since a wait for Gazebo can be far longer than Ctrl-C may take.
        work = ThreadPoolExecutor(1).submit(bridge.run)
        while not (interrupted.is_set() or work.done()):
            time.sleep(0.1)
        failure = work.exception() if work.done() else None
        bridge.gazebo.close()
    if failure:
        print(f"error: {type(failure).__name__}: {failure}", file=sys.stderr, flush=True)
    os._exit(int(bool(failure)))  # Gazebo's threads would call back into a finalising interpreter


if __name__ == "__main__":
    main()
