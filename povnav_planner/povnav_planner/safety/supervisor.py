"""The state machine that decides whether the robot may move at all. It does no I/O.

idle ── goal ──▶ engaged ◀── inputs recover ── waiting
  ▲                │ └──── an input fails ────▶ │
  │                ▼                            ▼
  └─ goal ─ arrived, unreachable, stuck, cancelled ◀─ outage over 2 s, or a person acts

Resuming is a new goal.
"""

import math
from dataclasses import replace

from povnav_planner.navigation.goals import Code
from povnav_planner.navigation.navigator import Navigator
from povnav_planner.plan import Plan, State

SILENCE_LIMIT = 0.35
OUTAGE_LIMIT = 2.0
ZEROS_TIME = 2.0  # after which a planner with no goal leaves cmd_vel to others
TELEOP_HOLD = 0.5  # as long as the Husky's multiplexer obeys one joystick command
TELEOPERATION, OTHER_COMMANDS = "a person is driving", "someone else is publishing on cmd_vel"
LOCALISATION = "localisation"
LOCKS = {"emergency_stop": "the emergency stop is pressed", "safety_stop": "the safety stop is on"}


class Supervisor:
    def __init__(self, navigator: Navigator, watched: list[str]) -> None:
        self._navigator = navigator
        self._heard: dict[str, float | None] = dict.fromkeys(watched)
        self._carriers: dict[str, str] = {}
        self._faults: dict[str, str] = {}
        self.excuses: dict[str, str] = {}  # what a source gives as the cause of its silence
        self._locked = dict.fromkeys(LOCKS, False)
        self._pad_is_lost: bool | None = None
        self._driven_at, self._driver = -math.inf, TELEOPERATION
        self._healthy_at = 0.0
        self._quiet_from: float | None = None
        self.person_acted_at = -math.inf
        self.goal_is_spent = False  # it has moved the robot, or a person has ended it

    @property
    def has_goal(self) -> bool:
        return self._navigator.has_goal

    def expect(self, source: str, carrier: str) -> None:
        """A source that is heard only with another, and is not blamed for that one's silence."""
        self._carriers[source] = carrier
        self._heard.setdefault(source, None)

    def heard(self, source: str, now: float) -> None:
        """A good message. From its first one on, a source must keep sending."""
        self._heard[source] = now
        self.recovered(source)

    def fault(self, source: str, reason: str) -> None:
        self._faults[source] = reason

    def recovered(self, source: str) -> None:
        self._faults.pop(source, None)

    def lock(self, name: str, locked: bool, now: float) -> None:
        self._locked[name] = locked
        if locked:
            self._intervene(LOCKS[name], now)

    def pad_link(self, is_lost: bool, now: float) -> None:
        """Some releases lock the robot while the pad is lost, and others only the pad.

        So goals are taken either way, but none outlives a change.
        """
        if is_lost != self._pad_is_lost and self._pad_is_lost is not None:
            self._intervene(f"the joystick's link was {'lost' if is_lost else 'regained'}", now)
        self._pad_is_lost = is_lost

    def teleoperated(self, now: float, driver: str = TELEOPERATION) -> None:
        self._driven_at, self._driver = now, driver
        self._intervene(driver, now)

    def _intervene(self, cause: str, now: float) -> None:
        self.person_acted_at = now
        self.cancel(cause)

    def clock_rewound(self) -> None:
        self._heard, self._quiet_from = dict.fromkeys(self._heard), None
        self._driven_at = self.person_acted_at = -math.inf
        self.cancel("the clock went backwards")

    def started(self, now: float) -> None:
        self.goal_is_spent, self._healthy_at, self._quiet_from = False, now, None

    def should_command(self, now: float) -> bool:
        """Whether to publish a command. Zeros would fight a keyboard on the same topic."""
        if self.has_goal:
            return True
        has_stopped = self._quiet_from is not None
        self._quiet_from = self._quiet_from or now + ZEROS_TIME
        if has_stopped and self.person(now) == OTHER_COMMANDS:
            self._quiet_from = min(self._quiet_from, now)
        return now < self._quiet_from

    def cancel(self, cause: str, code: Code = Code.STOPPED) -> None:
        self.goal_is_spent = True
        self._cancel(cause, code)

    def _cancel(self, cause: str, code: Code) -> None:
        if self.has_goal:
            self._navigator.finish(State.CANCELLED, f"goal cancelled: {cause}", code)

    def veto(self, now: float) -> Plan | None:
        """Why the robot must stand still, or None if it may follow the planner."""
        problem = self.problem(now)
        if self.has_goal and now - self._healthy_at > OUTAGE_LIMIT:
            code = Code.TF_ERROR if LOCALISATION in self._faults else Code.STOPPED
            self._cancel(f"{problem or 'an input was lost'}, for over {OUTAGE_LIMIT:g} s", code)
        if rest := self._navigator.result:
            current = self.hindrance(now)
            is_news = current and current not in rest.reason
            return replace(rest, reason=f"{rest.reason}; {current}") if is_news else rest
        if problem:
            return Plan(State.WAITING, problem)
        oldest_input = min(then for then in self._heard.values() if then is not None)
        self._healthy_at, self.goal_is_spent = max(self._healthy_at, oldest_input), True
        return None

    def hindrance(self, now: float) -> str:
        """What would keep the robot from following a new goal."""
        return self.person(now) or self.problem(now)

    def problem(self, now: float) -> str:
        problems = self._faults | {
            source: self._silence(source, then)
            for source, then in self._heard.items()
            if source not in self._faults and (then is None or now - then > SILENCE_LIMIT)
        }
        return "; ".join(
            why for source, why in problems.items() if self._carriers.get(source) not in problems
        )

    def _silence(self, source: str, last_heard: float | None) -> str:
        what = f"no {source} yet" if last_heard is None else f"{source} stopped"
        return f"{what}: {excuse}" if (excuse := self.excuses.get(source)) else what

    def person(self, now: float) -> str:
        """How a person is in charge, if one is. A goal must not wait to surprise them."""
        locks = (LOCKS[name] for name, locked in self._locked.items() if locked)
        return next(locks, self._driver if now - self._driven_at < TELEOP_HOLD else "")
