"""A node that writes what a drive needs for replay and adaptation into an MCAP bag."""

import shutil
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any, Final

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs import msg as nav_msgs
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer, WriterError
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu
from std_msgs.msg import Bool, String

from afrda_segmentation.model_folder import SETTINGS_TOPIC as SEGMENTATION_SETTINGS
from afrda_segmentation.ros.clock import ignore_clock_topic
from afrda_segmentation.ros.matching import MatchedSubscription, type_name
from afrda_segmentation.ros.middleware import offer_fast_dds_profile
from povnav_planner.inputs import STOPS, TELEOPS
from povnav_planner.ros.interruption import interruptible_ros
from povnav_planner.steps import ECHOES, SETTINGS_TOPIC, STEPS_TOPIC

RECORDED: dict[str, list[type]] = {
    "image": [Image, CompressedImage],
    "camera_info": [CameraInfo],
    "odom": [nav_msgs.Odometry],
    "imu": [Imu],
    "goal_pose": [PoseStamped],
    "waypoints": [nav_msgs.Path],
    **{name: [Bool] for name in STOPS},
    **{name: [TwistStamped, Twist] for name in ("cmd_vel", *TELEOPS)},
    "diagnostics": [DiagnosticArray],
    **{name: [String] for name in (STEPS_TOPIC, SETTINGS_TOPIC, SEGMENTATION_SETTINGS)},
}
BACKLOG = 100  # messages a topic, to ride out a slow disk
RESERVE_BYTES = 1_000_000_000
BAG_VERSION: Final = 9  # Jazzy's


class Recorder(Node):
    def __init__(self) -> None:
        super().__init__("recorder")
        ignore_clock_topic(self)
        self.bag = Path(self.declare_parameter("bag", "").value)
        self.bag.parent.mkdir(parents=True, exist_ok=True)
        self._require_room()
        self.writer = Writer(self.bag, version=BAG_VERSION, storage_plugin=StoragePlugin.MCAP)
        self._types = get_typestore(Stores.ROS2_JAZZY)
        self._connections: dict[tuple[str, type], Connection] = {}
        self._topics = {name: self.resolve_topic_name(name) for name in RECORDED}
        self._inputs = {
            name: MatchedSubscription(
                self,
                ECHOES.get(name, name),
                kinds,
                partial(self._write, name),
                BACKLOG,
                raw=True,
                latched=name in (SETTINGS_TOPIC, SEGMENTATION_SETTINGS, *ECHOES),
            )
            for name, kinds in RECORDED.items()
        }
        self._keep_house()
        self.create_timer(0.5, self._keep_house, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _keep_house(self) -> None:
        self._require_room()
        for subscription in self._inputs.values():
            subscription.match()

    def _require_room(self) -> None:
        if shutil.disk_usage(self.bag.parent).free < RESERVE_BYTES:
            raise OSError(f"under {RESERVE_BYTES / 1e9:g} GB is free in {self.bag.parent}")

    def _write(self, name: str, serialised: bytes, delivery: dict[str, Any]) -> None:
        key = topic, kind = self._topics[name], self._inputs[name].kind
        if key not in self._connections:
            self._connections[key] = self.writer.add_connection(
                topic, type_name(kind), typestore=self._types
            )
        # A message that DDS had to resend keeps its place by the time of sending.
        sent = delivery["source_timestamp"] or time.time_ns()
        self.writer.write(self._connections[key], sent, serialised)


def main() -> None:
    offer_fast_dds_profile()
    try:
        with interruptible_ros(sys.argv) as interrupted:
            recorder = Recorder()
            with recorder.writer:
                recorder.get_logger().info(f"recording to {recorder.bag}")
                while not interrupted.is_set():
                    rclpy.spin_once(recorder, timeout_sec=0.1)
                for _ in range(BACKLOG):
                    rclpy.spin_once(recorder, timeout_sec=0)
    except (OSError, WriterError) as error:
        sys.exit(f"error: recording has stopped, and the robot drives on: {error}")


if __name__ == "__main__":
    main()
