"""A user's photographs, as a forest's textures and as the people and animals in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from scipy import ndimage
from scipy.spatial.transform import Rotation

from afrda_simulation.obstacles import Kind, Obstacle
from afrda_simulation.scenery.mesh import Mesh, sheet
from afrda_simulation.scenery.textures import verged

SIDE = 512  # pixels of a texture
FLOOR_REPEATS = 4  # of a photograph, along one tile of the floor
UPRIGHT = 2.0  # times as tall as wide; a person who is less so crouches
TALLEST = 1.9
ROWS = 40  # of a cut-out's mesh

Images = Sequence[np.ndarray]


@dataclass(frozen=True, eq=False)
class Photos:
    """Textures are RGB. Cut-outs are RGBA, and are cropped to what is opaque."""

    ground: Images = ()
    bark: Images = ()
    rock: Images = ()
    people: Images = ()
    animals: Images = ()

    def textures(self, rng: Generator) -> dict[str, np.ndarray]:
        """By material, for those that there are photographs of."""

        def pick(images: Images, repeats: int) -> np.ndarray:
            return _mirrored(images[int(rng.integers(len(images)))], repeats)

        chosen = {}
        if self.ground:
            chosen["floor"] = floor = pick(self.ground, FLOOR_REPEATS)
            tread = cv2.resize(pick(self.ground, 2), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
            verge = cv2.resize(floor[: 2 * SIDE, : 2 * SIDE], (SIDE, SIDE))
            chosen["trail"] = verged(rng, tread, verge)
        if self.bark:
            chosen |= {name: pick(self.bark, 2) for name in ("oak", "pine", "birch", "log")}
        if self.rock:
            chosen["stone"] = pick(self.rock, 2)
        return chosen

    @property
    def cutouts(self) -> dict[str, np.ndarray]:
        """By material."""
        groups = {"person": self.people, "animal": self.animals}
        return {
            f"{name}{at}": one for name, group in groups.items() for at, one in enumerate(group)
        }

    def cutout_for(self, obstacle: Obstacle, rng: Generator) -> tuple[str, Mesh] | None:
        """A material and a mesh as wide as the obstacle, if a photograph has the posture for it."""
        fitting = [
            (name, image)
            for name, image in self.cutouts.items()
            if obstacle.kind in _kinds_shown(name, image)
        ]
        if not fitting:
            return None
        name, image = fitting[rng.integers(len(fitting))]
        width = 2 * obstacle.radius
        if obstacle.kind is Kind.LYING:
            body = _inflated(image, width, obstacle.length + width, obstacle.height)
            on_its_back = Rotation.from_euler("yz", [math.pi / 2, obstacle.yaw]).as_matrix()
            centred = body.placed((0, 0, -(obstacle.length + width) / 2))
            return name, centred.placed((0, 0, obstacle.height / 2), on_its_back)
        body = _inflated(image, width, min(width * _slenderness(image), TALLEST), 0.8 * width)
        return name, body.placed(
            (0, 0, 0), Rotation.from_euler("z", rng.normal(0, 0.4)).as_matrix()
        )


def skin(cutout: np.ndarray) -> np.ndarray:
    """Its colours, spread over what is transparent, which the edge of its mesh shows."""
    nearest = ndimage.distance_transform_edt(cutout[..., 3] < 128, return_indices=True)[1]
    return np.asarray(cutout[*nearest, :3])


def _slenderness(image: np.ndarray) -> float:
    return float(image.shape[0] / image.shape[1])


def _kinds_shown(name: str, image: np.ndarray) -> tuple[Kind, ...]:
    if name.startswith("animal"):
        return (Kind.ANIMAL,)
    return (Kind.PERSON, Kind.LYING) if _slenderness(image) >= UPRIGHT else (Kind.CROUCHING,)


def _mirrored(photograph: np.ndarray, repeats: int) -> np.ndarray:
    """Its middle square, mirrored so that it tiles whether or not the photograph does."""
    side = min(photograph.shape[:2])
    top, left = (np.subtract(photograph.shape[:2], side)) // 2
    square = cv2.resize(photograph[top : top + side, left : left + side], (SIDE, SIDE))
    more = (repeats - 1) * SIDE
    return cv2.copyMakeBorder(square, 0, more, 0, more, cv2.BORDER_REFLECT).astype(np.float32)


def _inflated(cutout: np.ndarray, width: float, height: float, thickness: float) -> Mesh:
    """Its silhouette in the y-z plane, blown up like a balloon, so that depth sees a body."""
    columns = max(round(ROWS * width / height), ROWS // 2)
    opaque = cv2.resize(cutout[..., 3], (columns, ROWS), interpolation=cv2.INTER_AREA)
    inside = np.pad(opaque > opaque.max() // 2, 1).astype(np.uint8)
    inward = cv2.distanceTransform(inside, cv2.DIST_L2, 3)
    bulge = thickness / 2 * np.sqrt(inward / inward.max())
    u, v = np.meshgrid(np.linspace(0, 1, columns + 2), np.linspace(1, 0, ROWS + 2))
    halves = []
    for side in (1, -1):
        points = np.stack([side * bulge, width * (0.5 - u), height * v], axis=-1)[::side]
        half = sheet(points, np.stack([u, v], axis=-1)[::side])
        halves.append(half.only(inside[::side].ravel()[half.triangles].any(axis=1)))
    return Mesh.joined(halves)
