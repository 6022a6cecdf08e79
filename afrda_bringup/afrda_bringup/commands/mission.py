"""One judged drive through a Gazebo forest, by the same processes as on a robot."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import rclpy
from rclpy.signals import SignalHandlerOptions

from afrda_bringup import stack
from afrda_bringup.commands.observer import Observer
from afrda_bringup.commands.processes import Processes
from afrda_simulation.forest import Forest
from afrda_simulation.gazebo.husky import ROBOT
from afrda_simulation.gazebo.referee import Referee
from afrda_simulation.gazebo.server import SERVER_STARTS, isolate_simulation
from afrda_simulation.scoring import Outcome, time_limit

START_TIMEOUT = 180.0 * SERVER_STARTS


@dataclass
class Mission:
    forest: Forest
    observer: Observer
    referee: Referee
    processes: Processes
    started: float = 0.0
    timed_out: bool = False

    def drive(self) -> Iterator[tuple[float, list[np.ndarray]]]:
        """Send the goal, and yield each frame's stamp and views until the drive is over."""
        observer, referee = self.observer, self.referee
        while not referee.time:
            self._listen()
        observer.frames.clear()
        self.started = referee.time
        observer.send_goal(*self.forest.goal)
        while not (observer.state.is_final and referee.standing) and not self.timed_out:
            self._listen()
            while observer.frames:
                yield observer.frames.popleft()
            self.timed_out = referee.time - self.started > time_limit(self.forest.goal[0], ROBOT)

    def outcome(self) -> Outcome:
        ending = "timeout" if self.timed_out else self.observer.state
        return self.referee.outcome(ending, self.observer.reason, self.started)

    def _listen(self) -> None:
        self.processes.require_alive()
        rclpy.spin_once(self.observer, timeout_sec=0.1)


@contextmanager
def started_mission(
    forest: Forest,
    views: tuple[str, ...],
    logs: Path,
    segmentation: dict[str, object],
    bag: Path | None = None,
) -> Iterator[Mission]:
    isolate_simulation()
    # Its own namespace and clock keep it from any robot or simulation on this machine.
    namespace = os.environ["GZ_PARTITION"]
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        processes = cleanup.enter_context(Processes(logs))
        world = stack.husky_world(forest, scratch)
        parameters: stack.ByNode = {"segmentation": segmentation, "povnav": stack.FULL_SPEED}
        for node in stack.simulated_nodes(parameters, world, bag):
            private = replace(node, remappings={**node.remappings, "/clock": "clock"})
            processes.start(node.executable, private.command(namespace))
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        cleanup.callback(rclpy.try_shutdown)
        observer = Observer(namespace, views)
        _await_start(processes, observer, recorded=bag is not None)
        referee = Referee(forest)
        cleanup.callback(referee.close)
        yield Mission(forest, observer, referee, processes)


def _await_start(processes: Processes, observer: Observer, recorded: bool) -> None:
    deadline = time.monotonic() + START_TIMEOUT
    while not observer.is_ready(recorded):
        processes.require_alive()
        if time.monotonic() > deadline:
            raise TimeoutError(f"the simulation did not start: {observer.reason}")
        rclpy.spin_once(observer, timeout_sec=0.1)
