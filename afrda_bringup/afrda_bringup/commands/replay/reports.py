"""What the planner said of itself in a recorded drive. It stops between its steps too."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from afrda_bringup.commands.replay.journal import Status
from povnav_planner import State
from povnav_planner.message_fields import seconds

MOST_WAITING = 50
MOMENT = 0.5  # seconds


class Report(NamedTuple):
    status: Status
    time: float  # at which it was recorded
    frame: Callable[[], np.ndarray] | None  # the camera's newest by then
    at_step: bool = False  # whether the next step's picture shows its cause


class Reports:
    def __init__(self) -> None:
        self._waiting: deque[Report] = deque(maxlen=MOST_WAITING)
        self._latest: object = None

    def hear(self, diagnostics: Any, time: float, frame: Callable[[], np.ndarray] | None) -> None:
        """Keeps only changes."""
        for entry in diagnostics.status:
            values = {pair.key: pair.value for pair in entry.values}
            if entry.name != "povnav" or not {"state", "reason"} <= values.keys():
                continue
            status = Status(seconds(diagnostics.header), values["state"], values["reason"])
            if status.gist != self._latest:
                self._waiting.append(Report(status, time, frame))
            self._latest = status.gist

    def take(self, until: float = math.inf) -> list[Report]:
        """Those before a step that was recorded at this time."""
        count = sum(report.time <= until for report in self._waiting)
        taken = (self._waiting.popleft() for _ in range(count))
        # A wait is for something that no step has seen, such as a doubted frame.
        return [
            one._replace(at_step=one.status.state != State.WAITING and until - one.time < MOMENT)
            for one in taken
        ]
