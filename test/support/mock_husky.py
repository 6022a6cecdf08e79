"""A base with Clearpath's topics, QoS and timeouts, whose camera looks at open forest floor.

Its motors lag and its wheels skid. TF, GPS and depth are there once a test switches them on.
"""

import array
import functools
import json
import math
import subprocess
import sys
import time
from dataclasses import replace
from typing import ClassVar

import cv2
import numpy as np
from geometry_msgs.msg import TransformStamped, TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image, Imu, NavSatFix, NavSatStatus
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from afrda_simulation.gazebo.husky import CAMERA
from afrda_simulation.scenery.looks import PALETTES, Look
from afrda_simulation.scenery.textures import forest_floor
from povnav_planner.geometry import STOP, Pose, Velocity
from povnav_planner.message_fields import seconds
from povnav_planner.navigation.earth import Plane
from support.rig import MOUNT, Rig
from support.views import ground_depth

COMMAND_TIMEOUT, ACCELERATION, PERIOD = 0.5, 1.0, 0.1
MOTOR_LAG, GRIP = 0.15, 0.85  # seconds; the share of a commanded turn that the wheels make
REPORT_TICKS = 7  # an A200 reports its emergency stop once or twice a second
TEXELS_A_METRE = 290
LENS = replace(CAMERA, pitch=0.6).resized(384, 288)  # tipped down, so that it sees no skyline
DEPTH_LENS = replace(LENS, y=0.05, fx=0.8 * LENS.fx, fy=0.8 * LENS.fy).resized(160, 120)
DEPTH_LAG = 0.03  # its shutter is its own
BASE_HEIGHT = 0.1323
COLOUR_FRAME, DEPTH_FRAME = "camera_0_color_optical_frame", "camera_0_depth_optical_frame"
IMU_AXES = Rotation.from_euler("x", math.pi)  # under the deck
START = Plane(47.5, 8.25)  # where odometry begins, facing east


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


def link(header, child, translation, rotation):
    message = TransformStamped(header=header, child_frame_id=child)
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z = map(float, translation)
    turn.x, turn.y, turn.z, turn.w = rotation.as_quat().tolist()
    return message


def level_link(header, child, pose):
    return link(header, child, (*pose[:2], 0), Rotation.from_euler("z", pose.yaw))


def lens_link(header, child, lens):
    axes = Rotation.from_matrix(lens.optical_axes.T)
    return link(header, child, lens.position - (0, 0, BASE_HEIGHT), axes)


