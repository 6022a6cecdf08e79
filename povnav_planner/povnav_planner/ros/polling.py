"""Subscriptions that are read when their news is needed.

rclpy rebuilds its wait set for every message, which costs far more than the message does.
"""

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.subscription import Subscription


class _NeverAwaited(ReentrantCallbackGroup):
    def can_execute(self, _entity: object) -> bool:
        return False


def polled(subscription: Subscription, keep_events: bool = False) -> Subscription:
    """From now on only `poll` calls its callback. Its QoS events would wake at each message too."""
    for entity in (subscription, *([] if keep_events else subscription.event_handlers)):
        entity.callback_group = _NeverAwaited()
    return subscription


def poll(subscription: Subscription) -> None:
    """No more than a queue's worth, so that a flood cannot hold up the caller."""
    with subscription.handle:
        for _ in range(subscription.qos_profile.depth):
            if not (taken := subscription.handle.take_message(subscription.msg_type, False)):
                return
            subscription.callback(taken[0])
