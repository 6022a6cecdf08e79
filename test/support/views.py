"""What the simulated Husky's camera sees of a few trees."""

from dataclasses import replace

import numpy as np

from afrda_simulation.flat.renderer import Renderer
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.gazebo.husky import CAMERA, ROBOT
from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from povnav_planner import Pose
from povnav_planner.geometry import LEVEL

ORIGIN = Pose(0, 0, 0)
LEVEL_CAMERA = replace(CAMERA, pitch=0.0)


def view(*trees, pose=ORIGIN, camera=CAMERA, robot=ROBOT, tilt=LEVEL):
    prisms = Obstacles(Obstacle(Kind.TREE, *tree) for tree in trees).prisms
    return Renderer(camera, robot).render(prisms, Terrain(), pose, tilt)


def ground_depth(camera, wall=np.inf):
    """Of level ground, and of a wall across it, so many metres ahead of the robot's centre."""
    rows, columns = np.mgrid[: camera.height, : camera.width]
    slopes = (columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy, np.ones(rows.shape)
    forward, _, up = np.tensordot(camera.optical_axes.T, slopes, 1)
    ground = np.where(up < -0.03, camera.z / np.maximum(-up, 0.03), np.inf)
    return np.minimum(ground, (wall - camera.x) / forward).astype(np.float32)
