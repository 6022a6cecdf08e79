"""Converts messages, calls the supervised planner and publishes. It decides nothing."""

import gc
import sys
from contextlib import ExitStack
from functools import partial

import cv2
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image, Imu
from std_msgs.msg import Bool, Float32, Header, String
from std_srvs.srv import Trigger
from threadpoolctl import threadpool_limits

from povnav_planner import Plan, State
from povnav_planner.inputs import STOPS, TELEOPS, Inputs, mask_of, seconds
from povnav_planner.layers import LAYERS, Paired, Pairing
from povnav_planner.ros import messages
from povnav_planner.ros.interruption import interruptible_ros
from povnav_planner.ros.parameters import LATCHED, Parameters
from povnav_planner.ros.views import Views
from povnav_planner.safety.own_commands import OwnCommands
from povnav_planner.safety.supervisor import OTHER_COMMANDS
from povnav_planner.steps import ECHOES, STEPS_TOPIC, Step

WATCHDOG_PERIOD = 0.05
DIAGNOSTIC_PERIOD = 0.2
DRY_RUN_TOPIC = "dry_run/cmd_vel"


def _best_effort(depth: int) -> QoSProfile:
    """Matches every publisher, the Husky's best-effort e-stop included."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


class PovnavNode(Node):
    def __init__(self) -> None:
        super().__init__("povnav")
        self._settings = settings = Parameters(self, self._set_speed_limit).settings
        self._inputs = Inputs(settings, self.resolve_topic_name("image"))
        self._supervised, self._supervisor = (
            self._inputs.supervised,
            self._inputs.supervised.supervisor,
        )
        command_type = TwistStamped if settings.stamped else Twist
        command_topic = DRY_RUN_TOPIC if settings.dry_run else "cmd_vel"
        self._commands = self.create_publisher(command_type, command_topic, 10)
        self._diagnostics = self.create_publisher(DiagnosticArray, "diagnostics", 10)
        self._steps = self.create_publisher(String, STEPS_TOPIC, 100)
        if settings.dry_run:
            self.get_logger().info(f"dry run: commands go to {DRY_RUN_TOPIC}, and drive nothing")
        self._views = Views(self)
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._reported, self._reported_at, self._logged = "", self._steady.now(), ""

        self._pairing, self._overdue = Pairing(), None
        for topic in LAYERS:
            self.create_subscription(Image, topic, partial(self._on_image, topic), 1)
        self._on_mask = partial(self._on_image, "navigability")
        # Large images are often lost when best effort, so that is only the second choice.
        mismatch = SubscriptionEventCallbacks(incompatible_qos=self._accept_best_effort_masks)
        self._masks = self.create_subscription(
            Image, "navigability", self._on_mask, 1, event_callbacks=mismatch
        )
        self._echoes: dict[str, Publisher] = {}
        for kind, topic, qos in (
            (CameraInfo, "camera_info", _best_effort(1)),
            (Odometry, "odom", _best_effort(5)),
            (Imu, "imu", _best_effort(5)),
            (Float32, "scene_still", _best_effort(1)),
            (PoseStamped, "goal_pose", 1),
            (Path, "waypoints", 1),
            (String, "doubt", _best_effort(1)),
            *((Bool, topic, _best_effort(10)) for topic in STOPS),
            *((command_type, topic, _best_effort(1)) for topic in TELEOPS),
        ):
            self.create_subscription(kind, topic, partial(self._receive, topic), qos)
            if topic in ECHOES:
                self._echoes[topic] = self.create_publisher(kind, ECHOES[topic], LATCHED)
        self._own_commands = OwnCommands()
        if not settings.dry_run:
            self.create_subscription(command_type, "cmd_vel", self._on_command, _best_effort(10))
        self.create_service(Trigger, "cancel", self._on_cancel)
        # A steady timer keeps firing when the ROS clock is set back.
        self.create_timer(WATCHDOG_PERIOD, self._watch, clock=self._steady)

    def stop(self) -> None:
        self._publish(Plan(State.CANCELLED, "the planner is shutting down"), last=True)
        for publisher in (self._commands, self._diagnostics):
            publisher.wait_for_all_acked(Duration(seconds=0.3))
        self._views.close()

    def _now(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def _set_speed_limit(self, speed: float) -> None:
        self._supervised.set_speed_limit(speed)

    def _receive(self, topic: str, message: object) -> None:
        self._inputs.receive(topic, message, self._now())
        if topic in self._echoes:
            self._echoes[topic].publish(message)

    def _accept_best_effort_masks(self, _event: object) -> None:
        self.destroy_subscription(self._masks)
        self._masks = self.create_subscription(
            Image, "navigability", self._on_mask, _best_effort(1)
        )

    def _on_command(self, command: Twist | TwistStamped) -> None:
        if not self._own_commands.is_ours(command):
            self._supervised.tick(self._now())
            self._supervisor.teleoperated(self._supervised.now, OTHER_COMMANDS)

    def _watch(self) -> None:
        if self._pairing.waiting is not None and self._pairing.waiting is self._overdue:
            self._plan(self._pairing.release())
        self._overdue = self._pairing.waiting
        self._supervised.tick(self._now())
        if veto := self._supervised.veto():
            self._publish(veto)

    def _on_image(self, topic: str, image: Image) -> None:
        if paired := self._pairing.add(topic, image):
            self._plan(paired)

    def _plan(self, paired: Paired) -> None:
        image = paired.mask
        try:
            mask = mask_of(image)
            layers = {name: mask_of(layer) for name, layer in paired.layers.items()}
        except ValueError as error:
            self._publish(self._inputs.refuse_mask(error, self._now()))
            return
        stamp, now, has_goal = seconds(image.header), self._now(), self._supervisor.has_goal
        plan = self._inputs.plan(stamp, mask, now, image.header.frame_id, **layers)
        self._publish(plan)
        if self._steps.get_subscription_count():
            step = Step(
                stamp, now, self._inputs.heard, has_goal, plan.linear, plan.angular, [*layers]
            )
            self._steps.publish(String(data=step.to_json()))
        planner = self._supervised.planner
        memory = planner.memory if planner else None
        self._views.show(plan, mask, image.header, memory, self._supervised.odometry_frame)

    def _on_cancel(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success = True
        response.message = "cancelled" if self._supervisor.has_goal else "there was no goal"
        self._supervisor.cancel("the cancel service was called")
        self._watch()
        return response

    def _publish(self, plan: Plan, last: bool = False) -> None:
        header = Header(stamp=self.get_clock().now().to_msg())
        twist = Twist()
        twist.linear.x, twist.angular.z = float(plan.linear), float(plan.angular)
        command = TwistStamped(header=header, twist=twist) if self._settings.stamped else twist
        if last or self._supervisor.should_command(self._supervised.now):
            self._own_commands.sent(command)
            self._commands.publish(command)

        status = messages.status_message(plan, self._supervised, self.get_name())
        now = self._steady.now()
        if status.message != self._reported or now - self._reported_at > Duration(
            seconds=DIAGNOSTIC_PERIOD
        ):
            self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
            self._reported, self._reported_at = status.message, now
        summary = "under way" if plan.linear or plan.angular else status.message
        if summary != self._logged:
            self.get_logger().info(summary)
            self._logged = summary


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
            executor.spin_once(timeout_sec=WATCHDOG_PERIOD)


if __name__ == "__main__":
    main()
