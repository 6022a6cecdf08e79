"""For nodes that do not act on the ROS time."""

from rclpy.node import Node
from rosgraph_msgs.msg import Clock


def ignore_clock_topic(node: Node) -> None:
    """Under use_sim_time, rclpy wakes for every tick, and a simulator sends a thousand a second."""
    for subscription in [one for one in node.subscriptions if one.msg_type is Clock]:
        node.destroy_subscription(subscription)
