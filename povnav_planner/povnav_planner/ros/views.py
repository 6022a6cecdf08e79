"""What the planner shows of itself. It runs beside the control loop and never holds it up."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from povnav_planner import Plan
from povnav_planner.drawing import backdrop, draw_plan
from povnav_planner.mapping.evidence import EvidenceMap
from povnav_planner.ros import messages

TOPICS = {
    "pog": PointStamped,
    "hog": PointStamped,
    "path": Path,
    "memory": OccupancyGrid,
    "plan_image": Image,
}


class Views:
    def __init__(self, node: Node) -> None:
        self._publishers = {
            name: node.create_publisher(kind, name, 1) for name, kind in TOPICS.items()
        }
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None

    def show(
        self,
        plan: Plan,
        mask: np.ndarray,
        image: Header,
        memory: EvidenceMap | None,
        odometry_frame: str,
    ) -> None:
        """Skips this frame if the last one is still being drawn or sent."""
        if self._job and not self._job.done():
            return
        wanted = {name for name, out in self._publishers.items() if out.get_subscription_count()}
        ground = Header(stamp=image.stamp, frame_id=odometry_frame)
        ready: dict[str, Any] = {}
        if memory and "memory" in wanted:
            # The next frame changes the memory, so this one copy is made here.
            ready["memory"] = messages.grid_message(memory, ground)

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
