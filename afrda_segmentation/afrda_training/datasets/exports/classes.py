"""Which of an export's classes are navigable. No labelling tool records that."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field

from afrda_segmentation import InputError
from afrda_segmentation.model_folder import SemanticClass
from afrda_segmentation.settings import Settings, read_settings, validated
from afrda_training.datasets.exports.export import BACKGROUND, VOID, class_name
from afrda_training.datasets.labelled import ClassSet, Colour, colour_of
from afrda_training.datasets.masks import CLASS_FILE

GROUND = "trail|path|track|road|ground|grass|dirt|gravel|sand|mulch|asphalt|concrete|pavement"
SAID_SO = "navigable|drive?able|traversable|free_?space"
QUALIFIER = "smooth|rough|short|forest|area|terrain"
# Any other word, such as 'tall' or 'non', makes a class block.
GROUND_NAME = re.compile(f"(({QUALIFIER})_)*({GROUND}|{SAID_SO})s?(_({GROUND}|{QUALIFIER})s?)*")


class Choices(Settings):
    format_version: Literal[1] = 1
    navigable: list[str] | None = None
    ignored: list[str] = Field(default_factory=list)
    partial: bool = False
    # As in a file for one's own masks. The export says how its masks are stored.
    classes: list[SemanticClass] = Field(default_factory=list)
    masks: Literal["indices", "colours"] | None = None
    ignored_colour: Colour | None = None


def read_choices(root: Path) -> Choices:
    return read_settings(root / CLASS_FILE, Choices) if (root / CLASS_FILE).is_file() else Choices()


def _is_ground(name: str) -> bool:
    return bool(GROUND_NAME.fullmatch(re.sub(r"[-_\s]+", "_", name.lower())))


def chosen_classes(exported: list[str], choices: Choices, root: Path) -> ClassSet:
    colours = {class_name(entry.name): entry.colour for entry in choices.classes}
    ignored, navigable = (
        [*map(class_name, one or ())] for one in (choices.ignored, choices.navigable)
    )
    if choices.ignored_colour and BACKGROUND in {*exported} - {*colours}:
        ignored.append(BACKGROUND)
    if unknown := sorted({*colours, *ignored, *navigable} - {*exported}):
        known = [*dict.fromkeys(exported)]
        raise InputError(f"{root / CLASS_FILE} names {unknown}, but the export has {known}")
    names = [name for name in dict.fromkeys([*colours, *exported]) if name not in (*ignored, VOID)]
    if not (navigable := navigable or [*filter(_is_ground, names)]):
        raise InputError(
            f"{root} has the classes {names}, and which of them the robot may drive on is not "
            f"plain. Write them in {root / CLASS_FILE}, as 'navigable: [NAME, NAME]'."
        )
    classes = [{"name": name, "colour": colours.get(name) or colour_of(name)} for name in names]
    return validated({"classes": classes, "navigable": navigable}, ClassSet, root)
