"""Every way to tell the planner where to go: topics, services and Nav2's actions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped
from lifecycle_msgs.msg import State as LifecycleState
from lifecycle_msgs.srv import GetState
from nav_msgs.msg import Path
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from povnav_planner.inputs import Inputs
from povnav_planner.navigation.goals import Home, Resume
from povnav_planner.orders import Cancel, Order, SetHome, Wish
from povnav_planner.ros.actions import Actions
from povnav_planner.ros.parameters import LATCHED
from povnav_planner.steps import ECHOES, REQUESTS_TOPIC

SERVICES: dict[str, Wish] = {
    "cancel": Cancel("the cancel service was called"),
    "resume": Resume(),
    "home": Home(),
    "set_home": SetHome(),
}


class GoalInterface:
    def __init__(self, node: Node, inputs: Inputs, catch_up: Callable[[], None]) -> None:
        """`catch_up` reads the clock and the sensors."""
        self._inputs, self._supervised, self._catch_up = inputs, inputs.supervised, catch_up
        for kind, topic in ((PoseStamped, "goal_pose"), (Path, "waypoints")):
            echo = node.create_publisher(kind, ECHOES[topic], LATCHED)
            node.create_subscription(kind, topic, partial(self._on_goal, topic, echo), 1)
        self._orders = node.create_publisher(String, REQUESTS_TOPIC, LATCHED)
        for name, wish in SERVICES.items():
            node.create_service(Trigger, name, partial(self._serve, wish))
        self.actions = Actions(node, self._supervised, catch_up, self._order)
        # Nav2's clients wait for these: nav2_simple_commander, and RViz's panel.
        node.create_service(GetState, "bt_navigator/get_state", self._on_get_state)
        node.create_service(Trigger, "lifecycle_manager_navigation/is_active", self._on_is_active)

    def _on_goal(self, topic: str, echo: Any, goal: PoseStamped | Path) -> None:
        self._catch_up()
        self._inputs.receive(topic, goal, self._supervised.now)
        echo.publish(goal)

    def _order(self, wish: Wish, stamp: float) -> None:
        """By way of its JSON, so that replay is told just what the planner was."""
        message = String(data=Order(wish, self._supervised.now, stamp).to_json())
        self._inputs.receive(REQUESTS_TOPIC, message, self._supervised.now)
        self._orders.publish(message)

    def _serve(self, wish: Wish, _request: object, _response: object) -> Trigger.Response:
        self._catch_up()
        navigator = self._supervised.navigator
        had_goal = navigator.has_goal
        self._order(wish, 0.0)
        if isinstance(wish, Cancel):
            message = "cancelled" if had_goal else "there was no goal"
        elif isinstance(wish, SetHome):
            message = "home is here"
        elif navigator.result:
            return Trigger.Response(success=False, message=navigator.result.reason)
        else:
            message = "under way"
        return Trigger.Response(success=True, message=message)

    def _is_ready(self) -> bool:
        self._catch_up()
        return not self._supervised.supervisor.problem(self._supervised.now)

    def _on_get_state(self, _request: object, _response: object) -> GetState.Response:
        label = "active" if self._is_ready() else "inactive"
        number = getattr(LifecycleState, f"PRIMARY_STATE_{label.upper()}")
        return GetState.Response(current_state=LifecycleState(id=number, label=label))

    def _on_is_active(self, _request: object, _response: object) -> Trigger.Response:
        """The panel asks only once, so a passing fault must not leave it inactive."""
        return Trigger.Response(success=True)
