"""The operator's side of a simulated drive: sends the goal, and collects what the nodes show."""

from collections import defaultdict, deque
from functools import partial

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import String

from afrda_segmentation.encodings import rgb_of
from povnav_planner import State
from povnav_planner.message_fields import seconds
from povnav_planner.steps import ECHOES

BACKLOG = 10
LASTING_DOUBT = 3  # frames


class Observer(Node):
    def __init__(self, namespace: str, views: tuple[str, ...]) -> None:
        super().__init__("observer", namespace=namespace)
        self._views = views
        self.state, self.reason = State.IDLE, "the planner has not started"
        self.route = np.empty((0, 2))
        self.frames: deque[tuple[float, list[np.ndarray]]] = deque(maxlen=BACKLOG)
        self._partial: dict[float, dict[str, Image]] = defaultdict(dict)
        self.latest: dict[str, Image] = {}
        self._doubted = 0  # frames on end
        self.create_subscription(String, "doubt", self._on_doubt, 1)
        self._goals = self.create_publisher(PoseStamped, "goal_pose", 1)
        self.create_subscription(DiagnosticArray, "diagnostics", self._on_diagnostics, 50)
        if "plan_image" in views:
            self.create_subscription(Path, "path", self._on_route, 1)
        for topic in views:
            self.create_subscription(Image, topic, partial(self._on_view, topic), BACKLOG)

    def is_ready(self, recorded: bool) -> bool:
        """The planner adds what it still lacks to its reason. A doubted view gives it no mask."""
        recorder_listens = not recorded or self.count_subscribers(ECHOES["goal_pose"]) > 0
        heard = self._goals.get_subscription_count() > 0 and recorder_listens
        sees = self.reason == "no goal" and bool(self.frames)
        return heard and (sees or (self.is_in_doubt and self.reason.startswith("no goal")))

    @property
    def is_in_doubt(self) -> bool:
        return self._doubted >= LASTING_DOUBT

    def send_goal(self, x: float, y: float) -> None:
        goal = PoseStamped()
        goal.header.frame_id, goal.header.stamp = "odom", self.get_clock().now().to_msg()
        goal.pose.position.x, goal.pose.position.y = float(x), float(y)
        self._goals.publish(goal)

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        for status in report.status:
            if status.name == "povnav":
                values = {entry.key: entry.value for entry in status.values}
                self.state, self.reason = State(values["state"]), values["reason"]

    def _on_doubt(self, doubt: String) -> None:
        self._doubted = self._doubted + 1 if doubt.data else 0

    def _on_route(self, path: Path) -> None:
        self.route = np.array([(one.pose.position.x, one.pose.position.y) for one in path.poses])

    def _on_view(self, topic: str, image: Image) -> None:
        stamp = seconds(image.header)
        views = self._partial[stamp]
        views[topic] = self.latest[topic] = image
        if len(views) == len(self._views):
            self.frames.append((stamp, [rgb_of(views[name]) for name in self._views]))
        for old in sorted(self._partial)[:-BACKLOG]:
            del self._partial[old]
