"""Seasons and times of day."""

from dataclasses import dataclass, replace
from enum import StrEnum

Colour = tuple[float, float, float]
Range = tuple[float, float]


class Look(StrEnum):
    SUMMER = "summer"
    AUTUMN = "autumn"
    DUSK = "dusk"
    WINTER = "winter"
    SNOW = "snow"


# The shipped models are never shown winter, so that trials have a look that is new to them.
TRAINING_LOOKS = (Look.SUMMER, Look.AUTUMN, Look.DUSK)
TRIAL_LOOKS = (*TRAINING_LOOKS, Look.WINTER)  # snow needs adaptation first


@dataclass(frozen=True)
class Palette:
    litter: list[Colour]
    grass: list[Colour]
    leaves: list[Colour]
    turf: Colour
    grassiness: Range
    sun_colour: Colour
    sun: Range
    sun_slant: Range  # a shadow's length over its caster's height
    skylight_colour: Colour
    skylight: Range
    sky: Colour
    overcast: bool = False
    soil: Colour = (78, 60, 42)
    tread: Colour = (140, 120, 94)
    verge: Colour = (76, 66, 42)
    bare: float = 1.0  # the share of leaves, twigs and pebbles that lie uncovered


_SUMMER = Palette(
    litter=[(128, 92, 52), (150, 116, 66), (96, 68, 42), (140, 84, 44), (112, 100, 58)],
    grass=[(84, 116, 48), (104, 134, 60), (64, 94, 42), (128, 138, 72)],
    leaves=[(52, 92, 38), (72, 116, 46), (38, 70, 32), (96, 134, 54)],
    turf=(58, 78, 38),
    grassiness=(-0.6, 0.9),
    sun_colour=(1, 0.96, 0.86),
    sun=(0.5, 1.1),
    sun_slant=(0.4, 1.0),
    skylight_colour=(1, 1, 1),
    skylight=(0.8, 1.0),
    sky=(0.72, 0.83, 0.95),
)
PALETTES = {
    Look.SUMMER: _SUMMER,
    Look.AUTUMN: replace(
        _SUMMER,
        litter=[(170, 104, 40), (186, 144, 56), (110, 66, 38), (156, 70, 36), (128, 100, 56)],
        grass=[(112, 118, 56), (136, 130, 66), (88, 96, 46), (150, 134, 78)],
        leaves=[(150, 96, 34), (168, 132, 44), (104, 54, 28), (84, 96, 40)],
        turf=(80, 76, 42),
        grassiness=(-1.4, 0.0),
        sun_slant=(0.9, 1.7),
    ),
    Look.DUSK: replace(
        _SUMMER,
        sun_colour=(1, 0.62, 0.36),
        sun=(0.5, 0.9),
        sun_slant=(2.5, 4.0),
        skylight_colour=(0.86, 0.88, 1),
        skylight=(0.55, 0.7),
        sky=(0.56, 0.48, 0.54),
    ),
    Look.WINTER: replace(
        _SUMMER,
        litter=[(112, 94, 74), (136, 120, 98), (84, 70, 56), (120, 92, 68), (156, 152, 146)],
        grass=[(138, 130, 92), (158, 148, 110), (104, 106, 74), (164, 166, 152)],
        leaves=[(74, 64, 46), (96, 84, 58), (48, 58, 40), (112, 98, 72)],
        turf=(90, 86, 62),
        sun_colour=(0.94, 0.97, 1),
        sun=(0.15, 0.35),
        sun_slant=(1.5, 2.5),
        skylight_colour=(0.96, 0.98, 1),
        skylight=(0.9, 1.0),
        sky=(0.8, 0.82, 0.85),
        overcast=True,
    ),
}
PALETTES[Look.SNOW] = replace(
    PALETTES[Look.WINTER],
    turf=(206, 214, 230),
    soil=(224, 227, 234),
    tread=(200, 205, 216),
    verge=(218, 222, 232),
    bare=0.01,
    sun=(0.3, 0.5),
    skylight=(0.7, 0.8),
    overcast=False,
)
