"""Subscribing as a topic is published: in its type, and reliably where that is offered."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy


def type_name(kind: type) -> str:
    return f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}"


class MatchedSubscription:
    def __init__(
        self,
        node: Node,
        name: str,
        kinds: list[type],
        callback: Callable[..., None],
        depth: int = 1,
        raw: bool = False,
        latched: bool = False,
    ) -> None:
        self._node, self._name, self._kinds = node, name, kinds
        self._callback, self._depth, self._raw = callback, depth, raw
        self._durability = (
            DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        )
        self.topic: str = node.resolve_topic_name(name)
        self.kind = kinds[0]
        self._subscription: Any = None
        self._reliability: ReliabilityPolicy | None = None

    def drain(self) -> None:
        """Hand over what has queued up, with its delivery, and without an executor's cost."""
        subscription = self._subscription
        with subscription.handle:
            for _ in range(self._depth):
                if not (taken := subscription.handle.take_message(self.kind, self._raw)):
                    return
                self._callback(*taken)

    def match(self) -> None:
        """Call now and then, since publishers come and go."""
        offers = self._node.get_publishers_info_by_topic(self.topic)
        offered = {offer.topic_type for offer in offers}
        kind = next((one for one in self._kinds if type_name(one) in offered), self.kind)
        reliabilities = {offer.qos_profile.reliability for offer in offers}
        is_reliable = reliabilities <= {ReliabilityPolicy.RELIABLE}
        reliability = ReliabilityPolicy.RELIABLE if is_reliable else ReliabilityPolicy.BEST_EFFORT
        if (kind, reliability) != (self.kind, self._reliability):
            if self._subscription:
                self._node.destroy_subscription(self._subscription)
            self.kind, self._reliability = kind, reliability
            qos = QoSProfile(
                depth=self._depth, reliability=reliability, durability=self._durability
            )
            self._subscription = self._node.create_subscription(
                kind, self._name, self._callback, qos, raw=self._raw
            )
