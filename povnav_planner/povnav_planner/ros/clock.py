"""Simulated time that is fetched when it is needed.

rclpy wakes the executor for every tick of /clock, and a simulator sends a thousand a second.
"""

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.time import Time
from rosgraph_msgs.msg import Clock


class _NeverAwaited(ReentrantCallbackGroup):
    def can_execute(self, _entity: object) -> bool:
        return False


class PolledClock:
    """Read the time through this alone. Timers must run on a steady clock."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._ticks = [one for one in node.subscriptions if one.msg_type is Clock]
        for subscription in self._ticks:
            subscription.callback_group = _NeverAwaited()

    def now(self) -> Time:
        for subscription in self._ticks:
            if subscription in self._node.subscriptions:  # not once use_sim_time is switched off
                with subscription.handle:
                    if newest := subscription.handle.take_message(Clock, False):
                        subscription.callback(newest[0])
        return self._node.get_clock().now()
