"""The state machine that decides whether the robot may move at all. It does no I/O.

idle ── goal ──▶ engaged ◀── inputs recover ── waiting
  ▲                │ └──── an input fails ────▶ │
  │                ▼                            ▼
  └─ goal ─ arrived, unreachable, stuck, cancelled ◀─ outage over 2 s, or a person acts
"""

from povnav_planner.plan import Plan, State

SILENCE_LIMIT = 0.35
OUTAGE_LIMIT = 2.0
TELEOP_HOLD = 0.5  # as long as the Husky's multiplexer obeys one joystick command
EMERGENCY_STOP, TELEOPERATION = "the emergency stop is pressed", "a person is driving"


class Supervisor:
    def __init__(self, watched: list[str]) -> None:
        self._heard: dict[str, float | None] = dict.fromkeys(watched)
        self._faults: dict[str, str] = {}
        self._emergency_stop = False
        self._teleop_at: float | None = None
        self._healthy_at = 0.0
        self.goal_is_spent = False  # it has moved the robot, or a person has ended it
        self._rest: Plan | None = Plan(State.IDLE, "no goal")

    @property
    def has_goal(self) -> bool:
        return self._rest is None

    def heard(self, source: str, now: float) -> None:
        """A good message. From its first one on, a source must keep sending."""
        self._heard[source] = now
        self.recovered(source)

    def fault(self, source: str, reason: str) -> None:
        self._faults[source] = reason

    def recovered(self, source: str) -> None:
        self._faults.pop(source, None)

    def emergency_stop(self, pressed: bool) -> None:
        self._emergency_stop = pressed
        if pressed:
            self.cancel(EMERGENCY_STOP)

    def teleoperated(self, now: float) -> None:
        self._teleop_at = now
        self.cancel(TELEOPERATION)

    def clock_rewound(self) -> None:
        self._heard, self._teleop_at = dict.fromkeys(self._heard), None
        self.cancel("the clock went backwards")

    def start(self, now: float) -> None:
        """Take a goal, unless a person is in charge: it must not wait to surprise them."""
        self.goal_is_spent = bool(self._person(now))
        if person := self._person(now):
            self.finish(State.CANCELLED, f"goal refused: {person}")
        else:
            self._rest, self._healthy_at = None, now

    def cancel(self, cause: str) -> None:
        self.goal_is_spent = True
        self._cancel(cause)

    def _cancel(self, cause: str) -> None:
        if self.has_goal:
            self.finish(State.CANCELLED, f"goal cancelled: {cause}")

    def finish(self, state: State, reason: str) -> None:
        self._rest = Plan(state, reason)

    def veto(self, now: float) -> Plan | None:
        """Why the robot must stand still, or None if it may follow the planner."""
        problem = self.problem(now)
        if self.has_goal and now - self._healthy_at > OUTAGE_LIMIT:
            self._cancel(f"{problem or 'an input was lost'}, for over {OUTAGE_LIMIT:g} s")
        if self._rest:
            current = self.hindrance(now)
            is_news = current and current not in self._rest.reason
            return (
                Plan(self._rest.state, f"{self._rest.reason}; {current}") if is_news else self._rest
            )
        if problem:
            return Plan(State.WAITING, problem)
        oldest_input = min(then for then in self._heard.values() if then is not None)
        self._healthy_at, self.goal_is_spent = max(self._healthy_at, oldest_input), True
        return None

    def hindrance(self, now: float) -> str:
        """What would keep the robot from following a new goal."""
        return self._person(now) or self.problem(now)

    def problem(self, now: float) -> str:
        silent = [
            f"no {source} yet" if then is None else f"{source} stopped"
            for source, then in self._heard.items()
            if source not in self._faults and (then is None or now - then > SILENCE_LIMIT)
        ]
        return "; ".join([*self._faults.values(), *silent])

    def _person(self, now: float) -> str:
        if self._emergency_stop:
            return EMERGENCY_STOP
        driving = self._teleop_at is not None and now - self._teleop_at < TELEOP_HOLD
        return TELEOPERATION if driving else ""
