"""People who stand, crouch, lie or walk, as limbs between joints."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from afrda_simulation.obstacles import Kind, Obstacle
from afrda_simulation.scenery.looks import Colour
from afrda_simulation.scenery.mesh import Mesh, lathe

BRIGHT: dict[str, Colour] = {"orange": (215, 100, 24), "red": (160, 36, 36), "blue": (44, 66, 128)}
DRAB: dict[str, Colour] = {"green": (66, 82, 46), "brown": (92, 70, 46)}
CLOTHS = BRIGHT | DRAB | {"skin": (186, 140, 112), "boots": (36, 32, 30)}

# The left side's joints, facing +x, in units of the obstacle's radius.
JOINTS = ("toe", "ankle", "knee", "hip", "shoulder", "elbow", "hand", "neck", "crown")
POSES = {
    Kind.PERSON: [
        (0.55, 0.42, 0.15),
        (-0.15, 0.36, 0.2),
        (0.05, 0.34, 1.8),
        (-0.05, 0.24, 3.4),
        (0.0, 0.36, 5.1),
        (-0.1, 0.8, 4.2),
        (0.15, 0.78, 3.2),
        (0.05, 0.0, 5.9),
        (0.05, 0.0, 6.15),
    ],
    Kind.CROUCHING: [
        (0.3, 0.5, 0.12),
        (-0.2, 0.42, 0.16),
        (0.55, 0.5, 1.0),
        (-0.55, 0.2, 0.6),
        (0.1, 0.28, 1.8),
        (0.45, 0.62, 1.3),
        (0.8, 0.2, 0.9),
        (0.35, 0.0, 2.3),
        (0.42, 0.0, 2.42),
    ],
    Kind.LYING: [
        (-2.85, 0.5, 0.7),
        (-2.8, 0.42, 0.22),
        (-1.4, 0.4, 0.3),
        (0.0, 0.24, 0.45),
        (1.7, 0.34, 0.45),
        (0.9, 0.8, 0.2),
        (0.0, 0.8, 0.2),
        (2.45, 0.0, 0.38),
        (2.7, 0.0, 0.38),
    ],
}
# Two joints, what covers the limb between them, and its radius in metres.
LIMBS = [
    ("toe", "ankle", "boots", 0.05),
    ("ankle", "knee", "trousers", 0.065),
    ("knee", "hip", "trousers", 0.085),
    ("hip", "shoulder", "jacket", 0.125),
    ("shoulder", "elbow", "jacket", 0.055),
    ("elbow", "hand", "jacket", 0.045),
    ("neck", "crown", "skin", 0.095),
]
# How far forward each joint of the leading side is in a full stride. The arm swings back.
STRIDE = np.outer([1.1, 1.1, 0.7, 0, 0, -0.3, -0.7, 0, 0], (1, 0, 0))


def _capsule(rng: Generator, start: np.ndarray, end: np.ndarray, radius: float) -> Mesh:
    length = float(np.linalg.norm(end - start))
    cap = radius * np.array([1, 0.7, 0])
    radii = radius * np.array([0.01, 0.7, 1, 1, 0.7, 0.01])
    upright = lathe(rng, radii, [*-cap, *(length + cap[::-1])], 8, 0.05, 0.6)
    return upright.placed(start, Rotation.align_vectors(end - start, (0, 0, 1))[0].as_matrix())


def figure(person: Obstacle, rng: Generator, stride: float = 0.0) -> Iterator[tuple[str, Mesh]]:
    """A stride of 1 has the left foot forward, and one of -1 the right."""
    jackets, trousers = (DRAB, [*DRAB]) if person.camouflaged else (BRIGHT, ["blue", "boots"])
    worn = {"jacket": str(rng.choice([*jackets])), "trousers": str(rng.choice(trousers))}
    turn = Rotation.from_euler("z", person.yaw)
    for side in (1, -1):
        posture = np.multiply(POSES[person.kind], (1, side, 1)) + side * stride * STRIDE
        places = turn.apply(posture * person.radius)
        joints = dict(zip(JOINTS, places, strict=True))
        for start, end, cover, radius in LIMBS:
            yield worn.get(cover, cover), _capsule(rng, joints[start], joints[end], radius)
