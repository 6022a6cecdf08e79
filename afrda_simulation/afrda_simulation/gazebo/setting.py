"""What the bridge must know of a forest, kept beside its world file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from afrda_simulation.flat.receiver import Receiver
from afrda_simulation.relief import Relief


@dataclass(frozen=True)
class Setting:
    seed: int
    relief: Relief
    has_walker: bool

    def write(self, world: Path) -> None:
        world.with_suffix(".json").write_text(json.dumps(asdict(self)))

    @classmethod
    def read(cls, world: Path) -> "Setting":
        stored = json.loads(world.with_suffix(".json").read_text())
        return cls(**stored | {"relief": Relief(**stored["relief"])})


def receiver_of(seed: int) -> Receiver:
    """The seed also says where on the earth the forest lies."""
    return Receiver(np.random.default_rng([seed, 9]))
