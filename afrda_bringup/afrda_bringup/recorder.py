"""A node that writes what a drive needs for replay and adaptation into an MCAP bag."""

import json
import shutil
import sys
import time
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, Final

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs import msg as nav_msgs
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer, WriterError
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu, NavSatFix
from std_msgs.msg import Bool, String
from tf2_msgs.msg import TFMessage

from afrda_segmentation.model_folder import SETTINGS_TOPIC as SEGMENTATION_SETTINGS
from afrda_segmentation.ros.clock import ignore_clock_topic
from afrda_segmentation.ros.matching import MatchedSubscription, type_name
from afrda_segmentation.ros.middleware import offer_fast_dds_profile
from povnav_planner.inputs import STOPS, TELEOPS
from povnav_planner.ros.interruption import interruptible_ros
from povnav_planner.steps import ECHOES, REQUESTS_TOPIC, SETTINGS_TOPIC, STEPS_TOPIC

RECORDED: dict[str, list[type]] = {
    STEPS_TOPIC: [String],  # read first, so that all which a step has heard is read with it
    "image": [Image, CompressedImage],
    "camera_info": [CameraInfo],
    "odom": [nav_msgs.Odometry],
    "imu": [Imu],
    "gps": [NavSatFix],
    "tf": [TFMessage],
    "tf_static": [TFMessage],
    "route": [nav_msgs.Path],
    "goal_pose": [PoseStamped],
    "waypoints": [nav_msgs.Path],
    **{name: [Bool] for name in STOPS},
    **{name: [TwistStamped, Twist] for name in ("cmd_vel", *TELEOPS)},
    "diagnostics": [DiagnosticArray],
    **{name: [String] for name in (REQUESTS_TOPIC, SETTINGS_TOPIC, SEGMENTATION_SETTINGS)},
}
IF_DEPTH_IS_USED: dict[str, list[type]] = {
    "depth": [Image, CompressedImage],
    "depth_info": [CameraInfo],
}
LATCHED = (SETTINGS_TOPIC, SEGMENTATION_SETTINGS, REQUESTS_TOPIC, "route", "tf_static", *ECHOES)
FOREVER = QosTime(0, 0)
# With which 'ros2 bag play' latches them again.
LATCHED_QOS = Qos(
    history=QosHistory.KEEP_LAST,
    depth=100,
    reliability=QosReliability.RELIABLE,
    durability=QosDurability.TRANSIENT_LOCAL,
    deadline=FOREVER,
    lifespan=FOREVER,
    liveliness=QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=FOREVER,
    avoid_ros_namespace_conventions=False,
)
BACKLOG = 100  # messages a topic, to ride out a slow disk
WRITING_PERIOD, HOUSEKEEPING_PERIOD = 0.05, 0.5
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
        self._inputs: dict[str, MatchedSubscription] = {}
        self._wanted, self._heard = dict(RECORDED), list[tuple[int, str, bytes]]()
        self._began, self._kept_house_at = time.time_ns(), 0.0
        self._keep_house()

    def write(self) -> None:
        """What has come since the last call, in the order of sending."""
        for subscription in self._inputs.values():
            subscription.drain()
        for sent, name, serialised in sorted(self._heard, key=itemgetter(0)):
            # A latched message can be hours old, and would begin the bag with a silence.
            self.writer.write(self._connection(name), max(sent, self._began), serialised)
        self._heard.clear()
        is_new = len(self._inputs) < len(self._wanted)
        if is_new or time.monotonic() - self._kept_house_at > HOUSEKEEPING_PERIOD:
            self._keep_house()

    def _keep_house(self) -> None:
        self._kept_house_at = time.monotonic()
        self._require_room()
        for name, kinds in self._wanted.items():
            if name not in self._inputs:
                topic, hear = ECHOES.get(name, name), partial(self._hear, name)
                self._inputs[name] = MatchedSubscription(
                    self, topic, kinds, hear, BACKLOG, raw=True, latched=name in LATCHED
                )
            self._inputs[name].match()

    def _require_room(self) -> None:
        if shutil.disk_usage(self.bag.parent).free < RESERVE_BYTES:
            raise OSError(f"under {RESERVE_BYTES / 1e9:g} GB is free in {self.bag.parent}")

    def _hear(self, name: str, serialised: bytes, delivery: dict[str, Any]) -> None:
        self._heard.append((delivery["source_timestamp"] or time.time_ns(), name, serialised))
        if name == SETTINGS_TOPIC:
            announced = json.loads(deserialize_message(serialised, String).data)
            self._wanted |= IF_DEPTH_IS_USED if announced["parameters"].get("use_depth") else {}

    def _connection(self, name: str) -> Connection:
        if (key := (name, self._inputs[name].kind)) not in self._connections:
            self._connections[key] = self.writer.add_connection(
                self.resolve_topic_name(name),
                type_name(key[1]),
                typestore=self._types,
                offered_qos_profiles=[LATCHED_QOS] if name in LATCHED else [],
            )
        return self._connections[key]


def main() -> None:
    offer_fast_dds_profile()
    try:
        with interruptible_ros(sys.argv) as interrupted:
            recorder = Recorder()
            with recorder.writer:
                recorder.get_logger().info(f"recording to {recorder.bag}")
                while not interrupted.is_set():
                    time.sleep(WRITING_PERIOD)
                    recorder.write()
                    rclpy.spin_once(recorder, timeout_sec=0)  # for the node's services
                recorder.write()
    except (OSError, WriterError) as error:
        sys.exit(f"error: recording has stopped, and the robot drives on: {error}")


if __name__ == "__main__":
    main()
