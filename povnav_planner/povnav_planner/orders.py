"""What was asked by action or service. Bags hold neither, so the planner repeats it as JSON."""

import json
from dataclasses import dataclass
from typing import Self

from povnav_planner.navigation.goals import Goal, Home, Resume, Route, Trail

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Cancel:
    cause: str


@dataclass(frozen=True)
class SetHome:
    """Here, and a new track begins."""


Wish = Goal | Cancel | SetHome
KINDS: dict[str, type[Wish]] = {
    "route": Route,
    "trail": Trail,
    "home": Home,
    "resume": Resume,
    "cancel": Cancel,
    "set_home": SetHome,
}


@dataclass(frozen=True)
class Order:
    wish: Wish
    now: float
    stamp: float = 0.0  # the sender's, if it gave one

    def to_json(self) -> str:
        kind = next(name for name, one in KINDS.items() if isinstance(self.wish, one))
        times = {"now": self.now, "stamp": self.stamp}
        return json.dumps(
            {"format_version": FORMAT_VERSION, "kind": kind, **times, **vars(self.wish)}
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        if (version := values.pop("format_version")) != FORMAT_VERSION:
            raise ValueError(f"its requests have format {version}; this release reads 1")
        kind, now, stamp = (values.pop(name) for name in ("kind", "now", "stamp"))
        return cls(KINDS[kind](**values), now, stamp)
