"""How adaptation changed the reading of the target, which needs no labels."""

from dataclasses import dataclass

import numpy as np

from afrda_segmentation import Segmentation
from afrda_segmentation.model_folder import Manifest

NOTICEABLE_SHARE = 0.5  # per cent of the target's pixels
COLLAPSED_SHARE = 50.0  # per cent of the class's pixels


@dataclass(frozen=True)
class ClassShift:
    """In per cent."""

    name: str
    navigable: bool
    before: float
    after: float
    blocking: float  # the part of `before` that was not navigable
    now_navigable: float | None  # of that part

    @property
    def collapsed(self) -> bool:
        noticeable = not self.navigable and self.blocking >= NOTICEABLE_SHARE
        return noticeable and (self.now_navigable or 0) > COLLAPSED_SHARE

    @property
    def complaint(self) -> str:
        return (
            f"{self.name} has collapsed into navigable ground: it covered {self.blocking:.1f} % of "
            f"the target before adaptation, and {self.now_navigable:.0f} % of that is now "
            "navigable."
        )


class Shift:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._counts = np.zeros((4, len(manifest.classes)))

    def add(
        self, before: Segmentation, after: Segmentation, start: Segmentation | None = None
    ) -> None:
        """What the model that training started from called ground already has not collapsed."""
        was_blocked = (before.navigability | (start or before).navigability) == 0
        opened = was_blocked & (after.navigability > 0)
        groups = before.classes, after.classes, before.classes[was_blocked], before.classes[opened]
        for counts, classes in zip(self._counts, groups, strict=True):
            counts += np.bincount(classes.ravel(), minlength=len(counts)) / before.classes.size

    def by_class(self) -> list[ClassShift]:
        manifest, frames = self._manifest, float(self._counts[0].sum())
        return [
            ClassShift(
                name,
                name in manifest.navigable,
                100 * before / frames,
                100 * after / frames,
                100 * blocked / frames,
                100 * opened / blocked if blocked and name not in manifest.navigable else None,
            )
            for name, (before, after, blocked, opened) in zip(
                manifest.class_names, self._counts.T.tolist(), strict=True
            )
        ]
