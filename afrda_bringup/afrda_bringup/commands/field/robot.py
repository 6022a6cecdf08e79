"""Finding a running planner, and hearing what it says of itself."""

import json
import os
import socket
import time
from collections.abc import Callable
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from std_msgs.msg import String

from afrda_segmentation import InputError
from povnav_planner.ros.parameters import LATCHED
from povnav_planner.steps import SETTINGS_TOPIC

DISCOVERY_TIME, DISCOVERY_TIMEOUT = 2.0, 10.0


class Robot:
    """Without a namespace it takes only this computer's planner, never a neighbouring robot's."""

    def __init__(self, namespace: str | None) -> None:
        self.node: Node = rclpy.create_node(f"afrda_{os.getpid()}")
        self._planners: dict[str, dict[str, Any]] = {}  # each namespace's settings, once heard
        self.namespace = self._choose(None if namespace is None else f"/{namespace.strip('/')}")
        self.statuses: dict[str, dict[str, str]] = {}
        self.on_status: Callable[[str, Any], None] = lambda _name, _header: None
        topic = self.topic("diagnostics")
        self.node.create_subscription(DiagnosticArray, topic, self._on_diagnostics, 50)

    @property
    def parameters(self) -> dict[str, Any]:
        return self._planners[self.namespace]["parameters"]

    def topic(self, name: str) -> str:
        return f"{self.namespace.rstrip('/')}/{name}"

    def listen(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        deadline = time.monotonic() + seconds
        while not until() and time.monotonic() < deadline:
            rclpy.spin_once(self.node, timeout_sec=0.02)
        return bool(until())

    def _choose(self, wanted: str | None) -> str:
        def candidates() -> list[str]:
            self._discover()
            return [
                namespace
                for namespace, settings in self._planners.items()
                if settings
                and (namespace == wanted if wanted else settings["host"] == socket.gethostname())
            ]

        if not wanted:
            self.listen(DISCOVERY_TIME, lambda: len(candidates()) > 1)
        self.listen(DISCOVERY_TIMEOUT, candidates)
        if len(found := candidates()) == 1:
            return found[0]
        choices = "".join(f"\n  --namespace {namespace}" for namespace in sorted(self._planners))
        problem = f"{'several planners run' if found else 'no planner runs'} " + (
            f"in {wanted}" if wanted else "on this computer"
        )
        advice = "Is it launched, with this ROS_DOMAIN_ID and middleware?"
        raise InputError(f"{problem}. {f'Running planners:{choices}' if choices else advice}")

    def _discover(self) -> None:
        for name, namespace in self.node.get_node_names_and_namespaces():
            if name == "povnav" and namespace not in self._planners:
                settings = self._planners.setdefault(namespace, {})
                self.node.create_subscription(
                    String,
                    f"{namespace.rstrip('/')}/{SETTINGS_TOPIC}",
                    _merger_into(settings),
                    LATCHED,
                )

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        for status in report.status:
            values = {entry.key: entry.value for entry in status.values}
            self.statuses[status.name] = values | {"message": status.message}
            self.on_status(status.name, report.header)


def _merger_into(settings: dict[str, Any]) -> Callable[[String], None]:
    return lambda announcement: settings.update(json.loads(announcement.data))
