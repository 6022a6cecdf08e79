"""Labelled frames as a camera gives them in poor light, in fog or while turning."""

from dataclasses import dataclass

import numpy as np

from afrda_segmentation import InputError
from afrda_training.datasets.conditions import blurred, darkened, fogged
from afrda_training.datasets.labelled import ClassSet
from afrda_training.scoring.frames import Frame, Frames

LARGEST = {"fog": 1.0, "blur": 200.0, "brightness": 1.0}


def read_amounts(settings: list[str]) -> dict[str, float]:
    amounts = {}
    for setting in settings:
        name, _, text = setting.partition("=")
        if name not in LARGEST:
            choices = ", ".join(f"{one}=AMOUNT" for one in LARGEST)
            raise InputError(f"--degrade takes one of {choices}, not '{setting}'")
        if name in amounts:
            raise InputError(f"--degrade gives {name} twice")
        try:
            amounts[name] = float(text)
        except ValueError:
            amounts[name] = np.nan
        if not 0 <= amounts[name] <= LARGEST[name]:
            raise InputError(
                f"--degrade {name} takes a number from 0 to {LARGEST[name]:g}, not '{text}'"
            )
    return amounts


@dataclass(frozen=True)
class Degraded:
    frames: Frames
    amounts: dict[str, float]
    seed: int

    @property
    def classes(self) -> ClassSet:
        return self.frames.classes

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, index: int) -> Frame:
        (rgb, labels), rng = self.frames[index], np.random.default_rng([self.seed, index])
        # In the order that light meets them, so that the sensor's noise is not blurred away.
        if "fog" in self.amounts:
            rgb = fogged(rgb, self.amounts["fog"], rng)
        if "blur" in self.amounts:
            rgb = blurred(rgb, self.amounts["blur"])
        if "brightness" in self.amounts:
            rgb = darkened(rgb, self.amounts["brightness"], rng)
        return rgb, labels
