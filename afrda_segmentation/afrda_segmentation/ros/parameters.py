"""The node's parameters, and the segmenter that they describe."""

import json
from typing import Any

from rcl_interfaces.msg import IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.model_folder import SETTINGS_TOPIC
from afrda_segmentation.ros.options import MAX_THREADS, SegmentationOptions

SETTINGS_VERSION = 1
FIELDS = SegmentationOptions.model_fields


def _fixed(node: Node, name: str, **limits: object) -> Any:
    descriptor = ParameterDescriptor(description=FIELDS[name].description, read_only=True, **limits)
    return node.declare_parameter(name, FIELDS[name].default, descriptor).value


class Parameters:
    def __init__(self, node: Node) -> None:
        cores = [IntegerRange(from_value=0, to_value=MAX_THREADS)]
        self.segmenter = Segmenter(
            _fixed(node, "model") or None,
            _fixed(node, "backend"),
            _fixed(node, "threads", integer_range=cores) or None,
        )
        self.segmenter.require_real_time()
        self.upside_down: bool = _fixed(node, "upside_down")
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._settings = node.create_publisher(String, SETTINGS_TOPIC, latched)
        node.add_on_set_parameters_callback(self._vet)
        node.add_post_set_parameters_callback(self._apply)
        manifest = self.segmenter.manifest
        description = f"{FIELDS['navigable'].description}, among {', '.join(manifest.class_names)}"
        node.declare_parameter(
            "navigable", manifest.navigable, ParameterDescriptor(description=description)
        )
        if unknown := [name for name in node._parameter_overrides if not node.has_parameter(name)]:
            raise InputError(f"unknown parameter {', '.join(unknown)}: see docs/ros.md")

    def _vet(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            for change in changes:
                if change.name == "navigable":
                    self.segmenter.manifest.with_navigable(change.value or [])
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _apply(self, changes: list[Parameter]) -> None:
        for change in changes:
            if change.name == "navigable":
                self.segmenter.set_navigable(change.value)
                settings = {
                    "format_version": SETTINGS_VERSION,
                    "model": self.segmenter.folder.absolute().name,
                    "classes": self.segmenter.manifest.class_names,
                    "navigable": change.value,
                    "upside_down": self.upside_down,
                }
                self._settings.publish(String(data=json.dumps(settings)))
