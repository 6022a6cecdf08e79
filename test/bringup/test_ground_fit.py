import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from afrda_bringup.commands.field.ground_fit import fit_ground
from afrda_simulation.depth_flaws import spoil
from povnav_planner import Camera

LENS = Camera(160, 120, 116, 116, 79.5, 59.5, x=0, y=0, z=0.7, pitch=0.35)


def ground_depth(camera):
    """By the planner's own projection, so that the two must agree on what the angles mean."""
    ahead, left = np.meshgrid(np.geomspace(0.1, 8, 300), np.linspace(-2, 2, 300))
    points = np.column_stack([ahead.ravel(), (left * (ahead + 0.5)).ravel(), 0 * ahead.ravel()])
    pixels = camera.project(points)
    seen = camera.contains(pixels)
    depth = np.zeros((camera.height, camera.width), np.float32)
    columns, rows = pixels[seen].round().astype(int).T
    depth[rows, columns] = (points[seen] - camera.position) @ camera.optical_axes[2]
    return depth


@given(st.floats(0.4, 1.2), st.floats(0.25, 0.7), st.floats(-0.2, 0.2), st.booleans())
def test_the_mount_is_found_through_flaws_and_past_trunks(z, pitch, roll, hangs):
    depth = ground_depth(replace(LENS, z=z, pitch=pitch, roll=roll + math.pi * hangs))
    for columns, distance in ((np.s_[20:40], 2 * z), (np.s_[100:125], 3 * z)):
        trunk = depth[:, columns]
        trunk[(trunk == 0) | (trunk > distance)] = distance
    rng = np.random.default_rng(0)
    fit = fit_ground([spoil(depth, rng, time) for time in range(5, 10)], LENS)
    assert fit.z == pytest.approx(z, abs=0.02) and fit.pitch == pytest.approx(pitch, abs=0.012)
    assert abs(math.remainder(fit.roll - roll - math.pi * hangs, math.tau)) < 0.012


@pytest.mark.parametrize("fisheye", [False, True])
def test_the_lens_is_allowed_for(fisheye):
    camera = replace(LENS, distortion=(-0.15, 0.02, 0, 0), fisheye=fisheye)
    fit = fit_ground([ground_depth(camera)], camera.resized(640, 480))
    assert fit[:3] == pytest.approx((0.7, 0.35, 0), abs=0.008)


def test_a_wall_a_thicket_a_strip_and_darkness_give_no_mount():
    wall = np.full((120, 160), 1.5, np.float32)
    thicket = cv2.resize(np.random.default_rng(0).uniform(1, 4, (30, 40)), (160, 120))
    strip = ground_depth(LENS) * (np.arange(120) > 105)[:, None]
    for depth, why in ((wall, "flat"), (thicket, "flat"), (strip, "patch"), (0 * wall, "nothing")):
        with pytest.raises(ValueError, match=why):
            fit_ground([depth], LENS)
