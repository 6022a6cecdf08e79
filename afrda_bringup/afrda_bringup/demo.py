"""One Gazebo mission over ROS 2, filmed and judged."""

import itertools
import json
import math
import os
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path

import rclpy
from rclpy.signals import SignalHandlerOptions
from rich.progress import Progress

from afrda_bringup import stack, video
from afrda_bringup.observer import Observer
from afrda_bringup.processes import Processes
from afrda_segmentation import InputError, Segmenter
from afrda_segmentation.drawing import colour_classes
from afrda_segmentation.images import write_image
from afrda_segmentation.model_folder import Manifest
from afrda_simulation.forest import Forest, generate_forest
from afrda_simulation.gazebo.husky import FRAME_PERIOD, ROBOT
from afrda_simulation.gazebo.referee import Referee
from afrda_simulation.gazebo.server import SERVER_STARTS, isolate_simulation
from afrda_simulation.map_picture import MapPicture
from afrda_simulation.scoring import Outcome, time_limit

START_TIMEOUT = 180.0


def default_folder(seed: int) -> Path:
    repeats = (Path(f"out/demo-{seed}-{repeat}") for repeat in itertools.count(2))
    return next(
        path for path in itertools.chain([Path(f"out/demo-{seed}")], repeats) if not path.exists()
    )


def run_demo(seed: int, distance: float, out: Path, model: Path | None = None) -> Outcome:
    for name in ("result.json", "demo.mp4", "map.png"):
        if (out / name).exists():
            raise InputError(f"{out / name} exists. Choose another --out.")
    began = time.monotonic()
    manifest = Segmenter(model).manifest
    forest = generate_forest(seed, distance)
    isolate_simulation()
    # Its own namespace and clock keep the demo from any robot or simulation on this machine.
    namespace = os.environ["GZ_PARTITION"]
    with ExitStack() as cleanup:
        progress = cleanup.enter_context(Progress())
        task = progress.add_task("Growing the forest", total=distance)
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        processes = cleanup.enter_context(Processes(out / "logs"))
        commands = {"gazebo": stack.gazebo_command(forest, scratch)}
        for node in stack.simulated_nodes(model):
            private = replace(node, remappings={**node.remappings, "/clock": "clock"})
            commands[node.executable] = private.command(namespace)
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        cleanup.callback(rclpy.try_shutdown)
        observer = Observer(namespace)
        progress.update(task, description="Starting Gazebo and the nodes")
        _start(processes, commands, observer)
        referee = Referee(forest)
        cleanup.callback(referee.close)
        film = cleanup.enter_context(video.VideoWriter(out / "demo.mp4", 1 / FRAME_PERIOD))
        drive = _Drive(forest, manifest, observer, referee, processes, progress)
        outcome = drive.run(film)
        write_image(out / "map.png", drive.map.draw(referee.track(math.inf), ROBOT))
    details = {
        "seed": seed,
        "goal": forest.goal,
        "trunks_per_100_m2": forest.trunks_per_100_m2(),
        "wall_seconds": round(time.monotonic() - began, 1),
    }
    (out / "result.json").write_text(json.dumps({**asdict(outcome), **details}, indent=2) + "\n")
    return outcome


def _start(processes: Processes, commands: dict[str, list[str]], observer: Observer) -> None:
    for starts_left in reversed(range(SERVER_STARTS)):
        for name, command in commands.items():
            processes.start(name, command)
        deadline = time.monotonic() + START_TIMEOUT
        while not (observer.planner_is_ready and observer.frames):
            if starts_left and processes.running["bridge"].poll() is not None:
                break
            processes.require_alive()
            if time.monotonic() > deadline:
                raise TimeoutError(f"the simulation did not start: {observer.reason}")
            rclpy.spin_once(observer, timeout_sec=0.1)
        else:
            return
        print("Gazebo gave no first frame. Starting it again.", file=sys.stderr)
        processes.stop()


class _Drive:
    def __init__(
        self,
        forest: Forest,
        manifest: Manifest,
        observer: Observer,
        referee: Referee,
        processes: Processes,
        progress: Progress,
    ) -> None:
        self._forest, self._manifest, self._observer = forest, manifest, observer
        self._referee, self._processes, self._progress = referee, processes, progress
        self.map = MapPicture(forest.obstacles, forest.goal, video.MAP_SIZE, forest.trail)

    def run(self, film: video.VideoWriter) -> Outcome:
        observer, referee = self._observer, self._referee
        while not referee.time:
            self._listen("starting", 0)
        observer.frames.clear()
        started = referee.time
        observer.send_goal(*self._forest.goal)
        while not (observer.state.is_final and referee.standing):
            if referee.time - started > time_limit(self._forest.goal[0], ROBOT):
                return referee.outcome("timeout", observer.reason, started)
            while observer.frames:
                self._film(film, started)
            self._listen(f"{observer.state:<10}", referee.latest_pose.x)
        return referee.outcome(observer.state, observer.reason, started)

    def _listen(self, doing: str, metres: float) -> None:
        self._progress.update(self._progress.task_ids[0], description=doing, completed=metres)
        self._processes.require_alive()
        rclpy.spin_once(self._observer, timeout_sec=0.1)

    def _film(self, film: video.VideoWriter, started: float) -> None:
        stamp, (rgb, classes, navigability, plan) = self._observer.frames.popleft()
        map_picture = self.map.draw(self._referee.track(stamp), ROBOT, self._observer.route)
        caption = f"True pose   {max(stamp - started, 0):.1f} s   {self._referee.contacts} contacts"
        coloured = colour_classes(classes[..., 0], self._manifest)
        film.write(video.compose(rgb, coloured, navigability, plan, map_picture, caption))
