"""Listening to a running robot's topics, wherever they have been remapped to."""

import time
from collections import defaultdict
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from afrda_bringup.commands.field.robot import DISCOVERY_TIMEOUT, Robot
from afrda_segmentation.ros.matching import MatchedSubscription, type_name
from povnav_planner.calibration import camera_of, is_rectified
from povnav_planner.camera import Camera
from povnav_planner.inputs import STOPS, seconds

# For each stream, the node that takes it and the types that it may have.
STREAMS: dict[str, tuple[str, list[type]]] = {
    "frames": ("segmentation", [Image, CompressedImage]),
    "calibration": ("povnav", [CameraInfo]),
    "odometry": ("povnav", [Odometry]),
}
FLOWING = 1.0  # seconds since the last message
SILENT = 5.0  # seconds; on a busy computer, a new subscriber's first message can be late
HUNG = 3.0  # seconds without a report from the planner
ROUND = 0.5


class Examination:
    def __init__(self, robot: Robot, duration: float) -> None:
        self.robot = robot
        self.topics: dict[str, str] = {}
        self.latest: dict[str, Any] = {}
        self.ages: dict[str, list[float]] = defaultdict(list)  # by the planner's clock
        self.milliseconds: list[float] = []
        self.hindrances: list[str] = []  # one for each of the planner's reports
        self._heard_at: dict[str, float] = {}
        robot.listen(DISCOVERY_TIMEOUT, self._finds_streams)
        robot.on_status = self._on_status
        subscriptions = [
            MatchedSubscription(robot.node, topic, STREAMS[name][1], partial(self._keep, name))
            for name, topic in self.topics.items()
        ]
        self.duration = 0.0
        while self.duration < (duration if self._has_heard_all() else max(duration, SILENT)):
            for subscription in subscriptions:
                subscription.match()
            robot.listen(ROUND)
            self.duration += ROUND

    def endpoints(self, node: str, published: bool) -> dict[str, list[str]]:
        """A node's topics and their types. Empty if it is not running."""
        ours, name = self.robot.node, (node, self.robot.namespace)
        if name not in ours.get_node_names_and_namespaces():
            return {}
        if published:
            return dict(ours.get_publisher_names_and_types_by_node(*name))
        return dict(ours.get_subscriber_names_and_types_by_node(*name))

    def planner_input(self, kind: str) -> str:
        """Where the planner takes this type, lesser locks aside. Empty if it is not running."""
        taken = self.endpoints("povnav", published=False)
        fitting = [topic for topic, types in taken.items() if kind in types]
        others = (topic for topic in fitting if not topic.endswith(STOPS[1:]))
        return next(others, "")

    def camera(self, mount: dict[str, Any]) -> Camera:
        setting = self.robot.parameters.get("camera_image", "auto")
        rectified = is_rectified(setting, self.topics.get("frames", ""))
        return camera_of(self.latest["calibration"], mount, rectified)

    def _finds_streams(self) -> bool:
        for name, (node, kinds) in STREAMS.items():
            for topic, types in self.endpoints(node, published=False).items():
                if set(types) & set(map(type_name, kinds)):
                    self.topics[name] = topic
        return len(self.topics) == len(STREAMS)

    @property
    def planner_reports(self) -> bool:
        return self._heard_within("povnav", HUNG)

    def _heard_within(self, name: str, period: float) -> bool:
        return time.monotonic() - self._heard_at.get(name, -period) < period

    def _has_heard_all(self) -> bool:
        return self.latest.keys() == STREAMS.keys() and bool(self.milliseconds and self.hindrances)

    def _keep(self, name: str, message: Any) -> None:
        self.latest[name], self._heard_at[name] = message, time.monotonic()

    def _on_status(self, name: str, header: Any) -> None:
        if name == "segmentation":
            self.milliseconds.append(float(self.robot.statuses[name]["milliseconds"]))
        elif name == "povnav":
            self._heard_at[name] = time.monotonic()
            self.hindrances.append(self.robot.statuses[name]["hindrance"])
            for stream in ("frames", "odometry"):
                if self._heard_within(stream, FLOWING):
                    self.ages[stream].append(seconds(header) - seconds(self.latest[stream].header))
