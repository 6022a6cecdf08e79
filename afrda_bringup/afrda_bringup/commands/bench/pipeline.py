"""The real nodes in their own processes: their start, their rest, and from frame to command."""

import bisect
import gc
import os
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
import rclpy

from afrda_bringup import stack
from afrda_bringup.commands.bench.drivers import CLOCK_TOPIC, Drivers, Load
from afrda_bringup.commands.bench.machine import cpu_seconds, resident_megabytes
from afrda_bringup.commands.processes import Processes
from afrda_segmentation.parameter_file import NODES
from afrda_segmentation.ros.middleware import fast_dds_variables
from afrda_simulation.gazebo.husky import CAMERA
from afrda_simulation.gazebo.server import isolate_simulation

START_UP, REST, WARM_UP, DRAIN = 120.0, 2.0, 1.0, 0.5  # seconds


def _delays(drivers: Drivers, since: float) -> list[float]:
    """A frame is served if the planner's step on it gave a command to drive."""
    stamps = [stamp for stamp, _ in drivers.commands]
    served = (step for step in drivers.steps if step.stamp >= since and step.linear > 0)
    # On a simulated clock a command can bear its step's own time, give or take rounding.
    answers = ((step, bisect.bisect(stamps, step.now - 1e-6)) for step in served)
    return [drivers.commands[at][1] - step.stamp for step, at in answers if at < len(stamps)]


def _of_each(processes: Processes, gauge: Callable[[int], float]) -> dict[str, float]:
    processes.require_alive()
    return {name: gauge(one.pid) for name, one in processes.running.items()}


def _cores_since(processes: Processes, spent: dict[str, float], seconds: float) -> dict[str, float]:
    now = _of_each(processes, cpu_seconds)
    return {name: (now[name] - spent[name]) / seconds for name in now}


def _at_rest(drivers: Drivers, processes: Processes) -> dict[str, Any]:
    def are_up() -> bool:
        processes.require_alive()
        return drivers.reporting >= NODES.keys()

    launched = time.monotonic()
    drivers.spin(START_UP, until=are_up)
    start_up, spent = time.monotonic() - launched, _of_each(processes, cpu_seconds)
    drivers.spin(REST)
    return {"start_up_seconds": start_up, "idle_cores": _cores_since(processes, spent, REST)}


def _under_way(drivers: Drivers, processes: Processes, load: Load) -> dict[str, Any]:
    def drives() -> bool:
        processes.require_alive()
        return bool(drivers.steps) and drivers.speed > 0

    gc.freeze()  # so that the camera's stand-in does not stall and then send frames in a burst
    drivers.start()
    drivers.spin(START_UP, until=drives)
    drivers.spin(WARM_UP)
    start, spent = time.time(), _of_each(processes, cpu_seconds)
    megabytes = [_of_each(processes, resident_megabytes)]
    for _ in range(2):
        drivers.spin(load.seconds / 2)
        megabytes.append(_of_each(processes, resident_megabytes))
    cores = _cores_since(processes, spent, load.seconds)
    drivers.shutter.cancel()
    drivers.spin(DRAIN)
    if not (delays := _delays(drivers, start)):
        raise TimeoutError("no frame was answered with a command to drive")
    sent = sum(stamp >= start for stamp in drivers.sent)
    return {
        "sent_hz": sent / load.seconds,
        "served_share": len(delays) / sent,
        "median_ms": 1000 * float(np.median(delays)),
        "p99_ms": 1000 * float(np.percentile(delays, 99)),
        "last_tenth_median_ms": 1000 * float(np.median(delays[-max(len(delays) // 10, 1) :])),
        "busy_cores": cores,
        "megabytes": {name: [sample[name] for sample in megabytes] for name in megabytes[0]},
    }


def run_pipeline(
    load: Load, model: Path | None, backend: str, bag: Path | None = None
) -> dict[str, Any]:
    """Runs in a namespace of its own, so that no real base can hear its commands."""
    isolate_simulation()
    namespace, context = f"bench_{uuid.uuid4().hex}", rclpy.Context()
    mount = {f"camera.{name}": getattr(CAMERA, name) for name in ("x", "z", "pitch")}
    variables = os.environ | (fast_dds_variables() if load.depth else {})  # as the launch has them
    parameters: stack.ByNode = {
        "segmentation": {"model": str(model.resolve()) if model else "", "backend": backend},
        "povnav": {**mount, "use_depth": load.depth},
    }
    nodes = stack.robot_nodes(parameters, stack.HUSKY_TOPICS | {"/clock": CLOCK_TOPIC}, bag)
    context.init(args=[])
    with (
        tempfile.TemporaryDirectory() as logs,
        Processes(Path(logs)) as processes,
        ExitStack() as cleanup,
    ):
        cleanup.callback(context.try_shutdown)
        drivers = cleanup.enter_context(closing(Drivers(namespace, load, context)))
        for node in nodes:
            timed = node.with_parameters({"use_sim_time": load.fast_clock})
            processes.start(node.executable, timed.command(namespace), variables)
        return _at_rest(drivers, processes) | _under_way(drivers, processes, load)
