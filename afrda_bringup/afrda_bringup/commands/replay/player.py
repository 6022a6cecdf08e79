"""The planner's node without ROS, and with stand-ins for whatever a recording lacks."""

import json
import math
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from afrda_bringup.commands.replay.cues import Script
from afrda_bringup.commands.replay.perception import Seen
from afrda_segmentation import InputError
from afrda_segmentation.images import half_turned
from afrda_segmentation.model_folder import SETTINGS_TOPIC as SEGMENTATION_SETTINGS
from povnav_planner import Camera, Plan, Pose, State
from povnav_planner.camera import is_upside_down
from povnav_planner.geometry import LEVEL, STOP, Velocity, clamp
from povnav_planner.inputs import Inputs, stamp_of
from povnav_planner.layers import LAYERS
from povnav_planner.message_fields import seconds
from povnav_planner.node_settings import CHANGEABLE, SPEED_LIMIT, NodeSettings
from povnav_planner.steps import REQUESTS_TOPIC, SETTINGS_TOPIC, STEPS_TOPIC

ASSUMED_MOUNT = {"camera.x": 0.4, "camera.z": 0.7, "camera.pitch": 0.35}
ASSUMED_GOAL = 10.0  # metres ahead
GOALS = ("goal_pose", "waypoints", REQUESTS_TOPIC)
DESCRIPTIONS = ("camera_info", "depth_info", "depth", "tf", "tf_static")  # read only when needed
MOST_DEFERRED = 10_000


class Played(NamedTuple):
    seen: Seen
    plan: Plan
    pose: Pose | None  # by odometry


def _settings_of(parameters: Mapping[str, Any]) -> NodeSettings:
    try:
        return NodeSettings.from_parameters(parameters)
    except ValueError as error:
        raise InputError(str(error)) from error


def _missing_mount(script: Script, settings: NodeSettings) -> tuple[dict[str, float], list[str]]:
    """The camera.* parameters to add, and notes on where they come from."""
    if not settings.missing_mount:
        return {}, []
    try:
        mount, notes = script.mount(settings.localisation.base_height), []
    except ValueError as error:
        mount, has_tf = ASSUMED_MOUNT, {"tf", "tf_static"} & script.topics.keys()
        notes = [f"TF gives no mount: {error}."] if has_tf else []
    added = {name: one for name, one in mount.items() if settings.parameters[name] is None}
    listed = ", ".join(f"{name} {value:z}" for name, value in added.items())
    if mount is ASSUMED_MOUNT:
        return added, [*notes, f"Assumed the mount {listed} (--params)."]
    # The planner of a recorded drive hears TF again, when it did then.
    return {} if STEPS_TOPIC in script.topics else added, [f"TF gives the mount {listed}."]


class Player:
    def __init__(self, script: Script, given: Mapping[str, Any], field_of_view: float) -> None:
        """The recording cannot change the `given` parameters."""
        recorded, self._fixed = script.topics, given.keys()
        self._half_view = math.radians(field_of_view) / 2
        self._calibrated, self._located = "camera_info" in recorded, "odom" in recorded
        self._directed = self._located and any(name in recorded for name in GOALS)
        parameters = {**script.parameters, **given, "use_depth": "depth" in recorded}
        parameters |= {} if self._located else {"memory": False}
        mount, self.notes = _missing_mount(script, _settings_of(parameters))
        self._settings = _settings_of(parameters | mount)
        self._inputs = Inputs(self._settings, recorded.get("image", ""))
        self.upside_down = is_upside_down(self._settings.mount["roll"])
        self._supervised = self._inputs.supervised
        self._deferred: deque[tuple[str, Any]] = deque(maxlen=MOST_DEFERRED)
        assumptions = {
            f"a speed limit of {self._settings.robot.max_speed} m/s (--params)": (
                SPEED_LIMIT not in parameters
            ),
            f"a lens {field_of_view:g}° wide, without distortion (--fov)": not self._calibrated,
            "rectified frames, which P describes (camera_image in --params)": (
                self._calibrated and self._inputs.rectified
            ),
            "no odometry: each frame is planned on alone, without memory": not self._located,
            f"a goal that stays {ASSUMED_GOAL:g} m straight ahead": not self._directed,
            "no depth, though the recorded drive used it": (
                script.parameters.get("use_depth") and "depth" not in recorded
            ),
            "no IMU: the tilt is the odometry's, or none": "imu" not in recorded,
        }
        self.notes += [f"Assumed {what}." for what, applies in assumptions.items() if applies]

    def play(self, seen: Seen) -> Played:
        plan, step = self._plan(seen), seen.cue.recorded
        # The odometry followed the recorded command, and never ours.
        sent = Velocity(step.linear, step.angular) if step else STOP
        self._supervised.command = STOP if self._settings.dry_run else sent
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
            announced = json.loads(message.data)["parameters"]
            for parameter in {*CHANGEABLE} & announced.keys() - self._fixed:
                self._inputs.change(parameter, announced[parameter])
        elif name in ("odom", "imu", "gps"):
            now = clamp(seconds(message.header), min(supervised.now, next_step), next_step)
            self._inputs.receive(name, message, now)
            supervised.veto()  # as the node's watchdog would, between images
            while self._deferred and supervised.newest_pose:
                self._inputs.receive(*self._deferred.popleft(), now)
        elif name in DESCRIPTIONS:
            self._inputs.receive(name, message, unstamped)
        elif not self._directed:
            return
        elif self._deferred or (name in GOALS and not supervised.newest_pose):
            # A recording can begin between a goal and the odometry that placed it. What may
            # end that goal, such as a joystick, keeps its turn behind it.
            self._deferred.append((name, message))
        elif name == REQUESTS_TOPIC:
            self._inputs.receive(
                name, message, clamp(stamp_of(name, message), unstamped, next_step)
            )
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
