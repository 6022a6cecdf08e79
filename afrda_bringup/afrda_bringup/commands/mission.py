"""One judged drive through a Gazebo forest, by the same processes as on a robot."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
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
from afrda_simulation.obstacles import Kind
from afrda_simulation.scoring import ARRIVAL_RADIUS, Outcome, time_limit
from povnav_planner.povnav.steering import GIVING_WAY

START_TIMEOUT = 180.0 * SERVER_STARTS
Frames = Iterator[tuple[float, list[np.ndarray]]]


@dataclass
class Mission:
    forest: Forest
    observer: Observer
    referee: Referee
    processes: Processes
    started: float = 0.0
    cut_short: str = ""  # why
    gave_way_to_nothing: bool = False

    def drive(self) -> Frames:
        """Send the goal, and yield each frame's stamp and views until the drive is over."""
        self._begin()
        self.observer.send_goal(*self.forest.goal)
        yield from self._follow(lambda: self.observer.state.is_final)

    def obey(self, name: str, *arguments: str) -> Frames:
        """The same, for a goal that `afrda goal` gives with these arguments."""
        self._begin()
        command = [sys.executable, "-P", "-m", "afrda_bringup", "goal", *arguments]
        with Processes(self.processes.logs) as operator:
            operator.start(name, [*command, "--namespace", self.observer.get_namespace()])
            goal = operator.running[name]
            yield from self._follow(lambda: goal.poll() is not None)
            if not (self.cut_short or self.observer.state.is_final):
                operator.require_alive()

    def outcome(self, goal: tuple[float, float], radius: float = ARRIVAL_RADIUS) -> Outcome:
        """Of the latest drive."""
        ending = self.cut_short or self.observer.state
        return self.referee.outcome(goal, radius, ending, self.observer.reason, self.started)

    def details(self) -> dict[str, object]:
        return {
            "seed": self.forest.seed,
            "look": self.forest.look,
            "trunks_per_100_m2": self.forest.trunks_per_100_m2(),
            "touched": self.referee.touched,
            "falls": self.referee.contacts_with(Kind.DITCH),
            "limb_contacts": self.referee.contacts_with(Kind.LIMB),
            "gave_way_to_nothing": self.gave_way_to_nothing,
        }

    def _begin(self) -> None:
        while not self.referee.time:
            self._listen()
        self.observer.frames.clear()
        self.started = self.referee.time

    def _follow(self, is_over: Callable[[], bool]) -> Frames:
        observer, referee = self.observer, self.referee
        while not (is_over() and referee.standing) and not self.cut_short:
            self._listen()
            while observer.frames:
                yield observer.frames.popleft()
            self.gave_way_to_nothing |= (
                observer.reason == GIVING_WAY and not referee.walker_is_about
            )
            if referee.contacts:
                self.cut_short = "fall" if referee.contacts_with(Kind.DITCH) else "contact"
            elif referee.time - self.started > time_limit(self.forest.goal[0], ROBOT):
                self.cut_short = "timeout"

    def _listen(self) -> None:
        self.processes.require_alive()
        rclpy.spin_once(self.observer, timeout_sec=0.1)


@contextmanager
def started_mission(
    forest: Forest,
    views: tuple[str, ...],
    logs: Path,
    parameters: stack.ByNode,
    bag: Path | None = None,
) -> Iterator[Mission]:
    isolate_simulation()
    # Its own namespace and clock keep it from any robot or simulation on this machine.
    namespace = os.environ["GZ_PARTITION"]
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        processes = cleanup.enter_context(Processes(logs))
        world = stack.husky_world(forest, scratch)
        parameters = {**parameters, "povnav": {**stack.FULL_SPEED, **parameters["povnav"]}}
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
