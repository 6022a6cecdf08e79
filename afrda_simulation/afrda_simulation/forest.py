"""Where everything stands in a seeded forest. The robot starts at the origin, facing +x."""

import math
from dataclasses import dataclass

import numpy as np

from afrda_simulation.obstacles import Kind, Obstacle, Obstacles

MARGIN = 14.0  # metres of forest round the straight line from start to goal
CLEARING_RADIUS = 1.8
PASSAGE_RADIUS = 0.8  # a Husky's turning circle, with 0.2 m to spare
LINE_TREE_SPACING = 5.0
MAX_DISTANCE = 50.0
MAX_TRUNKS_PER_100_M2 = 20.0
ATTEMPTS = 50


RADII = {
    Kind.TREE: (0.08, 0.35),
    Kind.BUSH: (0.3, 0.7),
    Kind.ROCK: (0.18, 0.45),
    Kind.LOG: (0.11, 0.2),
}
UNDERGROWTH_PER_100_M2 = {Kind.BUSH: 2.0, Kind.ROCK: 0.9, Kind.LOG: 0.6}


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

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Least x, least y, greatest x, greatest y."""
        return -MARGIN, -MARGIN, self.goal[0] + MARGIN, MARGIN

    def trunks_per_100_m2(self, half_width: float = 5.0) -> float:
        """Counted in the strip along the straight line to the goal."""
        trees = [entry for entry in self.obstacles if entry.kind is Kind.TREE]
        count = sum(0 <= tree.x <= self.goal[0] and abs(tree.y) <= half_width for tree in trees)
        return 100 * count / (self.goal[0] * 2 * half_width)


def generate_forest(seed: int, distance: float = 20.0, trunks_per_100_m2: float = 7.0) -> Forest:
    """A forest with trees on the straight line to the goal, and a way round them."""
    if not 5 <= distance <= MAX_DISTANCE:
        raise ValueError(f"the distance must be 5 to {MAX_DISTANCE:g} m, not {distance}")
    if not 0 < trunks_per_100_m2 <= MAX_TRUNKS_PER_100_M2:
        raise ValueError(f"the density must be above 0 and at most {MAX_TRUNKS_PER_100_M2:g}")
    rng = np.random.default_rng(seed)
    for _ in range(ATTEMPTS):
        forest = _plant(seed, distance, trunks_per_100_m2, rng)
        dense_enough = forest.trunks_per_100_m2() >= trunks_per_100_m2
        if dense_enough and forest.obstacles.leave_a_way(forest.goal, PASSAGE_RADIUS):
            return forest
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
    for kind, density in {Kind.TREE: trunk_density, **UNDERGROWTH_PER_100_M2}.items():
        wanted = len(placed) + round(density * area / 100)
        while len(placed) < wanted:
            x, y = rng.uniform((-MARGIN, -MARGIN), (distance + MARGIN, MARGIN))
            length = rng.uniform(1.2, 3.0) if kind is Kind.LOG else 0.0
            new = Obstacle(kind, x, y, rng.uniform(*RADII[kind]), length, rng.uniform(0, math.pi))
            neighbours = np.array([(entry.x, entry.y) for entry in placed])
            if (
                new.distance(ends).min() > CLEARING_RADIUS
                and new.distance(trail_points).min() > trail.width / 2
                and new.distance(neighbours).min() > 0.6
            ):
                placed.append(new)
    return Forest(seed, (distance, 0.0), trail, Obstacles(placed))
