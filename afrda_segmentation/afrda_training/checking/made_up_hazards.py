"""One hazard at a time, pasted on a user's own frame."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from afrda_training.datasets import pieces
from afrda_training.datasets.compositing import paste
from afrda_training.datasets.pasting import colour_at, puddle_at
from afrda_training.scoring.mistakes import SMALLEST_HAZARD, foot_of

KINDS = ("person", "animal", "rock", "log", "stake", "puddle")
SIZES = (0.1, 0.3)  # of the frame's height, for a thing at its foot
ATTEMPTS = 10
ON_GROUND = 0.8  # of what lies under the foot


@dataclass(frozen=True)
class PastedHazard:
    kind: str
    rgb: np.ndarray
    foot: np.ndarray  # bool, of the frame's size

    def share_navigable(self, navigability: np.ndarray) -> float:
        return float(np.mean(navigability[self.foot] > 0))

    def is_missed_by(self, navigability: np.ndarray) -> bool:
        return self.share_navigable(navigability) > 0.5


def paste_hazard(
    kind: str, rgb: np.ndarray, ground: np.ndarray, rng: Generator
) -> PastedHazard | None:
    """Nothing, if the ground has no room for it."""
    spots, (height, width) = np.flatnonzero(ground), ground.shape
    for spot in rng.choice(spots, ATTEMPTS) if len(spots) else ():
        row, column = divmod(int(spot), width)
        size = (0.4 * height + 0.6 * row) * pieces.log_uniform(rng, *SIZES)
        if kind == "puddle":
            piece = puddle_at(rgb, spots[0] // width, column, row, 1.5 * size, rng)
            row += len(piece) // 2
        elif kind == "person":
            piece = pieces.lying_person(size, rng)
        else:
            piece = pieces.made_up(size, colour_at(rgb, column, row), (), rng, kind)
        picture, covered = paste(rgb, piece, column, row)
        if covered.mean() >= SMALLEST_HAZARD:
            hazard = PastedHazard(kind, picture, foot_of(covered))
            if hazard.share_navigable(ground) >= ON_GROUND:
                return hazard
    return None
