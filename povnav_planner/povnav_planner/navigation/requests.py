"""Telling a new goal from an old one that is late, or is being repeated."""

import math

REPEAT_WINDOW = 2.5  # seconds without a goal, after which the next is a new request
LATE = "it is stamped before a person stopped the robot"
REPEATED = f"goals kept coming after the drive was stopped; send none for {REPEAT_WINDOW:g} s"


class GoalRequests:
    def __init__(self) -> None:
        self._last: tuple[object, float] | None = None
        self._heard_at = self._stream_began = -math.inf
        self.is_repeat = self.is_copy = False  # of the last one: its points, and its stamp too

    def hear(self, points: object, stamp: float, now: float) -> None:
        follows_on = 0 <= now - self._heard_at < REPEAT_WINDOW
        self.is_repeat = follows_on and self._last is not None and points == self._last[0]
        self.is_copy = self.is_repeat and (points, stamp) == self._last
        self._stream_began = self._stream_began if follows_on else now
        self._last, self._heard_at = (points, stamp), now

    def objection(self, stamp: float, person_acted_at: float, was_stopped: bool) -> str:
        """Why the goal just heard must not move the robot. A stamp of zero says nothing."""
        if 0 < stamp < person_acted_at:
            return LATE
        if self._stream_began < person_acted_at or (self.is_repeat and was_stopped):
            return REPEATED
        return ""
