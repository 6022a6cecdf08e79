import time
import uuid

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from povnav_planner.ros.clock import PolledClock


def test_simulated_time_wakes_nobody_and_is_the_newest_when_asked_for():
    context = rclpy.Context()
    private = f"/clock:=/t{uuid.uuid4().hex}"
    context.init(args=["--ros-args", "-p", "use_sim_time:=true", "-r", private])
    try:
        node = rclpy.create_node("timed", context=context)
        clock, ticks = PolledClock(node), node.create_publisher(Clock, "/clock", 1)
        executor, deadline = SingleThreadedExecutor(context=context), time.monotonic() + 30
        executor.add_node(node)
        while not ticks.get_subscription_count():
            assert time.monotonic() < deadline
        for second in (1, 2, 3):
            ticks.publish(Clock(clock=Time(seconds=second).to_msg()))
            executor.spin_once(timeout_sec=0.02)
        assert node.get_clock().now().nanoseconds == 0
        assert [clock.now().nanoseconds for _ in range(2)] == [3e9, 3e9]
        events = [event for one in node.subscriptions for event in one.event_handlers]
        assert events and not any(map(executor.can_execute, events))  # they would end each wait
    finally:
        context.shutdown()
