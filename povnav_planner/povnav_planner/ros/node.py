"""Converts messages, calls the supervised planner and publishes. It decides nothing."""

import gc
import sys
import time
from contextlib import ExitStack
from functools import partial

import cv2
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header, String
from threadpoolctl import threadpool_limits

from povnav_planner import Plan, State
from povnav_planner.inputs import Inputs
from povnav_planner.layers import LAYERS, Pairing
from povnav_planner.message_fields import mask_of, seconds
from povnav_planner.ros.clock import PolledClock
from povnav_planner.ros.commander import Commander, command_type
from povnav_planner.ros.goal_interface import GoalInterface
from povnav_planner.ros.interruption import interruptible_ros
from povnav_planner.ros.parameters import Parameters
from povnav_planner.ros.polling import poll, polled
from povnav_planner.ros.reporter import Reporter
from povnav_planner.ros.sensors import ImageSubscription, Sensors
from povnav_planner.ros.views import Views
from povnav_planner.steps import STEPS_TOPIC, Step
from povnav_planner.track_file import TrackFile

WATCHDOG_PERIOD, IDLE_PERIOD, POLLING_PERIOD = 0.05, 0.21, 1e-4
FAREWELL_SPINS = 10  # which tell the client of an action that it has ended
SHUTTING_DOWN = "the planner is shutting down"


class PovnavNode(Node):
    def __init__(self) -> None:
        super().__init__("povnav")
        self._time = PolledClock(self)
        parameters = Parameters(self)
        settings = parameters.settings
        self._inputs = inputs = Inputs(settings, self.resolve_topic_name("image"))
        parameters.on_change = inputs.change
        self._supervised, self._supervisor = inputs.supervised, inputs.supervised.supervisor
        self._track = TrackFile(settings.track_folder, self.get_logger().warning)
        self._reporter = Reporter(self, inputs, self._track)
        self._steps = self.create_publisher(String, STEPS_TOPIC, 100)
        self._views = Views(self, self._supervised)
        self._sensors = Sensors(self, self._receive, command_type(settings), settings.use_depth)
        self._commander = self._goals = None
        if settings.horizon_only:
            self.get_logger().info("horizon only: no goal is taken, and no command is sent")
        else:
            self._commander = Commander(self, settings, self._supervised)
            self._goals = GoalInterface(self, inputs, self._catch_up)

        self._pairing = Pairing()
        self._layers = [
            polled(self.create_subscription(Image, topic, partial(self._pairing.add, topic), 1))
            for topic in LAYERS
        ]
        ImageSubscription(self, Image, "navigability", self._plan)
        # A steady timer keeps firing when the ROS clock is set back.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._watchdog = self.create_timer(IDLE_PERIOD, self._watch, clock=steady)

    def abandon_goal(self) -> None:
        self._supervisor.cancel(SHUTTING_DOWN)
        self._watch()

    def stop(self) -> None:
        self._publish(Plan(State.CANCELLED, SHUTTING_DOWN), last=True)
        self._views.close()
        self._track.close()

    def keep_pace(self) -> None:
        """Without a goal there is nothing to watch over, and only the report is due."""
        period = round(1e9 * (WATCHDOG_PERIOD if self._supervisor.has_goal else IDLE_PERIOD))
        if period != self._watchdog.timer_period_ns:
            self._watchdog.timer_period_ns = period
            self._watchdog.reset()
            self._watch()

    def _now(self) -> float:
        return float(self._time.now().nanoseconds * 1e-9)

    def _receive(self, topic: str, message: object) -> None:
        # The time is read after the message, or a stall between them would date it in the future.
        self._inputs.receive(topic, message, self._now())

    def _catch_up(self) -> None:
        self._supervised.tick(self._now())
        self._sensors.poll()
        if self._commander and self._goals:
            self._commander.poll()
            self._goals.actions.update()

    def _watch(self) -> None:
        self._catch_up()
        self._track.keep(self._supervised.track, self._supervisor.has_goal)
        if veto := self._supervised.veto():
            self._publish(veto)
        self._reporter.keep_alive()
        self._views.show_route()

    def _await_layers(self, mask: Image) -> dict[str, Image]:
        """They follow within a millisecond, in which the other sensors are read."""
        deadline = time.monotonic() + WATCHDOG_PERIOD
        while True:
            self._catch_up()
            for subscription in self._layers:
                poll(subscription)
            if not self._pairing.is_due(mask) or time.monotonic() > deadline:
                return self._pairing.layers_of(mask)
            time.sleep(POLLING_PERIOD)

    def _plan(self, image: Image) -> None:
        beside = self._await_layers(image)
        now, has_goal = self._supervised.now, self._supervisor.has_goal
        try:
            mask = mask_of(image)
            layers = {name: mask_of(layer) for name, layer in beside.items()}
        except ValueError as error:
            self._publish(self._inputs.refuse_mask(error, now))
            return
        stamp = seconds(image.header)
        plan = self._inputs.plan(stamp, mask, now, image.header.frame_id, **layers)
        self._publish(plan)
        if self._steps.get_subscription_count():
            step = Step(
                stamp, now, self._inputs.heard, has_goal, plan.linear, plan.angular, [*layers]
            )
            self._steps.publish(String(data=step.to_json()))
        self._views.show(plan, mask, image.header)

    def _publish(self, plan: Plan, last: bool = False) -> None:
        header = Header(stamp=self._time.now().to_msg())
        if self._commander:
            self._commander.send(plan, header, last)
        self._reporter.report(plan, header, last)


def main() -> None:
    # The arrays are small, and idle workers would spin against the network.
    cv2.setNumThreads(1)
    threadpool_limits(1)
    with ExitStack() as session:
        try:
            stopping = session.enter_context(interruptible_ros(sys.argv))
            node = PovnavNode()
        except (ValueError, RuntimeError) as error:
            sys.exit(f"error: {error}")
        gc.freeze()  # a full collection of the libraries' objects would take longer than a frame
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        session.callback(node.stop)
        while not stopping.is_set():
            executor.spin_once()
            node.keep_pace()
        node.abandon_goal()
        for _ in range(FAREWELL_SPINS):
            executor.spin_once(timeout_sec=0.01)


if __name__ == "__main__":
    main()
