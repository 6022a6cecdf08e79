"""The robot and the planner's settings, each with its default, range and meaning."""

import math
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from pydantic.dataclasses import dataclass


def number(default: float | None, low: float, high: float, meaning: str) -> Any:
    return Field(default, ge=low, le=high, strict=True, description=meaning)


def flag(default: bool, meaning: str) -> Any:
    return Field(default, strict=True, description=meaning)


@dataclass(frozen=True, config=ConfigDict(extra="forbid"))
class Robot:
    """A rectangle that turns about its centre. The defaults are a Husky A200 at walking pace."""

    length: float = number(0.99, 0.1, 3, "Metres")
    width: float = number(0.67, 0.1, 3, "Metres")
    max_speed: float = number(0.3, 0.05, 2, "m/s")
    max_turn_rate: float = number(1.0, 0.05, 4, "rad/s")
    max_acceleration: float = number(1.0, 0.05, 10, "m/s², also braking")
    max_turn_acceleration: float = number(1.0, 0.05, 20, "rad/s²")
    height: float = number(0.0, 0, 3, "Metres to the deck, which may hide ground")
    ground_clearance: float = number(0.13, 0, 0.5, "Metres; half as much is a pebble")
    mast_height: float = number(1.0, 0.1, 5, "Metres to its top; depth blocks what hangs lower")

    @property
    def turning_radius(self) -> float:
        return math.hypot(self.length, self.width) / 2

    def corners(self, inset: float = 0.0) -> np.ndarray:
        half = np.array([self.length, self.width]) / 2 - inset
        return half * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])

    def distance(self, forward: np.ndarray, left: np.ndarray) -> np.ndarray:
        """From the footprint to points in body axes; negative inside."""
        along, across = np.abs(forward) - self.length / 2, np.abs(left) - self.width / 2
        outside = np.sqrt(np.maximum(along, 0) ** 2 + np.maximum(across, 0) ** 2)
        return np.asarray(outside + np.minimum(np.maximum(along, across), 0))


class Strict(BaseModel):
    # A misspelt speed limit must not leave the default silently in force.
    model_config = ConfigDict(frozen=True, extra="forbid")


class Settings(Strict):
    """The planner's behaviour."""

    memory: bool = flag(True, "Remember what leaves the view")
    search: bool = flag(True, "Turn the POG round dead ends and along trails")
    goal_tolerance: float = number(0.3, 0.15, 5, "Metres")
    waypoint_tolerance: float = number(0.7, 0.15, 20, "Metres")
    detour_limit: float = number(20.0, 2, 25, "Metres from the straight line to a goal")
    safety_margin: float = number(0.1, 0.05, 1, "Metres round the footprint")
    people_margin: float = number(1.0, 0, 3, "Metres kept from people, where there is room")
    creep_speed: float = number(0.25, 0.05, 0.5, "m/s on unseen ground and in reverse")
    free_lifetime: float = number(8.0, 2, 60, "Seconds that free ground is trusted")
    max_tilt: float = number(0.262, 0.02, 0.8, "Radians of roll and pitch together")
    grass_height: float = number(0.3, 0, 1, "Metres that depth lets grass stand")
