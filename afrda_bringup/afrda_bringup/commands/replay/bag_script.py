"""A bag's messages, put back in the order in which the planner met them."""

import json
import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from afrda_bringup.commands.replay.bag_depth import choose_depth
from afrda_bringup.commands.replay.cues import Cue
from afrda_bringup.commands.replay.reports import Reports
from afrda_segmentation import InputError
from afrda_segmentation.recordings.bag_files import Bag, BagMessage
from afrda_segmentation.recordings.bag_frames import UNDECODED, Frame, FrameDecoder
from afrda_segmentation.recordings.bag_topics import choose_topics
from afrda_segmentation.recordings.bag_transforms import BagTransforms
from afrda_segmentation.recordings.camera_clock import CameraClock
from afrda_segmentation.recordings.messages import deserialised
from povnav_planner.calibration import is_calibrated, is_rectified
from povnav_planner.inputs import LINK, STAMPED, link_stamps, stamp_of
from povnav_planner.message_fields import seconds
from povnav_planner.node_settings import CHANGEABLE
from povnav_planner.steps import SETTINGS_TOPIC, STEPS_TOPIC, Step

# Seconds by which a recorder may hear a message late. DDS resends a lost one after about three.
LOOK_AHEAD = 10.0
# Without recorded steps: how many seconds past a frame's stamp these count as known.
FORESIGHT = {"odom": 0.0, "imu": 0.0, "depth": 0.05}
MOST_FRAMES, MOST_INPUTS = 120, 20_000  # that wait, of each topic
SAME_CLOCK = 1.0  # seconds between a step's own time and that of its recording


class _Held(NamedTuple):
    time: float
    name: str
    message: Any
    stamp: float = 0.0
    turn: int = 0  # its place in the bag


