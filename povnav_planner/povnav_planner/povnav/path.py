"""The visual path: the robot-wide strip from the robot to the HOG."""

import math

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.geometry import directions
from povnav_planner.povnav.hog import HorizonGoal

ALONG_THE_PATH = np.linspace(0, 1, 80)[:, None]
_ACROSS = np.array([0, 1, -1])[:, None, None]


def visual_path(
    goal: HorizonGoal, width: float, camera: Camera, navigability: np.ndarray
) -> tuple[tuple[float, float] | None, np.ndarray]:
    """The HOG's pixel, and the outline of the robot-wide strip that leads to it."""
    side = width / 2 * directions(goal.bearing + math.pi / 2)
    pixels, left, right = camera.project(ALONG_THE_PATH * goal.point + _ACROSS * side)
    usable = np.flatnonzero(camera.contains(pixels))
    columns, rows = np.rint(pixels[usable]).astype(int).T
    usable = usable[navigability[rows, columns] == 255]
    if not len(usable):
        return None, np.empty((0, 2))
    shown = slice(max(usable[0] - 1, 0), usable[-1] + 1)
    outline = np.concatenate([left[shown], right[shown][::-1]])
    column, row = pixels[usable[-1]].tolist()
    return (column, row), outline[np.isfinite(outline[:, 0])]
