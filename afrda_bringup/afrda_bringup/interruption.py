"""A ROS session that outlives a signal, so that a program can still finish what it must."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions


@contextmanager
def interruptible_ros(arguments: list[str]) -> Iterator[threading.Event]:
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: interrupted.set())
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield interrupted
    finally:
        rclpy.try_shutdown()
