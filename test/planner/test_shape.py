"""What depth adds to the mask."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afrda_simulation.depth_flaws import spoil
from afrda_simulation.flat.renderer import Renderer
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.gazebo.husky import CAMERA, ROBOT
from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from povnav_planner import Planner, Pose, Tilt
from povnav_planner.geometry import LEVEL
from support.views import ORIGIN, view

RENDERER = Renderer(CAMERA, ROBOT)
FLAT, OPEN, NO_DEPTH = Terrain(), view(), np.zeros((48, 64), np.float32)
BUMPER = ROBOT.length / 2


def depth_of(*obstacles, terrain=FLAT, pose=ORIGIN, tilt=LEVEL):
    return RENDERER.depth.render(Obstacles(obstacles), terrain, pose, tilt)


def free_to(depth, mask=OPEN, robot=ROBOT, **others):
    """How far ahead of the robot's centre the way is open."""
    planner = Planner(CAMERA, robot)
    planner.set_goal(20, 0)
    return planner.step(mask, ORIGIN, 0.0, depth=depth, **others).proximity + BUMPER


def across(kind, x, radius, **size):
    return Obstacle(kind, x, 0, radius, 3, math.pi / 2, **size)


@given(st.floats(0.4, 6), st.floats(0.2, 1.5), st.floats(1.3, 2), st.integers(0, 99))
def test_the_way_ends_at_the_brink_of_a_ditch(width, deep, brink, seed):
    ditch, rng = (
        across(Kind.DITCH, brink + width / 2, width / 2, depth=deep),
        np.random.default_rng(seed),
    )
    nearest = min(free_to(spoil(depth_of(ditch), rng)) for _ in range(3))
    assert brink - 0.25 < nearest < brink + 0.02


@pytest.mark.parametrize(
    ("elevation", "mast", "blocks"), [(0.2, 1, True), (0.95, 1, True), (0.95, 0.8, False)]
)
def test_a_limb_blocks_where_it_hangs_if_it_is_below_the_mast(elevation, mast, blocks):
    limb, robot = across(Kind.LIMB, 3, 0.05, elevation=elevation), replace(ROBOT, mast_height=mast)
    assert free_to(depth_of(limb), robot=robot) == pytest.approx(2.9 if blocks else 6, abs=0.1)


@pytest.mark.parametrize(
    ("height", "cost", "blocks"),
    [(0.1, 0, False), (0.24, 0, True), (0.24, 128, False), (0.4, 128, True)],
)
def test_grass_may_stand_higher_than_anything_else(height, cost, blocks):
    hump = depth_of(across(Kind.LOG, 1.8, height / 2))
    assert (free_to(hump, cost=np.full_like(OPEN, cost)) < 2) == blocks


@pytest.mark.parametrize(
    ("degrees", "pitch", "blocks"),
    [(14, 0, False), (-14, 0, False), (28, 0, True), (-30, 0, True), (12, -0.24, True)],
)
def test_ground_steeper_than_the_tilt_limit_blocks_from_where_it_begins(degrees, pitch, blocks):
    """The slope is against the robot, which may itself be climbing."""
    bank = Terrain.bank(1.4, 4, math.radians(degrees))
    mask = RENDERER.render(Obstacles().prisms, bank, ORIGIN, LEVEL)
    ends = free_to(depth_of(terrain=bank), mask, tilt=Tilt(0, pitch))
    assert ends == pytest.approx(1.4, abs=0.15) if blocks else ends > 4


@pytest.mark.parametrize("degrees", [-10, 10])
@pytest.mark.parametrize("kind", [Kind.TREE, Kind.PUDDLE])
def test_what_the_mask_blocks_on_a_slope_is_at_its_true_range(kind, degrees):
    bank, thing = Terrain.bank(0.6, 9, math.radians(degrees)), Obstacle(kind, 2.8, 0, 0.3)
    mask = RENDERER.render(Obstacles([thing]).prisms, bank, ORIGIN, LEVEL)
    assert free_to(depth_of(thing, terrain=bank), mask) == pytest.approx(2.45, abs=0.15)
    assert free_to(None, mask) != pytest.approx(2.45, abs=0.5)


