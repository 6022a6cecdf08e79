"""Listening to a running robot's topics, wherever they have been remapped to."""

import time
from collections import defaultdict
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from tf2_msgs.msg import TFMessage

from afrda_bringup.commands.field.depth_listener import DepthListener, depth_beside
from afrda_bringup.commands.field.robot import DISCOVERY_TIMEOUT, Robot
from afrda_segmentation.recordings.bag_topics import calibrations_of
from afrda_segmentation.ros.matching import MatchedSubscription, type_name
from povnav_planner.calibration import camera_of, is_rectified
from povnav_planner.camera import Camera
from povnav_planner.inputs import STOPS, add_transforms
from povnav_planner.layers import LAYERS
from povnav_planner.message_fields import seconds
from povnav_planner.mounting import mount_in_use
from povnav_planner.navigation.frames import Transforms, camera_mount
from povnav_planner.node_settings import NodeSettings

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
TF_BACKLOG = 100


class Examination:
    def __init__(self, robot: Robot, duration: float) -> None:
        self.robot, self.transforms = robot, Transforms()
        self.settings = NodeSettings.from_parameters(robot.parameters)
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
        for topic in self._planner_topics(TFMessage):
            static = topic.endswith("_static")
            keep = partial(add_transforms, self.transforms, static=static)
            subscriptions.append(
                MatchedSubscription(
                    robot.node, topic, [TFMessage], keep, TF_BACKLOG, latched=static
                )
            )
        self.depth: DepthListener | None = None
        self.duration = 0.0
        while self.duration < (duration if self._has_heard_all() else max(duration, SILENT)):
            self.depth = self.depth or self._depth_listener()  # it may be discovered late
            for subscription in subscriptions + (self.depth.subscriptions if self.depth else []):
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

    def mount_by_tf(self) -> dict[str, float]:
        if not {"calibration", "odometry"} <= self.latest.keys():
            raise ValueError("without calibration and odometry, the frames have no names")
        odometry, camera = self.latest["odometry"], self.latest["calibration"].header.frame_id
        height, now = self.settings.localisation.base_height, seconds(odometry.header)
        return camera_mount(self.transforms, odometry.child_frame_id, camera, height, now)

    def mount(self) -> dict[str, float]:
        """As the planner has it. Raises ValueError, saying what to do."""
        return mount_in_use(self.settings, self.mount_by_tf)

    def _taken_by(self, node: str, kinds: list[type]) -> list[str]:
        taken, names = self.endpoints(node, published=False), {*map(type_name, kinds)}
        return [topic for topic, types in taken.items() if names & {*types}]

    def _planner_topics(self, *kinds: type) -> list[str]:
        return self._taken_by("povnav", [*kinds])

    def _finds_streams(self) -> bool:
        for name, (node, kinds) in STREAMS.items():
            topics = self._taken_by(node, kinds)
            if name == "calibration":
                topics = calibrations_of(self.topics.get("frames", ""), topics)
            self.topics |= {name: topics[0]} if topics else {}
        has_depth = not self.settings.use_depth or self._depth_in_use()
        return len(self.topics) == len(STREAMS) and bool(has_depth)

    def _depth_in_use(self) -> str:
        images = self._planner_topics(Image, CompressedImage)
        return next((one for one in images if not one.endswith(("navigability", *LAYERS))), "")

    def _depth_listener(self) -> DepthListener | None:
        node = self.robot.node
        if topic := self._depth_in_use():
            infos = {*self._planner_topics(CameraInfo)} - {self.topics.get("calibration")}
            return DepthListener(node, topic, min(infos, default=""))
        topic = depth_beside(node, self.topics["frames"]) if "frames" in self.topics else ""
        return DepthListener(node, topic) if topic else None

    @property
    def planner_reports(self) -> bool:
        return self._heard_within("povnav", HUNG)

    def _heard_within(self, name: str, period: float) -> bool:
        return time.monotonic() - self._heard_at.get(name, -period) < period

    def _has_heard_all(self) -> bool:
        heard = self.milliseconds and self.hindrances and (not self.depth or self.depth.images)
        return self.latest.keys() == STREAMS.keys() and bool(heard)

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
