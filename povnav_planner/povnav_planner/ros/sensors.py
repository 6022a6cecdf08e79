"""The topics that tell the planner of the robot. All are read just before it acts."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu, NavSatFix
from std_msgs.msg import Bool, Float32, String
from tf2_msgs.msg import TFMessage

from povnav_planner.inputs import STOPS, TELEOPS
from povnav_planner.ros.polling import poll, polled


def best_effort(depth: int) -> QoSProfile:
    """Matches every publisher, the Husky's best-effort e-stop included."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class ImageSubscription:
    """Large images are often lost when best effort, so that is only the second choice."""

    current: Subscription

    def __init__(
        self, node: Node, kind: type, topic: str, callback: Callable[[Any], None], depth: int = 1
    ) -> None:
        def accept_best_effort(_event: object) -> None:
            group = self.current.callback_group
            node.destroy_subscription(self.current)
            self.current = node.create_subscription(kind, topic, callback, best_effort(depth))
            self.current.callback_group = group

        events = SubscriptionEventCallbacks(incompatible_qos=accept_best_effort)
        self.current = node.create_subscription(
            kind, topic, callback, depth, event_callbacks=events
        )


class Sensors:
    def __init__(
        self, node: Node, receive: Callable[[str, Any], None], command_type: type, use_depth: bool
    ) -> None:
        static = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._subscriptions = [
            polled(node.create_subscription(kind, topic, partial(receive, topic), qos))
            for kind, topic, qos in (  # each after those that it needs
                (TFMessage, "tf_static", static),
                (TFMessage, "tf", best_effort(100)),
                (Odometry, "odom", best_effort(5)),
                (Imu, "imu", best_effort(5)),
                (NavSatFix, "gps", best_effort(5)),
                (CameraInfo, "camera_info", best_effort(1)),
                *[(CameraInfo, "depth_info", best_effort(1))] * use_depth,
                (Float32, "scene_still", best_effort(1)),
                (String, "doubt", best_effort(1)),
                *((Bool, topic, best_effort(10)) for topic in STOPS),
                *((command_type, topic, best_effort(1)) for topic in TELEOPS),
            )
        ]
        self._depth = None
        if use_depth:
            is_compressed = node.resolve_topic_name("depth").endswith("compressedDepth")
            kind = CompressedImage if is_compressed else Image
            self._depth = ImageSubscription(node, kind, "depth", partial(receive, "depth"), 5)
            polled(self._depth.current, keep_events=True)

    def poll(self) -> None:
        for subscription in self._subscriptions:
            poll(subscription)
        if self._depth:
            poll(self._depth.current)
