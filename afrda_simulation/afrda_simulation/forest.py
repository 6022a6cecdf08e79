"""Where everything stands in a seeded forest. The robot starts at the origin, facing +x."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from afrda_simulation.hazards import CLEARING_RADIUS, Hazard, with_animals, with_hazards
from afrda_simulation.obstacles import FIGURES, Kind, Obstacle, Obstacles
from afrda_simulation.relief import Relief
from afrda_simulation.scenery.looks import Look
from afrda_simulation.scenery.photos import Photos

MARGIN = 14.0  # metres of forest round the straight line from start to goal
PASSAGE_RADIUS = 0.8  # a Husky's turning circle, with 0.2 m to spare
LINE_TREE_SPACING = 5.0
MAX_DISTANCE = 400.0
LONG = 50.0  # metres, beyond which the ground rolls along x only: that keeps its boxes small
LEAST_FOR_GULLY = 15.0
DENSITY, MAX_TRUNKS_PER_100_M2 = 7.0, 20.0
ATTEMPTS = 50


RADII = {
    Kind.TREE: (0.08, 0.35),
    Kind.BUSH: (0.3, 0.7),
    Kind.ROCK: (0.18, 0.45),
    Kind.LOG: (0.11, 0.2),
    Kind.PUDDLE: (0.3, 0.6),
    Kind.PERSON: (0.25, 0.29),
    Kind.CROUCHING: (0.33, 0.38),
    Kind.LYING: (0.25, 0.29),
}
LENGTHS = {Kind.LOG: (1.2, 3.0), Kind.PUDDLE: (0.0, 0.8), Kind.LYING: (1.1, 1.3)}
UNDERGROWTH_PER_100_M2 = {Kind.BUSH: 2.0, Kind.ROCK: 0.9, Kind.LOG: 0.6}
PUDDLES_AND_FIGURES_PER_100_M2 = {Kind.PUDDLE: 0.5, **dict.fromkeys(FIGURES, 0.3)}


@dataclass(frozen=True)
class Trail:
    offset: float
    amplitude: float
    wavelength: float
    phase: float
    width: float

    def y_at(self, x: np.ndarray) -> np.ndarray:
        return self.offset + self.amplitude * np.sin(math.tau * x / self.wavelength + self.phase)


@dataclass(frozen=True)
class Forest:
    seed: int
    goal: tuple[float, float]
    trail: Trail
    obstacles: Obstacles
    relief: Relief = field(default_factory=Relief)
    look: Look = Look.SUMMER
    photos: Photos | None = None
    has_walker: bool = False

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Least x, least y, greatest x, greatest y."""
        return -MARGIN, -MARGIN, self.goal[0] + MARGIN, MARGIN

    @property
    def corners(self) -> np.ndarray:
        """Of the backdrop, just outside the bounds, clockwise from the south-west."""
        west, south, east, north = np.add(self.bounds, (-2, -2, 2, 2))
        return np.array([(west, south), (west, north), (east, north), (east, south)])

    def trunks_per_100_m2(self, half_width: float = 5.0) -> float:
        """Counted in the strip along the straight line to the goal."""
        trees = [entry for entry in self.obstacles if entry.kind is Kind.TREE]
        count = sum(0 <= tree.x <= self.goal[0] and abs(tree.y) <= half_width for tree in trees)
        return 100 * count / (self.goal[0] * 2 * half_width)


def generate_forest(
    seed: int,
    distance: float = 20.0,
    trunks_per_100_m2: float = DENSITY,
    look: Look = Look.SUMMER,
    hazards: Collection[Hazard] = (),
    photos: Photos | None = None,
) -> Forest:
    """A forest with trees on the straight line to the goal, and a way round them."""
    if not 5 <= distance <= MAX_DISTANCE:
        raise ValueError(f"the distance must be 5 to {MAX_DISTANCE:g} m, not {distance}")
    if not 0 < trunks_per_100_m2 <= MAX_TRUNKS_PER_100_M2:
        raise ValueError(f"the density must be above 0 and at most {MAX_TRUNKS_PER_100_M2:g}")
    if Hazard.GULLY in hazards and distance < LEAST_FOR_GULLY:
        raise ValueError(f"a gully needs a distance of at least {LEAST_FOR_GULLY:g} m")
    if distance > LONG and {*hazards} - {Hazard.GULLY, Hazard.WALKER}:
        raise ValueError(f"ditches, ledges and limbs seldom leave a way of over {LONG:g} m")
    # With dice of their own, hazards leave a seed's forest as it is without them, if there is room.
    rng, extra = np.random.default_rng(seed), np.random.default_rng([seed, 5])
    for _ in range(ATTEMPTS):
        forest = _plant(seed, distance, trunks_per_100_m2, rng)
        if forest.trunks_per_100_m2() < trunks_per_100_m2:
            continue
        obstacles = with_hazards(forest.obstacles, distance, hazards, extra)
        if photos and photos.animals:
            obstacles = with_animals(obstacles, distance, extra)
        if obstacles.leave_a_way(forest.goal, PASSAGE_RADIUS):
            relief = (
                Relief.gully(rng, distance / 2) if Hazard.GULLY in hazards else Relief.random(rng)
            )
            relief = replace(relief, bearing=0.0) if distance > LONG else relief
            walker = Hazard.WALKER in hazards
            return Forest(seed, forest.goal, forest.trail, obstacles, relief, look, photos, walker)
    raise ValueError(f"seed {seed} gave no passable forest at {trunks_per_100_m2} trunks/100 m²")


def _plant(seed: int, distance: float, trunk_density: float, rng: np.random.Generator) -> Forest:
    trail = Trail(
        offset=rng.choice([-1, 1]) * rng.uniform(2.0, 3.5),
        amplitude=rng.uniform(1.5, 3.0),
        wavelength=rng.uniform(22, 36),
        phase=rng.uniform(0, math.tau),
        width=rng.uniform(1.2, 1.9),
    )
    trail_xs = np.arange(-MARGIN, distance + MARGIN, 0.25)
    trail_points = np.column_stack([trail_xs, trail.y_at(trail_xs)])
    ends = np.array([(0.0, 0.0), (distance, 0.0)])
    on_line = np.linspace(0, distance, max(2, round(distance / LINE_TREE_SPACING)) + 1)[1:-1]
    placed = [
        Obstacle(Kind.TREE, x + rng.uniform(-0.4, 0.4), *rng.uniform((-0.15, 0.15), (0.15, 0.3)))
        for x in on_line
    ]
    area = (distance + 2 * MARGIN) * 2 * MARGIN
    others = UNDERGROWTH_PER_100_M2 | PUDDLES_AND_FIGURES_PER_100_M2
    for kind, density in {Kind.TREE: trunk_density, **others}.items():
        wanted = len(placed) + round(density * area / 100)
        while len(placed) < wanted:
            x, y = rng.uniform((-MARGIN, -MARGIN), (distance + MARGIN, MARGIN))
            size = rng.uniform(*RADII[kind]), rng.uniform(*LENGTHS.get(kind, (0, 0)))
            camouflaged = kind in FIGURES and rng.random() < 0.5
            new = Obstacle(kind, x, y, *size, rng.uniform(0, math.tau), camouflaged)
            neighbours = np.array([(entry.x, entry.y) for entry in placed])
            if (
                new.distance(ends).min() > CLEARING_RADIUS
                and (kind in FIGURES or new.distance(trail_points).min() > trail.width / 2)
                and new.distance(neighbours).min() > 0.6
            ):
                placed.append(new)
    return Forest(seed, (distance, 0.0), trail, Obstacles(placed))
