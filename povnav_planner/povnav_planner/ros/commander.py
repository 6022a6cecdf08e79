"""cmd_vel: the planner's commands, and anyone else's on the same topic."""

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

from povnav_planner import Plan
from povnav_planner.node_settings import NodeSettings
from povnav_planner.ros.polling import poll, polled
from povnav_planner.ros.sensors import best_effort
from povnav_planner.safety.own_commands import OwnCommands
from povnav_planner.safety.supervised import SupervisedPlanner
from povnav_planner.safety.supervisor import OTHER_COMMANDS

DRY_RUN_TOPIC = "dry_run/cmd_vel"


def command_type(settings: NodeSettings) -> type:
    return TwistStamped if settings.stamped else Twist


class Commander:
    def __init__(self, node: Node, settings: NodeSettings, supervised: SupervisedPlanner) -> None:
        self._supervised, self._stamped, self._own = supervised, settings.stamped, OwnCommands()
        kind, topic = command_type(settings), DRY_RUN_TOPIC if settings.dry_run else "cmd_vel"
        self._publisher = node.create_publisher(kind, topic, 10)
        self._others = None
        if settings.dry_run:
            node.get_logger().info(f"dry run: commands go to {topic}, and drive nothing")
        else:
            self._others = polled(
                node.create_subscription(kind, topic, self._hear, best_effort(10))
            )

    def poll(self) -> None:
        if self._others:
            poll(self._others)

    def send(self, plan: Plan, header: Header, last: bool = False) -> None:
        if last or self._supervised.supervisor.should_command(self._supervised.now):
            twist = Twist()
            twist.linear.x, twist.angular.z = float(plan.linear), float(plan.angular)
            command = TwistStamped(header=header, twist=twist) if self._stamped else twist
            self._own.sent(command)
            self._publisher.publish(command)
        if last:
            self._publisher.wait_for_all_acked(Duration(seconds=0.3))

    def _hear(self, command: Twist | TwistStamped) -> None:
        if not self._own.is_ours(command):
            self._supervised.supervisor.teleoperated(self._supervised.now, OTHER_COMMANDS)
