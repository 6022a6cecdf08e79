"""Declares the settings as ROS parameters, and announces their values."""

import json
import socket
from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from povnav_planner.node_settings import CHANGEABLE, PARAMETERS, NodeSettings, allowed_values
from povnav_planner.steps import FORMAT_VERSION, SETTINGS_TOPIC

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Parameters:
    def __init__(self, node: Node) -> None:
        given = {name: one.value for name, one in node._parameter_overrides.items()}
        self.settings = NodeSettings.from_parameters(
            {name: given[name] for name in given if not node.has_parameter(name)}
        )
        for name, value in self.settings.parameters.items():
            descriptor = ParameterDescriptor(
                description=f"{PARAMETERS[name].description} ({allowed_values(name)})",
                read_only=name not in CHANGEABLE,
                dynamic_typing=True,  # so that 1 does for 1.0
            )
            node.declare_parameter(name, value, descriptor)
        self.on_change: Callable[[str, Any], None] = lambda _name, _value: None
        self._announcements = node.create_publisher(String, SETTINGS_TOPIC, LATCHED)
        self._announce()
        node.add_on_set_parameters_callback(self._vet)
        node.add_post_set_parameters_callback(self._apply)

    def _changed(self, changes: list[Parameter]) -> NodeSettings:
        ours = {change.name: change.value for change in changes if change.name in PARAMETERS}
        return NodeSettings.from_parameters(self.settings.parameters | ours)

    def _vet(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            self._changed(changes)
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, changes: list[Parameter]) -> None:
        self.settings = self._changed(changes)
        for name in CHANGEABLE:
            self.on_change(name, self.settings.parameters[name])
        self._announce()

    def _announce(self) -> None:
        """For recordings, and for tools that must tell this computer's planner from another's."""
        settings = {
            "format_version": FORMAT_VERSION,
            "host": socket.gethostname(),
            "parameters": self.settings.parameters,
        }
        self._announcements.publish(String(data=json.dumps(settings)))
