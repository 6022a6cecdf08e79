"""A bag's messages, put back in the order in which the planner met them."""

import json
import math
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from afrda_bringup.commands.replay.bag_topics import choose_topics
from afrda_bringup.commands.replay.cues import Cue
from afrda_segmentation import InputError
from afrda_segmentation.encodings import rgb_of
from afrda_segmentation.recordings.bag_files import BagMessage, read_messages
from afrda_segmentation.recordings.bags import deserialised, type_of
from povnav_planner.calibration import is_calibrated, is_rectified
from povnav_planner.inputs import STAMPED, seconds
from povnav_planner.options import SPEED_LIMIT
from povnav_planner.steps import SETTINGS_TOPIC, STEPS_TOPIC, Step

# Seconds by which a recorder may hear a message late. DDS resends a lost one after about three.
LOOK_AHEAD = 10.0
MOTION = ("odom", "imu")
MOST_FRAMES, MOST_INPUTS = 120, 20_000


class _Held(NamedTuple):
    time: float
    name: str
    message: Any


def _parameters(announcements: list[BagMessage]) -> dict[str, Any]:
    """Those that the planner began with. Only its speed limit can change in one drive."""
    each = [json.loads(deserialised(one).data)["parameters"] for one in announcements] or [{}]
    changed = {name for later in each for name in later if each[0].get(name) != later[name]}
    if changed := changed - {SPEED_LIMIT}:
        raise InputError(
            f"these bags hold drives that differ in {', '.join(sorted(changed))}. "
            "Replay each drive's own folder."
        )
    return each[0]


class BagScript:
    def __init__(self, bags: list[Path], named: dict[str, str | None]) -> None:
        self._bags = bags
        first: dict[str, BagMessage] = {}
        announcements: dict[str, list[BagMessage]] = defaultdict(list)
        for message in read_messages(bags):
            first.setdefault(message.topic, message)
            if message.topic.endswith(SETTINGS_TOPIC):
                announcements[message.topic].append(message)
        types = {topic: type_of(message) for topic, message in first.items()}
        self.topics = choose_topics(bags, types, named)
        self.parameters = _parameters(announcements[self.topics.get(SETTINGS_TOPIC, "")])
        self._inputs: deque[_Held] = deque(maxlen=MOST_INPUTS)
        if "camera_info" in self.topics:  # some bags hold it only once, after the first frames
            calibration = deserialised(first[self.topics["camera_info"]])
            rectified = is_rectified("auto", self.topics["image"])
            if is_calibrated(calibration, rectified) or STEPS_TOPIC in self.topics:
                self._inputs.append(_Held(-math.inf, "camera_info", calibration))
            else:
                del self.topics["camera_info"]
        self.notes = [f"Read {name} from {topic}." for name, topic in self.topics.items()]
        self._frames: dict[float, Any] = {}
        self._latest: dict[str, float] = {}
        self._lost = self._damaged = 0

    def cues(self) -> Iterator[Cue]:
        """At each of the planner's recorded steps, or else at each frame."""
        names = {topic: name for name, topic in self.topics.items()}
        trigger = STEPS_TOPIC if STEPS_TOPIC in self.topics else "image"
        due: deque[_Held] = deque()
        for raw in read_messages(self._bags):
            if (held := self._decoded(names.get(raw.topic), raw)) is None:
                continue
            if held.name == trigger:
                due.append(held)
            elif held.name == "image":
                self._frames[seconds(held.message.header)] = held.message
                if len(self._frames) > MOST_FRAMES:
                    del self._frames[next(iter(self._frames))]
            else:
                self._inputs.append(held)
            if held.name in (*STAMPED, "image"):
                self._latest[held.name] = seconds(held.message.header)
            while due and (
                self._has_all_for(due[0])
                or held.time - due[0].time > LOOK_AHEAD
                or len(due) > MOST_FRAMES // 2
            ):
                yield from self._cue(due.popleft())
        for held in due:
            yield from self._cue(held)
        if self._damaged:
            self.notes.append(f"Skipped {self._damaged} damaged message(s).")
        if self._lost:
            self.notes.append(f"The bag lacks {self._lost} frame(s) that the planner used.")

    def _decoded(self, name: str | None, raw: BagMessage) -> _Held | None:
        try:
            message = deserialised(raw) if name else None
        except InputError:
            self._damaged += 1
            return None
        if name == STEPS_TOPIC and message:
            try:
                message = Step.from_json(message.data)
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"{self._bags[0]} cannot be replayed: {error}") from error
        return _Held(raw.time, name, message) if name else None

    def _has_all_for(self, trigger: _Held) -> bool:
        if trigger.name == STEPS_TOPIC:
            needed = {**trigger.message.heard, "image": trigger.message.stamp}
        else:
            needed = dict.fromkeys(MOTION, seconds(trigger.message.header))
        recorded = needed.keys() & self.topics.keys()
        return all(self._latest.get(name, -math.inf) >= needed[name] for name in recorded)

    def _cue(self, trigger: _Held) -> Iterator[Cue]:
        step, image = None, trigger.message
        if trigger.name == STEPS_TOPIC:
            step = trigger.message
            if (image := self._frames.get(step.stamp)) is None:
                self._lost += 1
                return
        stamp = seconds(image.header) or trigger.time
        heard = step.heard if step else dict.fromkeys(MOTION, stamp)

        def was_known(held: _Held) -> bool:
            if held.time < trigger.time - LOOK_AHEAD:
                return True
            if held.name in (STAMPED if step else heard) and seconds(held.message.header):
                return seconds(held.message.header) <= heard.get(held.name, -math.inf)
            unheard = step and held.name in STAMPED and held.name not in heard
            return not unheard and held.time <= trigger.time

        known, waiting = [], deque[_Held](maxlen=MOST_INPUTS)
        for held in self._inputs:
            if was_known(held):
                known.append((held.name, held.message))
            else:
                waiting.append(held)
        self._inputs = waiting
        yield Cue(stamp, partial(rgb_of, image), known, step, image.header.frame_id)