class MockHusky(Rig):
    topics: ClassVar = {
        "image": "sensors/camera_0/color/image",
        "camera_info": "sensors/camera_0/color/camera_info",
        "odom": "platform/odom/filtered",
        "emergency_stop": "platform/emergency_stop",
        "safety_stop": "platform/safety_stop",
        "imu": "sensors/imu_0/data",
        "gps": "sensors/gps_0/fix",
        "depth": "sensors/camera_0/depth/image",
        "depth_info": "sensors/camera_0/depth/camera_info",
        "teleop": "joy_teleop/cmd_vel",
    }

    def __init__(self, colcon, processes, folder, command_type=TwistStamped):
        super().__init__(colcon, processes, command_type)
        self.camera, self.image_topic, self.image = LENS, "image", self._view
        self.folder, self.has_tf, self.has_gps, self.has_depth = folder, False, False, False
        self._noise, self._heard, self._heard_at = np.random.default_rng(0), 0, 0.0
        self.has_emergency_stop = True
        self.namespace = self.node.get_namespace()

    def _mend(self):
        super()._mend()
        self.pressed, self.has_fix, self.lean, self.wall = False, True, 0.0, math.inf
        self.odometry_in_map, self.fix_error = Pose(0.0, 0.0, 0.0), 0.0

    def publish_tf(self):
        """With the IMU, which is of no use without it."""
        self.has_tf, self.lens_frame, body = True, COLOUR_FRAME, self.header("base_link")
        links = [
            lens_link(body, COLOUR_FRAME, self.camera),
            lens_link(body, DEPTH_FRAME, DEPTH_LENS),
            link(body, "imu_0_link", (0.06, 0, 0.16), IMU_AXES),
        ]
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        for publishers_own in (links[:2], links[2:]):
            publisher = self.node.create_publisher(TFMessage, "tf_static", latched)
            publisher.publish(TFMessage(transforms=publishers_own))

    def launch(self, parameters=(), only=None, **arguments):
        """Start what the launch file would, on this base's clock."""
        values = {} if self.has_tf else {**MOUNT, "camera.pitch": LENS.pitch}
        values |= {"robot.max_speed": 1, "track_folder": str(self.folder), **dict(parameters)}
        file = self.folder / "husky.yaml"
        file.write_text(json.dumps({"/**/povnav": {"ros__parameters": values}}))
        given = json.dumps({"namespace": self.namespace, "params": str(file), **arguments})
        planner = self._colcon.command("afrda_bringup", "launch_plan", self.folder)
        plan = json.loads(
            subprocess.check_output(planner, input=given.encode(), env=self._colcon.env)
        )
        for node in [one for one in plan["nodes"] if only in (None, one["executable"])]:
            clock = "-p", "use_sim_time:=true", "-r", "/clock:=clock"
            command = self._colcon.command(
                node["package"], node["executable"], *node["arguments"], *clock
            )
            self.processes.start(
                node["executable"], command, self._colcon.env | plan["environment"]
            )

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
        change = (np.multiply(wanted, (1, GRIP)) - self.velocity) * -math.expm1(-PERIOD / MOTOR_LAG)
        velocity = self.velocity + change.clip(-ACCELERATION * PERIOD, ACCELERATION * PERIOD)
        self.velocity = Velocity(*np.where(np.abs(velocity) < 2e-3, 0, velocity).tolist())
        self.pose = self.pose.advanced(self.velocity, PERIOD)
        if self.has_emergency_stop and round(self.time / PERIOD) % REPORT_TICKS == 0:
            self.send("emergency_stop", Bool(data=self.pressed))
        super().tick()

    def sense(self):
        if self.has_tf:
            links = [level_link(self.header("odom"), "base_link", self.pose)]
            if self.odometry_in_map:
                links.append(level_link(self.header("map"), "odom", self.odometry_in_map))
            self.send("tf", TFMessage(transforms=links))
            imu = Imu(header=self.header("imu_0_link"))
            axes = Rotation.from_euler("ZX", (self.pose.yaw, self.lean)) * IMU_AXES
            turn = imu.orientation
            turn.x, turn.y, turn.z, turn.w = axes.as_quat().tolist()
            self.send("imu", imu)
        if self.has_gps:
            fix = NavSatFix(header=self.header("base_link"))
            fix.latitude, fix.longitude = START.to_place(self.pose.x, self.pose.y + self.fix_error)
            fix.status.status = (
                NavSatStatus.STATUS_FIX if self.has_fix else NavSatStatus.STATUS_NO_FIX
            )
            self.send("gps", fix)
        if self.has_depth:
            self._send_depth()

    def _send_depth(self):
        """`wall` stands that far ahead of the robot, and does not show in colour."""
        lens, header = DEPTH_LENS, self.header(DEPTH_FRAME, DEPTH_LAG)
        size = {"width": lens.width, "height": lens.height}
        matrix = [lens.fx, 0.0, lens.cx, 0.0, lens.fy, lens.cy, 0.0, 0.0, 1.0]
        self.send("depth_info", CameraInfo(header=header, k=matrix, **size))
        metres = np.nan_to_num(ground_depth(lens, self.wall), posinf=0)
        metres[-1] += self._noise.uniform(0, 0.002, lens.width)
        image = Image(header=header, encoding="16UC1", step=2 * lens.width, **size)
        image.data = array.array("B", np.rint(1000 * metres).astype("<u2").tobytes())
        self.send("depth", image)

    def _view(self):
        rgb = ground_view(self.pose)
        return cv2.add(rgb, self._noise.integers(0, 3, rgb.shape, np.uint8))
