"""Telling the planner's own commands, heard back on their topic, from someone else's."""

from collections import deque

MOST_IN_FLIGHT = 200


class OwnCommands:
    """ROS does not say who sent a message. Our own come back in order, though some may be lost."""

    def __init__(self) -> None:
        self._sent: deque[object] = deque(maxlen=MOST_IN_FLIGHT)

    def sent(self, command: object) -> None:
        self._sent.append(command)

    def is_ours(self, command: object) -> bool:
        if command not in self._sent:
            return False
        while self._sent.popleft() != command:
            pass
        return True
