"""Turns the newest camera frame into a navigability image, or says why it did not."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import cv2
import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.time import Time
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Float32, Header, String

from afrda_segmentation import InputError, Segmentation
from afrda_segmentation.drawing import overlay
from afrda_segmentation.encodings import rgb_of
from afrda_segmentation.frame_check import FrameCheck
from afrda_segmentation.images import half_turned
from afrda_segmentation.ros.clock import ignore_clock_topic
from afrda_segmentation.ros.matching import MatchedSubscription
from afrda_segmentation.ros.messages import image_message
from afrda_segmentation.ros.middleware import offer_fast_dds_profile
from afrda_segmentation.ros.parameters import Parameters

HOUSEKEEPING_PERIOD = 0.2
SILENCE_LIMIT = 2.0
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class SegmentationNode(Node):
    def __init__(self) -> None:
        super().__init__("segmentation")
        ignore_clock_topic(self)
        parameters = Parameters(self)
        self._segmenter, self._upside_down = parameters.segmenter, parameters.upside_down
        backend, reason = self._segmenter.backend.name, self._segmenter.backend_reason
        self.get_logger().info(f"using {backend} for {self._segmenter.folder}, because {reason}")
        self._check = FrameCheck()
        self._masks, self._costs, self._people, self._classes, self._overlays = (
            self.create_publisher(Image, topic, 1)
            for topic in ("navigability", "cost", "people", "classes", "overlay")
        )
        self._doubts = self.create_publisher(String, "doubt", 1)
        self._stillness = self.create_publisher(Float32, "scene_still", 1)
        self._diagnostics = self.create_publisher(DiagnosticArray, "diagnostics", 10)
        self._painter = ThreadPoolExecutor(1)
        self._painting: Future[None] | None = None
        self._camera = MatchedSubscription(self, "image", [Image, CompressedImage], self._on_frame)
        self._frame_at, self._milliseconds, self._problem = -np.inf, 0.0, ""
        self.create_timer(
            HOUSEKEEPING_PERIOD, self._keep_house, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    def finish_painting(self) -> None:
        self._painter.shutdown()

    def _keep_house(self) -> None:
        silent = time.monotonic() - self._frame_at > SILENCE_LIMIT
        if silent:
            self._camera.match()
        self._report(f"no frames on {self._camera.topic}" if silent else self._problem)

    def _on_frame(self, message: Image | CompressedImage) -> None:
        self._frame_at = time.monotonic()
        # In simulated time, the reports then bear the newest frame's stamp.
        self.get_clock().set_ros_time_override(Time.from_msg(message.header.stamp))
        try:
            rgb = half_turned(rgb_of(message, self._camera.topic), self._upside_down)
            result = self._segmenter.segment(rgb)
            doubt = self._check.doubt(rgb, result)
        except InputError as error:
            doubt = str(error)
        if doubt:
            self._doubts.publish(String(data=doubt))
            # An all-blocked mask would be remembered as a wall, and turned away from blindly.
            self._report(doubt)
            return
        header = message.header
        self._masks.publish(self._message(result.navigability, header))
        self._milliseconds = 1000 * (time.monotonic() - self._frame_at)
        # Not left to the painter, which skips frames: these must pair with every mask.
        if self._costs.get_subscription_count():
            self._costs.publish(self._message(result.cost, header))
        if self._people.get_subscription_count():
            self._people.publish(self._message(result.people, header))
        self._doubts.publish(String())
        stamp = header.stamp.sec + 1e-9 * header.stamp.nanosec
        self._stillness.publish(Float32(data=self._check.still_for(rgb, stamp)))
        if self._problem:
            self._report("")
        if self._painting is None or self._painting.done():
            self._painting = self._painter.submit(self._paint, rgb, result, header)

    def _paint(self, rgb: np.ndarray, result: Segmentation, header: Header) -> None:
        if self._classes.get_subscription_count():
            self._classes.publish(self._message(result.classes, header))
        if self._overlays.get_subscription_count():
            self._overlays.publish(self._message(overlay(rgb, result.navigability), header))

    def _message(self, upright: np.ndarray, header: Header) -> Image:
        """The way up that the frame was, so that its calibration still applies."""
        return image_message(half_turned(upright, self._upside_down), header)

    def _report(self, problem: str) -> None:
        if problem != self._problem:
            self.get_logger().info(problem or "segmenting")
        self._problem = problem
        values = {
            "model": str(self._segmenter.folder),
            "backend": self._segmenter.backend.name,
            "backend_reason": self._segmenter.backend_reason,
            "milliseconds": f"{self._milliseconds:.1f}",
        }
        status = DiagnosticStatus(
            level=DiagnosticStatus.ERROR if problem else DiagnosticStatus.OK,
            name=self.get_name(),
            message=problem or "segmenting",
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        header = Header(stamp=self.get_clock().now().to_msg())
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))


def main() -> None:
    cv2.setNumThreads(1)  # its idle workers would spin against the network and the planner
    offer_fast_dds_profile()
    _on_ending_signal(lambda *_: os._exit(0))  # building an engine is not worth waiting for
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = SegmentationNode()
    except (InputError, ParameterException, RuntimeError) as error:
        sys.exit(f"error: {error}")
    gc.freeze()  # a full collection of the libraries' objects would take longer than a frame
    stopping, executor = threading.Event(), SingleThreadedExecutor()
    executor.add_node(node)
    _on_ending_signal(lambda *_: stopping.set())
    while not stopping.is_set():
        executor.spin_once(timeout_sec=HOUSEKEEPING_PERIOD)
    _on_ending_signal(signal.SIG_IGN)
    node.finish_painting()
    rclpy.try_shutdown()


def _on_ending_signal(handler: Callable[..., None] | signal.Handlers) -> None:
    for number in ENDING_SIGNALS:
        signal.signal(number, handler)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)  # the launch holds them at first


if __name__ == "__main__":
    main()
