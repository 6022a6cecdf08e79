"""The robot's two nodes, without ROS, and with stand-ins for whatever a recording lacks."""

import json
import math
from collections import deque
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from afrda_bringup.commands.replay.cues import Cue
from afrda_segmentation import InputError, Segmentation, Segmenter
from afrda_segmentation.frame_check import FrameCheck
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
    plan: Plan
    rgb: np.ndarray | None = None
    segmentation: Segmentation | None = None
    upside_down: bool = False  # the plan's pixels are then the camera's, and the rest upright


class Player:
    def __init__(
        self,
        segmenter: Segmenter,
        recorded: Mapping[str, str],
        parameters: Mapping[str, Any],
        fixed: Collection[str],
        field_of_view: float,
    ) -> None:
        """`recorded` has the recording's topics. It cannot change the `fixed` parameters."""
        self._segmenter, self._check, self._fixed = segmenter, FrameCheck(), fixed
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
        self._upside_down = is_upside_down(self._settings.mount["roll"])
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

    def play(self, cue: Cue) -> Played:
        now, supervised = cue.recorded.now if cue.recorded else cue.stamp, self._supervised
        for name, message in cue.inputs:
            self._deliver(name, message, now)
        supervised.tick(now)
        if cue.recorded and self._directed and not cue.recorded.has_goal:
            supervised.supervisor.cancel("the recorded drive had ended")
        rgb = None
        try:
            rgb = half_turned(cue.frame(), self._upside_down)
            result = self._segmenter.segment(rgb)
            if doubt := self._check.doubt(rgb, result):
                raise InputError(doubt)
            self._stand_in(rgb, cue.stamp)
        except ValueError as error:
            supervised.veto()
            return Played(Plan(State.WAITING, str(error)), rgb)
        mask = half_turned(result.navigability, self._upside_down)
        names = cue.recorded.layers if cue.recorded else LAYERS
        layers = {name: half_turned(getattr(result, name), self._upside_down) for name in names}
        plan = self._inputs.plan(cue.stamp, mask, now, cue.frame_id, **layers)
        if self._located:
            supervised.on_still_scene(self._check.still_for(rgb, cue.stamp))
        return Played(plan, rgb, result, self._upside_down)

    def _deliver(self, name: str, message: Any, next_step: float) -> None:
        supervised = self._supervised
        unstamped = min(max(supervised.now, 0.0), next_step)
        if name == SETTINGS_TOPIC:
            if SPEED_LIMIT not in self._fixed:
                supervised.set_speed_limit(json.loads(message.data)["parameters"][SPEED_LIMIT])
        elif name == SEGMENTATION_SETTINGS:
            settings = json.loads(message.data)
            self._note_model(settings.get("model"))
            same_classes = settings["classes"] == self._segmenter.manifest.class_names
            if same_classes and "navigable" not in self._fixed:
                self._segmenter.set_navigable(settings["navigable"])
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

    def _note_model(self, recorded: str | None) -> None:
        ours = self._segmenter.folder.absolute().name
        note = f"Recorded with {recorded} and replayed with {ours} (--model): commands may differ."
        if recorded not in (None, ours) and note not in self.notes:
            self.notes.append(note)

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
