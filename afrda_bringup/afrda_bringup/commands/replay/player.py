"""The planner's node without ROS, and with stand-ins for whatever a recording lacks."""

import json
import math
from collections import deque
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from afrda_bringup.commands.replay.perception import Seen
from afrda_segmentation import InputError
from afrda_segmentation.images import half_turned
from afrda_segmentation.model_folder import SETTINGS_TOPIC as SEGMENTATION_SETTINGS
from povnav_planner import Camera, Plan, Pose, State
from povnav_planner.camera import is_upside_down
from povnav_planner.geometry import LEVEL, STOP, clamp
from povnav_planner.inputs import Inputs, seconds
from povnav_planner.layers import LAYERS
from povnav_planner.node_settings import SPEED_LIMIT, NodeSettings
from povnav_planner.steps import SETTINGS_TOPIC

ASSUMED_MOUNT = {"camera.x": 0.4, "camera.z": 0.7, "camera.pitch": 0.35}
ASSUMED_GOAL = 10.0  # metres ahead
GOALS = ("goal_pose", "waypoints")
MOST_DEFERRED = 10_000


class Played(NamedTuple):
    seen: Seen
    plan: Plan
    pose: Pose | None  # by odometry


class Player:
    def __init__(
        self,
        recorded: Mapping[str, str],
        parameters: Mapping[str, Any],
        fixed: Collection[str],
        field_of_view: float,
    ) -> None:
        """`recorded` has the recording's topics. It cannot change the `fixed` parameters."""
        self._fixed = fixed
        self._half_view = math.radians(field_of_view) / 2
        self._calibrated, self._located = "camera_info" in recorded, "odom" in recorded
        self._directed = self._located and any(name in recorded for name in GOALS)
        guessed = {name: one for name, one in ASSUMED_MOUNT.items() if parameters.get(name) is None}
        memoryless = {} if self._located else {"memory": False}
        try:
            self._settings = NodeSettings.from_parameters({**parameters, **guessed, **memoryless})
        except ValueError as error:
            raise InputError(str(error)) from error
        self._inputs = Inputs(self._settings, recorded.get("image", ""))
        self.upside_down = is_upside_down(self._settings.mount["roll"])
        self._supervised = self._inputs.supervised
        self._deferred: deque[tuple[str, Any]] = deque(maxlen=MOST_DEFERRED)
        mount = ", ".join(f"{name} {value}" for name, value in guessed.items())
        assumptions = {
            f"the mount {mount} (--params)": guessed,
            f"a speed limit of {self._settings.robot.max_speed} m/s (--params)": (
                SPEED_LIMIT not in parameters
            ),
            f"a lens {field_of_view:g}° wide, without distortion (--fov)": not self._calibrated,
            "rectified frames, which P describes (camera_image in --params)": (
                self._calibrated and self._inputs.rectified
            ),
            "no odometry: each frame is planned on alone, without memory": not self._located,
            f"a goal that stays {ASSUMED_GOAL:g} m straight ahead": not self._directed,
            "no IMU: the tilt is the odometry's, or none": "imu" not in recorded,
        }
        self.notes = [f"Assumed {what}." for what, applies in assumptions.items() if applies]

    def play(self, seen: Seen) -> Played:
        plan = self._plan(seen)
        return Played(seen, plan, self._supervised.newest_pose if self._located else None)

    def _plan(self, seen: Seen) -> Plan:
        cue = seen.cue
        now, supervised = cue.recorded.now if cue.recorded else cue.stamp, self._supervised
        for name, message in cue.inputs:
            if name != SEGMENTATION_SETTINGS:
                self._deliver(name, message, now)
        supervised.tick(now)
        if cue.recorded and self._directed and not cue.recorded.has_goal:
            supervised.supervisor.cancel("the recorded drive had ended")
        if seen.rgb is None or seen.segmentation is None:
            supervised.veto()
            return Plan(State.WAITING, seen.doubt)
        try:
            self._stand_in(seen.rgb, cue.stamp)
        except ValueError as error:
            return Plan(State.WAITING, str(error))
        names = cue.recorded.layers if cue.recorded else LAYERS
        mask, *layers = (
            half_turned(getattr(seen.segmentation, name), seen.upside_down)
            for name in ("navigability", *names)
        )
        plan = self._inputs.plan(
            cue.stamp, mask, now, cue.frame_id, **dict(zip(names, layers, strict=True))
        )
        if self._located:
            supervised.on_still_scene(seen.still_for)
        return plan

    def _deliver(self, name: str, message: Any, next_step: float) -> None:
        supervised = self._supervised
        unstamped = min(max(supervised.now, 0.0), next_step)
        if name == SETTINGS_TOPIC:
            if SPEED_LIMIT not in self._fixed:
                supervised.set_speed_limit(json.loads(message.data)["parameters"][SPEED_LIMIT])
        elif name in ("odom", "imu"):
            now = clamp(seconds(message.header), min(supervised.now, next_step), next_step)
            self._inputs.receive(name, message, now)
            supervised.veto()  # as the node's watchdog would, between images
            while self._deferred and supervised.newest_pose:
                self._inputs.receive(*self._deferred.popleft(), now)
        elif name == "camera_info":
            self._inputs.receive(name, message, unstamped)
        elif not self._directed:
            return
        elif self._deferred or (name in GOALS and not supervised.newest_pose):
            # A recording can begin between a goal and the odometry that placed it. What may
            # end that goal, such as a joystick, keeps its turn behind it.
            self._deferred.append((name, message))
        else:
            self._inputs.receive(name, message, unstamped)

    def _stand_in(self, rgb: np.ndarray, stamp: float) -> None:
        supervised, (height, width) = self._supervised, rgb.shape[:2]
        if not self._calibrated:
            focal = width / 2 / math.tan(self._half_view)
            centre = (width - 1) / 2, (height - 1) / 2
            supervised.on_camera(
                Camera(width, height, focal, focal, *centre, **self._settings.mount)
            )
        if not self._located:
            supervised.on_odometry(stamp, Pose(0.0, 0.0, 0.0), LEVEL, STOP, ("odom", "base_link"))
        if not self._directed and (newest := supervised.newest_pose):
            supervised.start(supervised.odometry_frame, [tuple(newest.to_world((ASSUMED_GOAL, 0)))])
