"""The visual path: the robot-wide strip from the robot to the HOG."""

import math

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.geometry import directions
from povnav_planner.povnav.hog import HorizonGoal

ALONG_THE_PATH = np.linspace(0, 1, 80)[:, None]


def visual_path(
    goal: HorizonGoal, width: float, camera: Camera, navigability: np.ndarray
) -> tuple[tuple[float, float] | None, np.ndarray]:
    """The HOG's pixel, and the outline of the robot-wide strip that leads to it."""
    centres = ALONG_THE_PATH * goal.point
    pixels = camera.project(centres)
    usable = np.flatnonzero(camera.contains(pixels))
    columns, rows = np.rint(pixels[usable]).astype(int).T
    usable = usable[navigability[rows, columns] == 255]
    if not len(usable):
        return None, np.empty((0, 2))
    side = width / 2 * directions(goal.bearing + math.pi / 2)
    centres = centres[max(usable[0] - 1, 0) : usable[-1] + 1]
    outline = camera.project(np.vstack([centres + side, centres[::-1] - side]))
    column, row = pixels[usable[-1]].tolist()
    return (column, row), outline[np.isfinite(outline[:, 0])]
