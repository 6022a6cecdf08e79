"""Write a forest's meshes and textures."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np

from afrda_simulation.flat.walker import RADIUS
from afrda_simulation.forest import Forest
from afrda_simulation.obstacles import Kind, Obstacle
from afrda_simulation.scenery import textures
from afrda_simulation.scenery.figures import CLOTHS, figure
from afrda_simulation.scenery.looks import PALETTES, Palette
from afrda_simulation.scenery.mesh import Mesh, write_obj
from afrda_simulation.scenery.photos import skin
from afrda_simulation.scenery.shapes import forest_parts

# Their shadows would cost a software renderer much. A crown's lowest tier dapples the ground.
SHADOWLESS = ("backdrop", "needles", "treetop", "tuft", "twigs")
TILE = 35.0  # metres, roughly
BRIGHTENING = (1.05, 1.45)
SCENERY = "scenery"
STRIDES = {"walker_left": 1.0, "walker_still": 0.0, "walker_right": -1.0}  # by model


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


def _photographed(forest: Forest, used: Container[str]) -> dict[str, np.ndarray]:
    if not forest.photos:
        return {}
    cutouts = forest.photos.cutouts
    skins = {name: skin(cutouts[name]) for name in cutouts if name in used}
    return forest.photos.textures(np.random.default_rng([forest.seed, 6])) | skins


def _walker(forest: Forest) -> Iterator[tuple[str, str, Mesh]]:
    walker = Obstacle(Kind.PERSON, 0, 0, RADIUS, camouflaged=bool(forest.seed % 2))
    for model, stride in STRIDES.items() if forest.has_walker else ():
        same_clothes = np.random.default_rng([forest.seed, 8])
        yield from ((model, *part) for part in figure(walker, same_clothes, stride))


def _tiles(mesh: Mesh, forest: Forest) -> Iterator[Mesh]:
    """A long forest comes in pieces, so that the renderer can leave out those not in view."""
    west, _, east, _ = forest.bounds
    seams = np.linspace(west, east, round((east - west) / TILE) + 1)[1:-1]
    tiles = seams.searchsorted(mesh.vertices[mesh.triangles[:, 0], 0])
    for tile in (mesh.only(tiles == one) for one in np.unique(tiles)):
        # Ogre keeps texture coordinates in half precision, so large ones smear the texture.
        yield replace(tile, uvs=tile.uvs - np.floor(tile.uvs.min(axis=0)).clip(0))


def write_assets(forest: Forest, folder: Path) -> dict[str, list[Asset]]:
    """By model. One mesh per material keeps a software renderer's draw calls few."""
    rng = np.random.default_rng([forest.seed, 1])
    parts = [*((SCENERY, *part) for part in forest_parts(forest, rng)), *_walker(forest)]
    meshes: dict[str, dict[str, list[Mesh]]] = defaultdict(lambda: defaultdict(list))
    for model, material, mesh in parts:
        meshes[material][model].append(mesh)
    materials, photographs = _materials(rng, PALETTES[forest.look]), _photographed(forest, meshes)
    for name, photograph in photographs.items():
        label = materials[name][0] if name in materials else Label.FIGURE
        materials[name] = label, photograph / np.mean(BRIGHTENING)
    assets = defaultdict(list)
    for name, (label, texture) in materials.items():
        if name not in meshes:
            continue
        tinted = texture * rng.uniform(*BRIGHTENING) * rng.uniform(0.95, 1.05, 3)
        image = folder / f"{name}.png"
        cv2.imwrite(str(image), tinted.clip(0, 255).astype(np.uint8)[..., ::-1])
        for model, pieces in meshes[name].items():
            for index, tile in enumerate(_tiles(Mesh.joined(pieces), forest)):
                assets[model].append(
                    Asset(name, folder / f"{model}_{name}_{index}.obj", image, label)
                )
                write_obj(assets[model][-1].mesh, tile)
    return assets
