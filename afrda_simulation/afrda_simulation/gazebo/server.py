"""Starting a Gazebo server, and stepping it."""

import functools
import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from afrda_simulation.children import die_with_parent
from afrda_simulation.gazebo.husky import FRAME_PERIOD
from afrda_simulation.gazebo.world import PHYSICS_STEP, WORLD_NAME

TOPIC_TABLE = Path(__file__).parent / "topics.yaml"
START_TIMEOUT = 120.0
SETTLING_TIME = 1.5
FRAME_TIMEOUT, FRAME_ATTEMPTS = 10.0, 3
SERVER_STARTS = 3  # now and then a new server hangs before its first frame


def private_network() -> dict[str, str]:
    """Variables that keep a simulation on this machine and apart from any other."""
    return {
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"afrda_{os.getpid()}_{uuid.uuid4().hex[:8]}",
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    }


@functools.cache
def isolate_simulation() -> None:
    """Put this process and its children on a private network. Gazebo reads the variables once."""
    os.environ.update(private_network())


def server_command(world: Path, running: bool = False) -> list[str]:
    return ["gz", "sim", "-s", "--headless-rendering", *(["-r"] if running else []), str(world)]


def stamp_seconds(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nsec * 1e-9)


def pixels_of(frame: Any) -> np.ndarray:
    """Rows of RGB, or from a depth camera rows of metres."""
    if frame.step == 3 * frame.width:
        return np.frombuffer(frame.data, np.uint8).reshape(frame.height, frame.width, 3)
    return np.frombuffer(frame.data, np.float32).reshape(frame.height, frame.width)


class Lockstep:
    """Advances a paused server by one camera frame at a time."""

    def __init__(self) -> None:
        # Imported here because a system Gazebo may lack Python bindings, and needs none to run.
        from gz.transport14 import Node

        self.node = Node()
        self._arrival = threading.Condition()
        self._frames: dict[str, Any] = {}
        self._server: subprocess.Popen[bytes] | None = None
        self._closed = False

    def serve(self, command: list[str]) -> None:
        """Start a server of our own, and another if need be, until the watched cameras work."""
        for starts_left in reversed(range(SERVER_STARTS)):
            # In a session of its own, since it can crash on the terminal's Ctrl-C.
            self._server = subprocess.Popen(
                command, start_new_session=True, preexec_fn=die_with_parent
            )
            try:
                self.step()
                return
            except (TimeoutError, ChildProcessError) as error:
                self._end_server()
                if self._closed or not starts_left:
                    raise
                print(f"{error}. Starting it again.", file=sys.stderr, flush=True)

    def close(self) -> None:
        self._closed = True
        self._end_server()

    def _end_server(self) -> None:
        if self._server:
            self._server.kill()
            self._server.wait()

    def watch_camera(self, topic: str) -> None:
        from gz.msgs11.image_pb2 import Image

        def keep(message: Any) -> None:
            with self._arrival:
                self._frames[topic] = message
                self._arrival.notify_all()

        self._frames[topic] = None
        self.node.subscribe(Image, topic, keep)

    def request(self, service: str, message: Any) -> None:
        from gz.msgs11.boolean_pb2 import Boolean

        name = f"/world/{WORLD_NAME}/{service}"
        self._wait_until(lambda: name in self.node.service_list(), f"Gazebo never offered {name}")
        self.node.request(name, message, type(message), Boolean, 5000)

    def step(self) -> dict[str, Any]:
        """Return each watched camera's frame, by topic."""
        from gz.msgs11.world_control_pb2 import WorldControl

        with self._arrival:
            newest = max(self._stamps())
        if newest < 0:
            self._wait_until(self._cameras_exist, "Gazebo started no camera: see its output")
            time.sleep(SETTLING_TIME)  # the renderer is still building its scene
        due = max(newest, 0) + FRAME_PERIOD / 2
        advance = WorldControl(pause=True, multi_step=round(FRAME_PERIOD / PHYSICS_STEP))
        # A camera skips frames until it has discovered its subscriber, so one step may bring none.
        for _ in range(FRAME_ATTEMPTS):
            self.request("control", advance)
            with self._arrival:
                if self._arrival.wait_for(lambda: self._all_at_one_time_after(due), FRAME_TIMEOUT):
                    return dict(self._frames)
        raise TimeoutError(f"Gazebo rendered no frame in {FRAME_ATTEMPTS * FRAME_TIMEOUT:g} s")

    def _cameras_exist(self) -> bool:
        return all(self.node.topic_info(topic)[0] for topic in self._frames)

    def _stamps(self) -> list[float]:
        return [stamp_seconds(frame) if frame else -1.0 for frame in self._frames.values()]

    def _all_at_one_time_after(self, time: float) -> bool:
        return time < min(self._stamps()) == max(self._stamps())

    def _wait_until(self, condition: Callable[[], bool], complaint: str) -> None:
        deadline = time.monotonic() + START_TIMEOUT
        while not self._server or self._server.poll() is None:
            if condition():
                return
            if time.monotonic() > deadline:
                raise TimeoutError(complaint)
            time.sleep(0.1)
        raise ChildProcessError(f"Gazebo ended with status {self._server.returncode}")