class BagScript:
    def __init__(
        self, bags: list[Path], named: dict[str, str | None], depth: str | None = None
    ) -> None:
        self._bag, self._decoder, self._clock = Bag(bags), FrameDecoder(), CameraClock()
        self.topics = choose_topics(self._bag, named)
        self.parameters: dict[str, Any] = {}
        for opening in self._bag.openings:
            if opening.topic == self.topics.get(SETTINGS_TOPIC):
                self._on_settings(deserialised(opening))
        self._transforms = transforms = BagTransforms(self._bag, self.topics)
        first = {opening.topic: opening for opening in reversed(self._bag.openings)}
        if odometry := first.get(self.topics.get("odom", "")):
            with suppress(InputError):
                self._clock.on_odometry(seconds(deserialised(odometry).header), odometry.time)
        lens, rectified = (
            transforms.first("camera_info"),
            is_rectified("auto", self.topics["image"]),
        )
        if lens and STEPS_TOPIC not in self.topics and not is_calibrated(lens, rectified):
            del self.topics["camera_info"]
        depth_topics, left_out = choose_depth(self._bag, self.topics, depth, transforms)
        self.topics.update(depth_topics)
        self.notes = [f"Read {name} from {topic}." for name, topic in self.topics.items()]
        self.notes += left_out
        self._inputs = {
            name: deque[_Held](maxlen=MOST_FRAMES if name == "depth" else MOST_INPUTS)
            for name in self.topics
        }
        # Some bags hold these only once, after the first frames.
        early = [(name, transforms.first(name)) for name in ("camera_info", "depth_info")]
        for name, message in (*early, *(("tf_static", links) for links in transforms.read)):
            if message:
                self._inputs[name].append(_Held(-math.inf, name, message))
        self.reports = Reports() if {STEPS_TOPIC, "diagnostics"} <= self.topics.keys() else None
        self._frames: dict[float, Frame] = {}
        self._latest: dict[str, float] = {}
        self._lost = self._damaged = 0

    def cues(self) -> Iterator[Cue]:
        """At each of the planner's recorded steps, or else at each frame."""
        trigger = STEPS_TOPIC if STEPS_TOPIC in self.topics else "image"
        due: deque[_Held] = deque()
        for turn, held in enumerate(self._messages(), 1):
            if held.name == trigger:
                due.append(held)
            elif held.name == "image":
                self._frames[held.stamp] = held.message
                if len(self._frames) > MOST_FRAMES:
                    del self._frames[next(iter(self._frames))]
            elif held.name == "diagnostics" and self.reports:
                newest = next(reversed(self._frames.values()), None)
                self.reports.hear(held.message, held.time, newest.rgb if newest else None)
            else:
                self._inputs[held.name].append(held._replace(turn=turn))
            if held.name in (*STAMPED, "image"):
                self._latest[held.name] = held.stamp
            while due and (
                self._has_all_for(due[0])
                or held.time - due[0].time > LOOK_AHEAD
                or len(due) > MOST_FRAMES // 2
            ):
                yield from self._cue(due.popleft())
        for held in due:
            yield from self._cue(held)
        self.notes += self._clock.notes
        if self._damaged:
            self.notes.append(f"Skipped {self._damaged} damaged message(s).")
        if self._decoder.undecoded:
            self.notes.append(f"Skipped {self._decoder.undecoded} frame(s): {UNDECODED}.")
        if self._lost:
            self.notes.append(f"The bag lacks {self._lost} frame(s) that the planner used.")

    def mount(self, base_height: float) -> dict[str, float]:
        return self._transforms.mount(base_height)

    def _on_settings(self, announcement: Any) -> None:
        """Keeps those that the planner began with. Few can change within one drive."""
        later = json.loads(announcement.data)["parameters"]
        self.parameters = self.parameters or later
        changed = {name for name in later if self.parameters.get(name) != later[name]}
        if changed := changed - {*CHANGEABLE}:
            raise InputError(
                f"these bags hold drives that differ in {', '.join(sorted(changed))}. "
                "Replay each drive's own folder."
            )

    def _messages(self) -> Iterator[_Held]:
        names = {topic: name for name, topic in self.topics.items()}
        for raw in self._bag.messages():
            if name := names.get(raw.topic):
                yield from self._decoded(name, raw)
        yield from map(self._held_frame, self._decoder.finish())

    def _decoded(self, name: str, raw: BagMessage) -> Iterator[_Held]:
        try:
            message = deserialised(raw)
        except InputError:
            self._damaged += 1
            return
        if name == "image":
            yield from map(self._held_frame, self._decoder.decode(message, raw.time))
            return
        if name == "depth" and self._clock.skew:  # it is on the camera's clock
            moved = round(1e9 * (seconds(message.header) + self._clock.skew))
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(moved, 10**9)
        try:
            stamp = stamp_of(name, message) if name in STAMPED else 0.0
            message = Step.from_json(message.data) if name == STEPS_TOPIC else message
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self._bag.name} cannot be replayed: {error}") from error
        if name == "odom":
            self._clock.on_odometry(stamp, raw.time)
        elif name == SETTINGS_TOPIC:
            self._on_settings(message)
        yield _Held(raw.time, name, message, stamp)

    def _held_frame(self, frame: Frame) -> _Held:
        stamp = seconds(frame.header)
        if STEPS_TOPIC not in self.topics:  # steps name their frames by the stamps that they bore
            stamp = self._clock.corrected(stamp, frame.time)
        return _Held(frame.time, "image", frame, stamp)

    def _has_all_for(self, trigger: _Held) -> bool:
        if trigger.name == STEPS_TOPIC:
            needed = {**trigger.message.heard, "image": trigger.message.stamp}
        else:
            needed = dict.fromkeys(FORESIGHT, trigger.stamp)
        recorded = needed.keys() & self.topics.keys()
        return all(self._latest.get(name, -math.inf) >= needed[name] for name in recorded)

    def _cue(self, trigger: _Held) -> Iterator[Cue]:
        step, image = None, trigger.message
        if trigger.name == STEPS_TOPIC:
            step = trigger.message
            if (image := self._frames.get(step.stamp)) is None:
                self._lost += 1
                return
        stamp = (step.stamp if step else trigger.stamp) or trigger.time
        heard = step.heard if step else {name: stamp + lead for name, lead in FORESIGHT.items()}
        # A step is sent when it is done. What came while it was worked out was not known to it.
        begun = step.now if step and abs(trigger.time - step.now) < SAME_CLOCK else trigger.time
        names_links = any(name.startswith(LINK) for name in heard)

        def was_known(held: _Held) -> bool:
            if held.time < trigger.time - LOOK_AHEAD:
                return True
            if held.name == "tf" and names_links:
                links = link_stamps(held.message).items()
                return all(stamp <= heard.get(link, -math.inf) for link, stamp in links)
            if held.name in (STAMPED if step else heard) and held.stamp:
                return held.stamp <= heard.get(held.name, -math.inf)
            unheard = step and held.name in STAMPED and held.name not in heard
            return not unheard and held.time <= begun

        known: list[_Held] = []
        for waiting in self._inputs.values():
            for held in [waiting.popleft() for _ in range(len(waiting))]:
                (known if was_known(held) else waiting).append(held)
        inputs = [(held.name, held.message) for held in sorted(known, key=attrgetter("turn"))]
        reports = self.reports.take(trigger.time) if self.reports else []
        yield Cue(stamp, image.rgb, inputs, step, image.header.frame_id, reports)
