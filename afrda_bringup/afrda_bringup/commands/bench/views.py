"""Frames to time things on: open forest floor in perspective, so that the planner drives."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from afrda_simulation.depth_flaws import spoil
from afrda_simulation.scenery.looks import PALETTES, Look
from afrda_simulation.scenery.textures import forest_floor
from povnav_planner import Camera

SIZE = WIDTH, HEIGHT = 640, 480
DISTINCT = 31  # a prime, so that dropping every nth frame does not look like a frozen camera
SKY = (200, 220, 255)


def floor_views(size: tuple[int, int]) -> Iterator[np.ndarray]:
    """The floor passes once, and the first view follows on from the last."""
    grassy = replace(PALETTES[Look.SUMMER], grassiness=(0.5, 0.5))
    floor = forest_floor(np.random.default_rng(0), grassy)[:1024, :1024].astype(np.uint8)
    in_view = np.array([(0, 0), (1, 0), (0.7, 1), (0.3, 1)]) * len(floor)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size
    warp = cv2.getPerspectiveTransform(in_view.astype(np.float32), corners.astype(np.float32))
    for index in range(DISTINCT):
        view = cv2.warpPerspective(np.roll(floor, len(floor) * index // DISTINCT, 0), warp, size)
        view[: size[1] // 8] = SKY  # a view of nothing but ground would get a second opinion
        yield view


def floor_millimetres(camera: Camera) -> np.ndarray:
    """A depth camera's flawed image of level ground."""
    slopes = (np.arange(camera.height) - camera.cy) / camera.fy
    _, down, forward = camera.optical_axes[:, 2]
    metres = camera.z / np.maximum(-(slopes * down + forward), 1e-3)
    exact = np.tile(metres[:, None], camera.width).astype(np.float32)
    return (1000 * spoil(exact, np.random.default_rng(0))).astype("<u2")
