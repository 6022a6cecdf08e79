"""Simulated time that is fetched when it is needed: a simulator sends a thousand ticks a second."""

from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from povnav_planner.ros.polling import poll, polled


class PolledClock:
    """Read the time through this alone. Timers must run on a steady clock."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._ticks = [polled(one) for one in node.subscriptions if one.msg_type is Clock]

    def now(self) -> Time:
        for subscription in self._ticks:
            if subscription in self._node.subscriptions:  # not once use_sim_time is switched off
                poll(subscription)
        return self._node.get_clock().now()
