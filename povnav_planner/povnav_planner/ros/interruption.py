"""A ROS session that outlives a signal, so that a program can still finish what it must."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def interruptible_ros(arguments: list[str]) -> Iterator[threading.Event]:
    interrupted = threading.Event()
    for number in ENDING_SIGNALS:
        signal.signal(number, lambda *_: interrupted.set())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)  # the launch holds them until now
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield interrupted
    finally:
        for number in ENDING_SIGNALS:  # Ctrl-C can come twice: from the terminal and from launch
            signal.signal(number, signal.SIG_IGN)
        rclpy.try_shutdown()
