"""Write a forest's meshes and textures."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np

from afrda_simulation.forest import Forest
from afrda_simulation.scenery import textures
from afrda_simulation.scenery.figures import CLOTHS
from afrda_simulation.scenery.looks import PALETTES, Palette
from afrda_simulation.scenery.mesh import Mesh, write_obj
from afrda_simulation.scenery.shapes import forest_parts

# Their shadows would cost a software renderer much. A crown's lowest tier dapples the ground.
SHADOWLESS = ("backdrop", "needles", "treetop", "tuft", "twigs")


class Label(IntEnum):
    """What the segmentation camera reports."""

    SKY = 0
    FLOOR = 1
    TRAIL = 2
    TREE = 3
    BUSH = 4
    ROCK_OR_LOG = 5
    PUDDLE = 6
    FIGURE = 7


@dataclass(frozen=True)
class Asset:
    name: str
    mesh: Path
    texture: Path
    label: Label

    @property
    def casts_shadows(self) -> bool:
        flat = (Label.FLOOR, Label.TRAIL, Label.PUDDLE)
        return self.label not in flat and self.name not in SHADOWLESS


def _materials(rng: np.random.Generator, palette: Palette) -> dict[str, tuple[Label, np.ndarray]]:
    return {
        "floor": (Label.FLOOR, textures.forest_floor(rng, palette)),
        "tuft": (Label.FLOOR, np.add(textures.foliage(rng, palette.grass), (24, 26, 8))),
        "trail": (Label.TRAIL, textures.trail(rng, palette)),
        "oak": (Label.TREE, textures.bark(rng, (112, 98, 82))),
        "pine": (Label.TREE, textures.bark(rng, (128, 90, 64))),
        "birch": (Label.TREE, textures.birch_bark(rng)),
        "crown": (Label.TREE, textures.foliage(rng, palette.leaves)),
        "needles": (Label.TREE, textures.foliage(rng, textures.NEEDLES)),
        "backdrop": (Label.TREE, textures.distant_forest(rng, palette)),
        "bush": (Label.BUSH, textures.foliage(rng, palette.leaves)),
        "stone": (Label.ROCK_OR_LOG, textures.stone(rng)),
        "log": (Label.ROCK_OR_LOG, textures.bark(rng, (106, 86, 66))),
        "mud": (Label.PUDDLE, textures.mud(rng)),
        "water": (Label.PUDDLE, textures.water(rng, palette)),
        **{name: (Label.FIGURE, textures.cloth(rng, colour)) for name, colour in CLOTHS.items()},
        "twigs": (Label.BUSH, textures.foliage(rng, palette.leaves)),
        "treetop": (Label.TREE, textures.foliage(rng, palette.leaves)),
    }


def write_assets(forest: Forest, folder: Path) -> list[Asset]:
    """One mesh per material, which keeps a software renderer's draw calls few."""
    rng = np.random.default_rng([forest.seed, 1])
    meshes: dict[str, list[Mesh]] = defaultdict(list)
    for material, mesh in forest_parts(forest, rng):
        meshes[material].append(mesh)
    assets = []
    for name, (label, texture) in _materials(rng, PALETTES[forest.look]).items():
        if name in meshes:
            asset = Asset(name, folder / f"{name}.obj", folder / f"{name}.png", label)
            write_obj(asset.mesh, meshes[name])
            tinted = texture * rng.uniform(1.05, 1.45) * rng.uniform(0.95, 1.05, 3)
            cv2.imwrite(str(asset.texture), tinted.clip(0, 255).astype(np.uint8)[..., ::-1])
            assets.append(asset)
    return assets
