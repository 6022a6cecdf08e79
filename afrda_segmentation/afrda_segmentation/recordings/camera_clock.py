"""Bringing a camera's stamps onto the odometry's clock, by the times of recording."""

from collections import deque

# Seconds. A frame that is later than this is of no use to the planner, whatever the cause.
TOLERATED_SKEW = 0.5
WINDOW = 100


class CameraClock:
    """The least delay between stamp and recording is a clock's offset: the rest is waiting."""

    def __init__(self) -> None:
        self._odometry: deque[float] = deque(maxlen=WINDOW)
        self._camera: deque[float] = deque(maxlen=WINDOW)
        self.skew, self._moved = 0.0, 0

    def on_odometry(self, stamp: float, recorded: float) -> None:
        if stamp:
            self._odometry.append(recorded - stamp)

    def corrected(self, stamp: float, recorded: float) -> float:
        if not stamp:
            return recorded - min(self._odometry, default=0)
        self._camera.append(recorded - stamp)
        if not self._odometry:
            return stamp
        if abs(skew := min(self._camera) - min(self._odometry)) <= TOLERATED_SKEW:
            return stamp
        self.skew, self._moved = skew, self._moved + 1
        return stamp + skew

    @property
    def notes(self) -> list[str]:
        side = "behind" if self.skew > 0 else "ahead of"
        note = (
            f"The camera is on another clock, stamped {abs(self.skew):.1f} s {side} the odometry: "
            f"{self._moved} frame(s) were placed by their times of recording. "
            "The robot would refuse them, so synchronise the clocks."
        )
        return [note] if self._moved else []
