"""What the simulated Husky's camera sees of a few trees."""

from dataclasses import replace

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
