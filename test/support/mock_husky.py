"""A base with Clearpath's topics, QoS and timeouts, whose camera looks at open forest floor."""

import functools
import json
import subprocess
import sys
import time
from dataclasses import replace
from typing import ClassVar

import cv2
import numpy as np
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import Bool

from afrda_simulation.gazebo.husky import CAMERA
from afrda_simulation.scenery.looks import PALETTES, Look
from afrda_simulation.scenery.textures import forest_floor
from povnav_planner.geometry import STOP, Velocity
from povnav_planner.inputs import seconds
from support.rig import MOUNT, Rig

COMMAND_TIMEOUT, ACCELERATION, PERIOD = 0.5, 1.0, 0.1
REPORT_TICKS = 7  # an A200 reports its emergency stop once or twice a second
TEXELS_A_METRE = 290
LENS = replace(CAMERA, pitch=0.6).resized(384, 288)  # tipped down, so that it sees no skyline


@functools.cache
def floor():
    texture = forest_floor(np.random.default_rng(0), PALETTES[Look.SUMMER])
    return (1.2 * texture).clip(0, 255).astype(np.uint8)


def ground_view(pose):
    patch = np.array([(1, -0.3), (1, 0.3), (2, 0.3), (2, -0.3)])
    texels = TEXELS_A_METRE * pose.to_world(patch)
    warp = cv2.getPerspectiveTransform(*np.float32([texels, LENS.project(patch)]))
    size = LENS.width, LENS.height
    return cv2.warpPerspective(floor(), warp, size, borderMode=cv2.BORDER_WRAP)


class MockHusky(Rig):
    topics: ClassVar = {
        "image": "sensors/camera_0/color/image",
        "camera_info": "sensors/camera_0/color/camera_info",
        "odom": "platform/odom/filtered",
        "emergency_stop": "platform/emergency_stop",
        "safety_stop": "platform/safety_stop",
        "imu": "sensors/imu_0/data",
        "teleop": "joy_teleop/cmd_vel",
    }

    def __init__(self, colcon, processes, folder, command_type=TwistStamped):
        super().__init__(colcon, processes, command_type)
        self.camera, self.image_topic, self.image = LENS, "image", self._view
        self.folder, self.velocity, self.pressed = folder, STOP, False
        self._noise, self._heard, self._heard_at = np.random.default_rng(0), 0, 0.0
        self.has_emergency_stop = True
        self.namespace = self.node.get_namespace()

    def launch(self, parameters=(), **arguments):
        """Start what the launch file would, on this base's clock."""
        values = {**MOUNT, "camera.pitch": LENS.pitch, "robot.max_speed": 1, **dict(parameters)}
        file = self.folder / "husky.yaml"
        file.write_text(json.dumps({"/**/povnav": {"ros__parameters": values}}))
        given = json.dumps({"namespace": self.namespace, "params": str(file), **arguments})
        planner = self._colcon.command("afrda_bringup", "launch_plan", self.folder)
        plan = subprocess.check_output(planner, input=given, env=self._colcon.env, text=True)
        for node in json.loads(plan)["nodes"]:
            clock = "-p", "use_sim_time:=true", "-r", "/clock:=clock"
            command = self._colcon.command(
                node["package"], node["executable"], *node["arguments"], *clock
            )
            self.processes.start(node["executable"], command, self._colcon.env)

    def await_ready(self):
        self.run_until(lambda: self.status() == "idle: no goal")

    def spawn(self, command, *arguments):
        program = [sys.executable, "-P", "-m", "afrda_bringup", command, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen([*program, "--namespace", self.namespace], text=True, **pipes)

    def finish(self, process, meanwhile=None):
        """Keep the robot running until the program ends, and return its status and output."""
        deadline = time.monotonic() + 120
        while process.poll() is None:
            assert time.monotonic() < deadline
            (meanwhile or self.tick)()
        return process.returncode, "" if process.stdout.closed else process.stdout.read()

    def tick(self):
        wanted, commands = STOP, self.received["cmd_vel"]
        if len(commands) != self._heard:
            self._heard, self._heard_at = len(commands), self.time
        if commands and not self.pressed:
            stamped = hasattr(commands[-1], "header")
            sent = seconds(commands[-1].header) if stamped else self._heard_at
            wanted = self.command if self.time - sent <= COMMAND_TIMEOUT else STOP
        change = np.subtract(wanted, self.velocity).clip(*ACCELERATION * PERIOD * np.array([-1, 1]))
        self.velocity = Velocity(*np.add(self.velocity, change).tolist())
        self.pose = self.pose.advanced(self.velocity, PERIOD)
        if self.has_emergency_stop and round(self.time / PERIOD) % REPORT_TICKS == 0:
            self.send("emergency_stop", Bool(data=self.pressed))
        super().tick()

    def _view(self):
        rgb = ground_view(self.pose)
        return cv2.add(rgb, self._noise.integers(0, 3, rgb.shape, np.uint8))
