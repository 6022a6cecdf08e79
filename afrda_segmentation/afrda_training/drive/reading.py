"""A target's frames, and the odometry that tells where each one's ground was crossed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.frame_check import FrameCheck
from afrda_segmentation.images import half_turned
from afrda_segmentation.parameter_file import read_parameters, without_clock
from afrda_segmentation.recordings.bag_files import Bag, BagMessage
from afrda_segmentation.recordings.bag_frames import Frame, Listener
from afrda_segmentation.recordings.bag_topics import choose_topics
from afrda_segmentation.recordings.bag_transforms import BagTransforms
from afrda_segmentation.recordings.camera_clock import CameraClock
from afrda_segmentation.recordings.messages import deserialised
from afrda_training.datasets.target import target_frames
from afrda_training.drive.track import Reading, later_path, track_mask
from afrda_training.recipe import Target
from povnav_planner import Camera, Pose
from povnav_planner.calibration import camera_of, is_rectified
from povnav_planner.camera import is_upside_down
from povnav_planner.inputs import attitude_of
from povnav_planner.message_fields import seconds
from povnav_planner.node_settings import NodeSettings
from povnav_planner.steps import SETTINGS_TOPIC

LONGEST_STILLNESS = 0.5  # seconds for which moving ground may look the same
MOST_READINGS = 6000  # that one track takes


def _options(parameters: dict[str, Any]) -> NodeSettings:
    try:
        return NodeSettings.from_parameters(parameters)
    except ValueError as error:
        raise InputError(str(error)) from error


class Drive(Listener):
    """Tracks are known once `frames` has been read to its end."""

    def __init__(self, target: Target, data_root: Path) -> None:
        self._target, self._data_root = target, data_root
        file = target.params and data_root / target.params.expanduser()
        self._given = without_clock(read_parameters(file)["povnav"]) if file else {}
        self._options, self._topics = _options(self._given), dict[str, str]()
        self._clock, self._stillness, self._slipping = CameraClock(), FrameCheck(), False
        self._readings: list[Reading] = []
        self._moments: list[tuple[float, int]] = []  # each frame's stamp, and the readings by then
        self._camera: Camera | None = None
        self.without_track = "the target is no bag, so it has no odometry"  # or ""

    def frames(self) -> Iterator[np.ndarray]:
        for rgb in target_frames(self._target, self._data_root, self):
            yield self._upright(rgb)

    def track(self, number: int, size: tuple[int, int]) -> np.ndarray | None:
        """Of the upright frame with this number, at this width and height."""
        if not (self._camera and self._readings and number < len(self._moments)):
            return None
        # A search by stamp would go astray among drives whose clocks each start anew.
        (stamp, count), readings = self._moments[number], self._readings
        first = max(count - 1, 0)
        while first and stamp < readings[first].stamp > readings[first - 1].stamp:
            first -= 1
        while (
            first + 1 < len(readings) and readings[first].stamp < readings[first + 1].stamp <= stamp
        ):
            first += 1
        path = later_path(stamp, readings[first : first + MOST_READINGS])
        mask = track_mask(path, self._camera.resized(*size))
        return mask if mask.any() else None

    def on_bag(self, bag: Bag) -> None:
        self._topics = choose_topics(bag, {"image": self._target.topic, "odom": self._target.odom})
        first = {opening.topic: opening for opening in reversed(bag.openings)}
        opening = {name: first[topic] for name, topic in self._topics.items()}
        if SETTINGS_TOPIC in opening:
            recorded = json.loads(deserialised(opening[SETTINGS_TOPIC]).data)["parameters"]
            self._options = _options(recorded | self._given)
        if self._options.missing_mount:
            with suppress(ValueError):
                by_tf = BagTransforms(bag, self._topics).mount(
                    self._options.localisation.base_height
                )
                given = {
                    key: one for key, one in self._options.parameters.items() if one is not None
                }
                self._options = _options(by_tf | given)
        self.without_track = self._calibrate(opening)

    def on_message(self, message: BagMessage) -> None:
        if message.topic != self._topics.get("odom"):
            return
        with suppress(ValueError):  # a damaged one leaves a gap, which ends a track
            odometry = deserialised(message)
            place, stamp = odometry.pose.pose, seconds(odometry.header) or message.time
            pose = Pose(place.position.x, place.position.y, attitude_of(place.orientation)[1])
            self._clock.on_odometry(stamp, message.time)
            if not self._readings or stamp != self._readings[-1].stamp:
                self._readings.append(Reading(stamp, pose, self._slipping))

    def on_frame(self, frame: Frame, rgb: np.ndarray) -> None:
        if self._camera:
            stamp = self._clock.corrected(seconds(frame.header), frame.time)
            still_for = self._stillness.still_for(self._upright(rgb), stamp)
            self._slipping = still_for > LONGEST_STILLNESS
            self._moments.append((stamp, len(self._readings)))

    def _upright(self, rgb: np.ndarray) -> np.ndarray:
        return half_turned(rgb, is_upside_down(self._options.mount["roll"]))

    def _calibrate(self, opening: dict[str, BagMessage]) -> str:
        """What stands in the way of tracks, if anything."""
        options = self._options
        if missing := [name for name in ("odom", "camera_info") if name not in opening]:
            return f"the bag has no {' and no '.join(missing)}"
        if options.missing_mount:
            return "the camera's mount is unknown. Give the robot's parameter file as --params"
        try:
            rectified = is_rectified(options.camera_image, self._topics["image"])
            camera = camera_of(deserialised(opening["camera_info"]), options.mount, rectified)
        except ValueError as error:
            return f"camera_info is refused: {error}"
        self._camera = camera.half_turned() if camera.upside_down else camera
        return ""
