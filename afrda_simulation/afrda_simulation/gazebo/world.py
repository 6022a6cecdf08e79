"""A forest as an SDF world that refers to local files only."""

import math
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from afrda_simulation.forest import Forest
from afrda_simulation.gazebo.sdf import geometry, system, tag
from afrda_simulation.obstacles import Kind, Obstacle
from afrda_simulation.scenery.assets import Asset, write_assets

WORLD_NAME = "forest"
PHYSICS_STEP = 0.005
LOCKSTEP_PACE = 4  # with no limit, a paused server would spin on a core
CONTACT_TOPIC = "/truth/contacts"
WHITE = (1, 1, 1, 1)


def _visual(asset: Asset) -> Element:
    surface = tag("metal", albedo_map=asset.texture, roughness=1, metalness=0)
    return tag(
        "visual",
        geometry("mesh", uri=asset.mesh),
        tag("material", tag("pbr", surface), ambient=WHITE, diffuse=WHITE, specular=(0, 0, 0, 1)),
        system("Label", label=int(asset.label)),
        name_=asset.name,
        cast_shadows=asset.casts_shadows,
    )


def _collision(name: str, obstacle: Obstacle) -> Element:
    height = obstacle.height
    if obstacle.kind is Kind.LOG:
        shape = geometry("box", size=(obstacle.length, 2 * obstacle.radius, height))
    else:
        shape = geometry("cylinder", radius=obstacle.radius, length=height)
    pose = (obstacle.x, obstacle.y, height / 2, 0, 0, obstacle.yaw)
    return tag("collision", shape, name_=name, pose=pose)


def _obstacles(forest: Forest) -> Element:
    """The sensor is on the obstacles, so that it feels any part of the robot but not the ground."""
    contact = tag("contact", topic=CONTACT_TOPIC)
    link = tag("link", tag("sensor", contact, name_="touch", type_="contact"), name_="link")
    for index, obstacle in enumerate(forest.obstacles):
        name = f"{obstacle.kind}_{index}"
        link.append(_collision(name, obstacle))
        contact.extend(tag("names", collision=name))
    return tag("model", link, name_="obstacles", static=True)


def _daylight(seed: int) -> list[Element]:
    rng = np.random.default_rng([seed, 2])
    azimuth, slant = rng.uniform(0, math.tau), rng.uniform(0.4, 1.0)
    sun, sky = rng.uniform(0.5, 1.1), rng.uniform(0.8, 1.0)
    light = tag(
        "light",
        name_="sun",
        type_="directional",
        cast_shadows=True,
        diffuse=(1, 0.96, 0.86, 1),
        intensity=sun,
        direction=(slant * math.cos(azimuth), slant * math.sin(azimuth), -1),
    )
    scene = tag("scene", ambient=(sky, sky, sky, 1), background=(0.72, 0.83, 0.95, 1), grid=False)
    return [light, scene]


def write_world(forest: Forest, folder: Path, model: Element, real_time: bool = False) -> Path:
    """Write the forest, with this model at the origin, and return the SDF file."""
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    ground = tag("collision", geometry("plane", normal=(0, 0, 1), size=(200, 200)), name_="ground")
    scenery = tag("link", ground, *map(_visual, write_assets(forest, folder)), name_="link")
    pace = 1 if real_time else LOCKSTEP_PACE
    world = tag(
        "world",
        tag(
            "physics",
            name_="physics",
            type_="ignored",
            max_step_size=PHYSICS_STEP,
            real_time_factor=pace,
        ),
        *map(system, ("Physics", "UserCommands", "SceneBroadcaster", "Contact", "Imu")),
        system("Sensors", render_engine="ogre2"),
        *_daylight(forest.seed),
        tag("model", scenery, name_="scenery", static=True),
        _obstacles(forest),
        model,
        name_=WORLD_NAME,
    )
    document = ElementTree.ElementTree(tag("sdf", world, version_="1.10"))
    ElementTree.indent(document)
    path = folder / "forest.sdf"
    document.write(path, encoding="utf-8", xml_declaration=True)
    return path
