"""What the planner shows of itself. It runs beside the control loop and never holds it up."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.node import Node
from sensor_msgs.msg import Image, LaserScan
from std_msgs.msg import Header

from povnav_planner import Plan
from povnav_planner.drawing import backdrop, draw_plan
from povnav_planner.povnav.horizon import Horizon
from povnav_planner.ros import messages
from povnav_planner.ros.parameters import LATCHED
from povnav_planner.safety.supervised import SupervisedPlanner

TOPICS = {
    "pog": PointStamped,
    "hog": PointStamped,
    "path": Path,
    "memory": OccupancyGrid,
    "plan_image": Image,
    "horizon": LaserScan,
}
MOST_SHOWN, MOVED = 200, 0.5  # waypoints; metres by which they must shift to be shown again


class Views:
    def __init__(self, node: Node, supervised: SupervisedPlanner) -> None:
        self._node, self._supervised = node, supervised
        self._routes = node.create_publisher(Path, "route", LATCHED)
        self._route = np.empty((0, 2))
        self._horizon: Horizon | None = None
        self._publishers = {
            name: node.create_publisher(kind, name, 1) for name, kind in TOPICS.items()
        }
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None

    def show_route(self) -> None:
        """The waypoints that are left, whenever they change."""
        route = self._supervised.navigator.waypoints[:MOST_SHOWN]
        if route.shape != self._route.shape or (np.abs(route - self._route) > MOVED).any():
            stamp, self._route = self._node.get_clock().now().to_msg(), route
            header = Header(stamp=stamp, frame_id=self._supervised.odometry_frame)
            self._routes.publish(messages.path_message(route, header))

    def show(self, plan: Plan, mask: np.ndarray, image: Header) -> None:
        """Skips this frame, but for its horizon, if the last one is still being drawn or sent."""
        supervised, planner = self._supervised, self._supervised.planner
        wanted = {name for name, out in self._publishers.items() if out.get_subscription_count()}
        if planner and planner.horizon and planner.horizon is not self._horizon:
            self._horizon = planner.horizon
            if "horizon" in wanted:
                body = Header(stamp=image.stamp, frame_id=supervised.body_frame)
                self._publishers["horizon"].publish(messages.scan_message(self._horizon, body))
        if not wanted - {"horizon"} or (self._job and not self._job.done()):
            return
        ground = Header(stamp=image.stamp, frame_id=supervised.odometry_frame)
        ready: dict[str, Any] = {}
        if planner and planner.memory and "memory" in wanted:
            # The next frame changes the memory, so this one copy is made here.
            ready["memory"] = messages.grid_message(planner.memory, ground)

        def publish() -> None:
            for name, pixel in (("pog", plan.pog), ("hog", plan.hog)):
                if pixel and name in wanted:
                    ready[name] = PointStamped(header=image, point=Point(x=pixel[0], y=pixel[1]))
            if "path" in wanted:
                ready["path"] = messages.path_message(plan.route[::-2][::-1], ground)
            if "plan_image" in wanted:
                ready["plan_image"] = messages.image_message(draw_plan(backdrop(mask), plan), image)
            for name, message in ready.items():
                self._publishers[name].publish(message)

        self._job = self._worker.submit(publish)

    def close(self) -> None:
        self._worker.shutdown()
