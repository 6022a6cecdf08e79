"""A file that points at things in photographs."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from afrda_segmentation.settings import Settings
from afrda_training.datasets.labelled import ClassSet

Percent = Annotated[float, Field(ge=0, le=100)]
Box = tuple[Percent, Percent, Percent, Percent]  # left, top, right, bottom
Points = Annotated[list[tuple[Percent, Percent]], Field(min_length=1)]  # across, down
Prompt = Box | Points
PERSON, OTHER_THING = "person", "obstacle"  # the classes of what the detector finds


class Prompts(Settings):
    format_version: Literal[1] = 1
    navigable: list[str] = Field(min_length=1)
    blocking: list[str] = Field(min_length=1)
    photographs: dict[str, dict[str, list[Prompt]]] = Field(default_factory=dict)

    @property
    def classes(self) -> ClassSet:
        detected = [name for name in (PERSON, OTHER_THING) if name not in self.blocking]
        return ClassSet.named([*self.navigable, *self.blocking, *detected], self.navigable)

    @model_validator(mode="after")
    def _prompts_are_sound(self) -> Self:
        if both := sorted({*self.blocking, PERSON, OTHER_THING} & set(self.navigable)):
            raise ValueError(f"{both} must block, but are listed as navigable")
        known = self.classes.names
        for photograph, by_class in self.photographs.items():
            if unknown := sorted(set(by_class) - set(known)):
                raise ValueError(f"{photograph} names {unknown}, but the classes are {known}")
            for box in (one for prompts in by_class.values() for one in prompts):
                if isinstance(box, tuple) and not (box[0] < box[2] and box[1] < box[3]):
                    raise ValueError(f"{photograph}: {list(box)} is not left, top, right, bottom")
        return self
