"""What the planner knew and did at each image. With it, a recording replays exactly."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

STEPS_TOPIC, SETTINGS_TOPIC = "povnav/steps", "povnav/settings"
# 'ros2 topic pub --once' sends as soon as it has found any one subscriber, so the planner must be
# the only one to goals. It repeats them here, for the recorder.
ECHOES = {name: f"povnav/{name}" for name in ("goal_pose", "waypoints")}
REQUESTS_TOPIC = "povnav/requests"
FORMAT_VERSION = 2


@dataclass(frozen=True)
class Step:
    stamp: float  # the image's
    now: float
    heard: dict[str, float]  # the stamp of each input's latest message
    has_goal: bool
    linear: float
    angular: float
    layers: Sequence[str] = ()  # that came with the mask; none in format 1

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        if (version := values.pop("format_version")) not in (1, FORMAT_VERSION):
            raise ValueError(f"its steps have format {version}; this release reads 1 and 2")
        return cls(**values)
