"""Where a drive went, and each time that it stopped."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from afrda_segmentation.images import jpeg_of
from povnav_planner import State

TWITCH = 1.0  # seconds
TRACK_SPACING = 0.2  # metres
MOST_PICTURES, MOST_STAGES = 200, 6
Point = tuple[float, float]


class Status(NamedTuple):
    stamp: float
    state: str
    reason: str

    @property
    def moving(self) -> bool:
        """By the state, so that a stop begins at its cause, and not when braking ends."""
        return self.state in (State.DRIVING, State.CREEPING, State.TURNING, State.REVERSING)

    @property
    def gist(self) -> object:
        """While the robot still tries, its reasons change with every frame."""
        tries = self.state in (State.BLOCKED, State.WAITING)
        return self.moving or (self.state, "" if tries else self.reason)


@dataclass
class Stop:
    place: Point | None  # in the odometry's frame
    fix: Point | None  # latitude and longitude
    jpeg: bytes
    stages: list[Status]  # as its cause changed
    ended: float | None = None

    def goes_on_with(self, status: Status) -> bool:
        """A robot that is hemmed in twitches between one stop and the next."""
        if self.ended is None:
            return True
        last = self.stages[-1]
        is_same = (status.state, status.reason) == (last.state, last.reason)
        return is_same and 0 <= status.stamp - self.ended < TWITCH


@dataclass
class Journal:
    recorded: bool  # whether its statuses are the robot's own, or the replay's
    track: list[Point] = field(default_factory=list)
    stops: list[Stop] = field(default_factory=list)
    place: Point | None = None
    fix: Point | None = None
    began: float | None = None

    def move(self, place: Point) -> None:
        self.place = place
        if not self.track or math.dist(self.track[-1], place) > TRACK_SPACING:
            self.track.append(place)

    def note(self, status: Status, picture: Callable[[], np.ndarray | None]) -> None:
        """A stop lasts until the robot moves again."""
        self.began = status.stamp if self.began is None else self.began
        stop = self.stops[-1] if self.stops else None
        if status.moving:
            if stop and stop.ended is None:
                stop.ended = status.stamp
        elif status.state == State.IDLE:
            return
        elif stop and stop.goes_on_with(status):
            stop.ended = None
            if status.gist != stop.stages[-1].gist:
                stop.stages[MOST_STAGES - 1 :] = [status]
        else:
            rgb = picture() if len(self.stops) < MOST_PICTURES else None
            jpeg = b"" if rgb is None else jpeg_of(rgb)
            self.stops.append(Stop(self.place, self.fix, jpeg, [status]))
