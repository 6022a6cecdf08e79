"""Write a forest's meshes and textures."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np

from afrda_simulation.forest import Forest
from afrda_simulation.scenery import textures
from afrda_simulation.scenery.mesh import Mesh, write_obj
from afrda_simulation.scenery.shapes import forest_parts


class Label(IntEnum):
    """What the segmentation camera reports."""

    SKY = 0
    FLOOR = 1
    TRAIL = 2
    TREE = 3
    BUSH = 4
    ROCK_OR_LOG = 5


@dataclass(frozen=True)
class Asset:
    name: str
    mesh: Path
    texture: Path
    label: Label

    @property
    def casts_shadows(self) -> bool:
        return self.label not in (Label.FLOOR, Label.TRAIL) and self.name != "backdrop"


def _materials(rng: np.random.Generator) -> dict[str, tuple[Label, np.ndarray]]:
    return {
        "floor": (Label.FLOOR, textures.forest_floor(rng, grassiness=rng.uniform(-0.9, 0.9))),
        "tuft": (Label.FLOOR, np.add(textures.foliage(rng, textures.GRASS), (24, 26, 8))),
        "trail": (Label.TRAIL, textures.trail(rng)),
        "oak": (Label.TREE, textures.bark(rng, (112, 98, 82))),
        "pine": (Label.TREE, textures.bark(rng, (128, 90, 64))),
        "birch": (Label.TREE, textures.birch_bark(rng)),
        "crown": (Label.TREE, textures.foliage(rng, textures.LEAVES)),
        "needles": (Label.TREE, textures.foliage(rng, textures.NEEDLES)),
        "backdrop": (Label.TREE, textures.distant_forest(rng)),
        "bush": (Label.BUSH, textures.foliage(rng, textures.LEAVES)),
        "stone": (Label.ROCK_OR_LOG, textures.stone(rng)),
        "log": (Label.ROCK_OR_LOG, textures.bark(rng, (106, 86, 66))),
    }


def write_assets(forest: Forest, folder: Path) -> list[Asset]:
    """One mesh per material, which keeps a software renderer's draw calls few."""
    rng = np.random.default_rng([forest.seed, 1])
    meshes: dict[str, list[Mesh]] = defaultdict(list)
    for material, mesh in forest_parts(forest, rng):
        meshes[material].append(mesh)
    assets = []
    for name, (label, texture) in _materials(rng).items():
        if name in meshes:
            asset = Asset(name, folder / f"{name}.obj", folder / f"{name}.png", label)
            write_obj(asset.mesh, meshes[name])
            tinted = texture * rng.uniform(1.05, 1.45) * rng.uniform(0.95, 1.05, 3)
            cv2.imwrite(str(asset.texture), tinted.clip(0, 255).astype(np.uint8)[..., ::-1])
            assets.append(asset)
    return assets
