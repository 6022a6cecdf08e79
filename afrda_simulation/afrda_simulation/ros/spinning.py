"""Running a node until a signal ends it."""

from collections.abc import Iterator
from contextlib import contextmanager

import rclpy


@contextmanager
def ros_session() -> Iterator[None]:
    rclpy.init()
    try:
        yield
    except KeyboardInterrupt:
        pass
    except Exception:
        if rclpy.ok():  # otherwise a signal ended the context under the call that failed
            raise
    finally:
        rclpy.try_shutdown()
