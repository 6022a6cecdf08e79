"""A forest as an SDF world that refers to local files only."""

import cmath
import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from afrda_simulation.forest import Forest
from afrda_simulation.gazebo.sdf import geometry, system, tag
from afrda_simulation.gazebo.setting import Setting
from afrda_simulation.obstacles import Kind, Obstacle
from afrda_simulation.relief import Relief
from afrda_simulation.scenery.assets import SCENERY, Asset, write_assets
from afrda_simulation.scenery.looks import PALETTES
from povnav_planner.geometry import directions

WORLD_NAME = "forest"
PHYSICS_STEP = 0.025  # a paused server also wakes once a step
LOCKSTEP_PACE = 2  # with no limit, a paused server would spin on a core
CONTACT_TOPIC = "/truth/contacts"
WHITE = (1, 1, 1, 1)
GROUND_DEPTH = 0.5
OFFSTAGE = (0, 0, -200)  # out of every camera's range


def _visual(asset: Asset) -> Element:
    surface = tag("metal", albedo_map=asset.texture, roughness=1, metalness=0)
    return tag(
        "visual",
        geometry("mesh", uri=asset.mesh),
        tag("material", tag("pbr", surface), ambient=WHITE, diffuse=WHITE, specular=(0, 0, 0, 1)),
        system("Label", label=int(asset.label)),
        name_=asset.mesh.stem,
        cast_shadows=asset.casts_shadows,
    )


def named_obstacles(forest: Forest) -> dict[str, Obstacle]:
    return {f"{one.kind}_{index}": one for index, one in enumerate(forest.obstacles)}


def _collision(name: str, obstacle: Obstacle, relief: Relief) -> Element:
    height, centre = obstacle.height - obstacle.elevation, np.array([obstacle.x, obstacle.y])
    half = obstacle.length / 2 * directions(obstacle.yaw)
    tail, head = relief.height([centre - half, centre + half])
    if obstacle.length:
        ends = 2 * obstacle.radius if obstacle.kind is Kind.LYING else 0
        shape = geometry("box", size=(obstacle.length + ends, 2 * obstacle.radius, height))
    else:
        shape = geometry("cylinder", radius=obstacle.radius, length=height)
    middle, pitch = (
        (tail + head + height) / 2 + obstacle.elevation,
        math.atan2(tail - head, obstacle.length),
    )
    return tag("collision", shape, name_=name, pose=(*centre, middle, 0, pitch, obstacle.yaw))


def _ground(forest: Forest) -> Iterator[Element]:
    """A tilted box under each strip of the relief. Ditches are the referee's to judge."""
    bearing, across = forest.relief.bearing, forest.relief.across(forest.corners)
    seams, heights = forest.relief.profile_under(forest.corners)
    for index, (start, end) in enumerate(itertools.pairwise(seams + 1j * heights)):
        length, rise = cmath.polar(end - start)
        centre = (start + end) / 2 - 1j * cmath.rect(GROUND_DEPTH / 2, rise)
        place = complex(centre.real, across.mean()) * cmath.rect(1, bearing)
        pose = (place.real, place.imag, centre.imag, 0, -rise, bearing)
        box = geometry("box", size=(length, np.ptp(across), GROUND_DEPTH))
        yield tag("collision", box, name_=f"ground_{index}", pose=pose)


def _obstacles(forest: Forest) -> Element:
    """The sensor is on the obstacles, so that it feels any part of the robot but not the ground."""
    contact = tag("contact", topic=CONTACT_TOPIC)
    link = tag("link", tag("sensor", contact, name_="touch", type_="contact"), name_="link")
    solid = set(forest.obstacles.solid)
    for name, obstacle in named_obstacles(forest).items():
        if obstacle in solid:
            link.append(_collision(name, obstacle, forest.relief))
            contact.extend(tag("names", collision=name))
    return tag("model", link, name_="obstacles", static=True)


def _daylight(forest: Forest) -> list[Element]:
    rng, palette = np.random.default_rng([forest.seed, 2]), PALETTES[forest.look]
    azimuth, slant = rng.uniform(0, math.tau), rng.uniform(*palette.sun_slant)
    sun, skylight = rng.uniform(*palette.sun), rng.uniform(*palette.skylight)
    light = tag(
        "light",
        name_="sun",
        type_="directional",
        cast_shadows=not palette.overcast,
        diffuse=(*palette.sun_colour, 1),
        intensity=sun,
        direction=(slant * math.cos(azimuth), slant * math.sin(azimuth), -1),
    )
    ambient = (*(skylight * channel for channel in palette.skylight_colour), 1)
    scene = tag("scene", ambient=ambient, background=(*palette.sky, 1), grid=False)
    return [light, scene]


def write_world(forest: Forest, folder: Path, model: Element, real_time: bool = False) -> Path:
    """Write the forest, with this model at the origin, and return the SDF file."""
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    links = {
        name: tag("link", *map(_visual, assets), name_="link")
        for name, assets in write_assets(forest, folder).items()
    }
    scenery = links.pop(SCENERY)
    scenery.extend(_ground(forest))
    pace = 1 if real_time else LOCKSTEP_PACE
    for_viewers = ["SceneBroadcaster"] if real_time else []
    world = tag(
        "world",
        tag(
            "physics",
            name_="physics",
            type_="ignored",
            max_step_size=PHYSICS_STEP,
            real_time_factor=pace,
        ),
        *map(system, ("Physics", "UserCommands", "Contact", "Imu", *for_viewers)),
        system("Sensors", render_engine="ogre2"),
        *_daylight(forest),
        tag("model", scenery, name_=SCENERY, static=True),
        *(
            tag("model", link, name_=name, static=True, pose=(*OFFSTAGE, 0, 0, 0))
            for name, link in links.items()
        ),
        _obstacles(forest),
        model,
        name_=WORLD_NAME,
    )
    document = ElementTree.ElementTree(tag("sdf", world, version_="1.10"))
    ElementTree.indent(document)
    path = folder / "forest.sdf"
    document.write(path, encoding="utf-8", xml_declaration=True)
    Setting(forest.seed, forest.relief, forest.has_walker).write(path)
    return path
