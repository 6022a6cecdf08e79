"""What can be added to a forest to make it harder."""

import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum

import numpy as np
from numpy.random import Generator

from afrda_simulation.obstacles import Kind, Obstacle, Obstacles


class Hazard(StrEnum):
    DITCHES = "ditches"
    LEDGES = "ledges"
    GULLY = "gully"
    LIMBS = "limbs"
    WALKER = "walker"


# The least and the greatest half width, length and depth. A ledge is the rim of a wide hollow.
HOLLOWS = {
    Hazard.DITCHES: ((0.2, 2.0, 0.3), (0.6, 4.0, 0.6)),
    Hazard.LEDGES: ((1.0, 2.5, 0.3), (1.5, 4.0, 0.8)),
}
HOLLOW_SPACING = 10.0  # metres of the straight line for each one across it, and each one beside it
LIMB_SIZES = ((0.03, 1.2, 0.2), (0.07, 2.2, 0.9))  # radius, length and elevation
LIMB_SHARE, LIMB_STRIP = 0.4, 4.0  # of the trees within so many metres of the straight line
ANIMAL_RADII, ANIMAL_SPACING = (0.2, 0.35), 5.0
SPACE, TRIES = 0.2, 100  # metres from any other obstacle, and places tried
CLEARING_RADIUS = 1.8  # round the start and the goal


def with_hazards(
    standing: Obstacles, distance: float, hazards: Collection[Hazard], rng: Generator
) -> Obstacles:
    """They lie near the straight line from the origin to so far along the x axis."""
    placed = list(standing)
    for hazard in filter(hazards.__contains__, HOLLOWS):
        for stretch in _stretches(distance, HOLLOW_SPACING):
            for aside in (1.0, 5.0):
                hollows = (_hollow(hazard, stretch, aside, rng) for _ in range(TRIES))
                placed += _first_with_room(hollows, placed, distance)
    if Hazard.LIMBS in hazards:
        for tree in standing.of_kind(Kind.TREE):
            if 0 < tree.x < distance and abs(tree.y) < LIMB_STRIP and rng.random() < LIMB_SHARE:
                others = [one for one in placed if one is not tree]
                placed += _first_with_room((_limb(tree, rng) for _ in range(5)), others, distance)
    return Obstacles(placed)


def with_animals(standing: Obstacles, distance: float, rng: Generator) -> Obstacles:
    placed = list(standing)
    for start, end in _stretches(distance, ANIMAL_SPACING):
        sizes = rng.uniform((start, -4, ANIMAL_RADII[0]), (end, 4, ANIMAL_RADII[1]), (TRIES, 3))
        placed += _first_with_room((Obstacle(Kind.ANIMAL, *one) for one in sizes), placed, distance)
    return Obstacles(placed)


def _stretches(distance: float, length: float) -> Iterator[tuple[float, float]]:
    return itertools.pairwise(np.linspace(0, distance, math.ceil(distance / length) + 1))


def _hollow(hazard: Hazard, stretch: tuple[float, float], aside: float, rng: Generator) -> Obstacle:
    radius, length, depth = rng.uniform(*HOLLOWS[hazard])
    x, y, yaw = rng.uniform(*stretch), rng.uniform(-aside, aside), rng.uniform(0.9, math.pi - 0.9)
    return Obstacle(Kind.DITCH, x, y, radius, length, yaw, depth=depth)


def _limb(tree: Obstacle, rng: Generator) -> Obstacle:
    radius, length, elevation = rng.uniform(*LIMB_SIZES)
    yaw = rng.choice([-1, 1]) * rng.uniform(0.7, math.pi - 0.7)
    x, y = tree.x + length / 2 * math.cos(yaw), tree.y + length / 2 * math.sin(yaw)
    return Obstacle(Kind.LIMB, x, y, radius, length, yaw, elevation=elevation)


def _first_with_room(
    candidates: Iterable[Obstacle], placed: list[Obstacle], distance: float
) -> list[Obstacle]:
    taken = np.vstack([one.discs[::10] for one in placed])  # a decimetre apart is fine enough
    for one in candidates:
        clear_of_ends = one.distance([(0, 0), (distance, 0)]).min() > CLEARING_RADIUS
        if clear_of_ends and (one.distance(taken[:, :2]) - taken[:, 2]).min() > SPACE:
            return [one]
    return []
