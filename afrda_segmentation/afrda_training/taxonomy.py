"""One list of classes for a run, and labels that stand for sets of them.

A label below the count of classes is that class. A higher one is a set, of which the pixel is
known to be one: all that a dataset with other classes, or with partial labels, can say.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from afrda_segmentation import InputError
from afrda_segmentation.model_folder import UNFAMILIAR
from afrda_training.datasets import ycor
from afrda_training.datasets.labelled import IGNORED, ClassSet
from afrda_training.recipe import Source

GROUND, NOT = "ground", "not_"
FOREST = ClassSet.of(
    {entry.name: entry.colour for entry in ycor.CLASSES.classes}
    | {"person": (255, 0, 220), "water": (0, 50, 150), UNFAMILIAR: (255, 210, 0)},
    ycor.CLASSES.navigable,
)
# What no drive may teach a network to take for ground. Trunks and bushes hide a bending track.
HAZARDS = ("person", "water", "puddle", "obstacle", "low_vegetation", "high_vegetation")
USUAL_MEANINGS = (
    dict.fromkeys(
        ("trail", "road", "asphalt", "concrete", "gravel"), ("smooth_trail", "rough_trail")
    )
    | dict.fromkeys(("rock", "log"), ("obstacle",))
    | {"tree": ("high_vegetation",), "bush": ("low_vegetation",), "rider": ("person",)}
)


class Taxonomy:
    def __init__(self, classes: ClassSet) -> None:
        self.classes, count = classes, len(classes.classes)
        self.members = np.ones((IGNORED + 1, count), bool)  # labels × classes
        self.members[:count] = np.eye(count, dtype=bool)
        self._navigable = np.isin(classes.names, classes.navigable)
        self._used = count

    @property
    def is_ground(self) -> np.ndarray:
        """For each label, whether all that it may be is navigable."""
        return np.asarray(~self.members[:, ~self._navigable].any(axis=1))

    @property
    def sides(self) -> np.ndarray:
        """Labels × classes: each label widened to all navigable classes, all others, or both."""
        return self.members @ np.equal.outer(self._navigable, self._navigable)

    def label(self, names: Iterable[str]) -> int:
        """The label of a pixel that is one of these classes, 'ground', or 'not_' either."""
        members = np.any([self._members_of(name) for name in names], axis=0)
        if members.all():
            return IGNORED
        if len(known := np.flatnonzero((self.members[: self._used] == members).all(axis=1))):
            return int(known[0])
        if self._used == IGNORED:
            raise InputError(f"a run has at most {IGNORED} classes and sets of classes")
        self.members[self._used] = members
        self._used += 1
        return self._used - 1

    def translation(self, own: ClassSet, source: Source) -> np.ndarray:
        """The label for each of a source's class indices."""
        if unknown := sorted(set(source.classes) - set(own.names)):
            raise InputError(f"classes names {unknown}, but those of {source.root} are {own.names}")
        table = np.full(IGNORED + 1, IGNORED, np.uint8)
        for index, name in enumerate(own.names):
            table[index] = self.label(source.classes.get(name) or self._meaning(name, own))
        if source.unlabelled:
            table[IGNORED] = self.label(source.unlabelled)
        return table

    def _meaning(self, name: str, own: ClassSet) -> Sequence[str]:
        """A name never overrules the source's own word on what is navigable."""
        navigable = name in own.navigable
        side = {one for one in self.classes.names if (one in self.classes.navigable) == navigable}
        meant = [name] if name in side else USUAL_MEANINGS.get(name, ())
        return [one for one in meant if one in side] or sorted(side)

    def _members_of(self, name: str) -> np.ndarray:
        names = self.classes.names
        if name in names:
            return self.members[names.index(name)]
        if name == GROUND:
            return self._navigable
        if name.startswith(NOT):
            return ~self._members_of(name.removeprefix(NOT))
        raise InputError(f"'{name}' is neither '{GROUND}' nor one of the classes {names}")