@pytest.mark.parametrize("shore", [2, 3])
@pytest.mark.parametrize("stretch", [0, 1.15, 3], ids=["no depth", "its bed", "a reflection"])
def test_water_blocks_from_its_shore_whatever_depth_sees_in_it(shore, stretch):
    pond = Obstacles([Obstacle(Kind.PUDDLE, shore + 0.5, 0, 0.5)])
    mask = RENDERER.render(pond.prisms, FLAT, ORIGIN, LEVEL)
    depth = cv2.resize(np.fmin(depth_of(), 30), mask.shape[::-1])
    depth[mask == 0] *= stretch
    assert free_to(depth, mask) == pytest.approx(shore - 0.05, abs=0.1)


@settings(max_examples=25)
@given(
    st.integers(0, 2**32),
    st.floats(0, 20),
    st.sampled_from([0, math.nan, math.inf]),
    st.floats(0, 0.02),
)
def test_flaws_never_block_clear_ground(seed, time, unknown, noise):
    rng, exact = np.random.default_rng(seed), cv2.resize(np.fmin(depth_of(), 30), (640, 480))
    depth = spoil(exact, rng, time)
    depth += np.float32(noise) * depth**2 * rng.standard_normal(depth.shape, np.float32)
    assert free_to(np.where(depth > 0, depth, np.float32(unknown))) > 4


@pytest.mark.parametrize(
    "thing",
    [across(Kind.DITCH, 2, 0.2, depth=0.5), across(Kind.LIMB, 3, 0.05, elevation=0.9)],
    ids=["ditch", "limb"],
)
def test_only_depth_that_would_show_it_clears_what_depth_found(thing):
    planner, stamps = Planner(CAMERA, ROBOT), iter(np.arange(0, 99, 0.1))

    def marks_after(depth, frames, pose=ORIGIN):
        for _ in range(frames):
            planner.step(OPEN, pose, next(stamps), depth=depth)
        points = planner.memory.obstacles_within(ORIGIN, 4)
        return np.count_nonzero((np.abs(points[:, 1]) < 0.3) & (thing.distance(points) < 0.1))

    assert marks_after(depth_of(thing), 5)
    assert marks_after(NO_DEPTH, 15)
    assert marks_after(None, 15)
    # Too far for the ditch to show, and so near that the limb is above the image.
    elsewhere = Pose(-1.2 if thing.kind is Kind.DITCH else 1.4, 0, 0)
    assert marks_after(depth_of(thing, pose=elsewhere), 15, elsewhere)
    assert not marks_after(depth_of(across(Kind.WALL, 8, 0.1)), 20)


def test_depth_in_millimetres_is_refused():
    with pytest.raises(ValueError, match="float32 metres"):
        free_to(NO_DEPTH.astype(np.uint16))


@pytest.mark.parametrize("deep", [0.45, 1.2])
def test_the_floor_below_a_ledge_is_no_ground_though_the_brink_is_below_the_image(deep):
    assert free_to(depth_of(across(Kind.DITCH, 4.8, 4, depth=deep))) < 1


def test_flying_pixels_at_the_rim_of_a_post_seldom_mark_the_ground_behind_it():
    rng, marked = np.random.default_rng(0), 0
    for x, y in rng.uniform((1, -0.4), (2, 0.4), (100, 2)):
        post, planner = Obstacle(Kind.TREE, x, y, 0.075), Planner(CAMERA, ROBOT)
        mask = RENDERER.render(Obstacles([post]).prisms, FLAT, ORIGIN, LEVEL)
        planner.step(mask, ORIGIN, 0.0, depth=spoil(depth_of(post), rng))
        horizon = planner.horizon
        by_depth = horizon.ends[np.isfinite(horizon.unmasked_height)]
        marked += horizon.hollow.any() or (post.distance(by_depth) > 0.2).any()
    assert marked < 5
