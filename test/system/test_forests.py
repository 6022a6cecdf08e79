import numpy as np
import pytest

from afrda_simulation.gazebo.husky import ROBOT
from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from povnav_planner import Pose


def test_a_ditch_has_square_ends():
    rng = np.random.default_rng(0)
    for _ in range(20):
        ditch = Obstacle(Kind.DITCH, *rng.uniform((-1, -1, 0.2, 0.3, 0), (1, 1, 1, 4, 6)))
        assert ditch.distance(ditch.outline) == pytest.approx(0, abs=1e-9)
        frame, beyond = Pose(ditch.x, ditch.y, ditch.yaw), rng.uniform(-0.1, 1)
        corner_to_corner = (
            (ditch.length + ROBOT.length) / 2 + beyond,
            ditch.radius + ROBOT.width / 2 - 0.15,
        )
        pose = Pose(*frame.to_world(corner_to_corner), ditch.yaw)
        assert Obstacles([ditch]).gap_to(ROBOT, pose) == pytest.approx(beyond, abs=0.01)
        assert Obstacles([ditch]).clearance((ditch.x, ditch.y)) < 0


def test_a_limb_starts_at_its_elevation_and_spares_a_lower_robot():
    limbs = Obstacles([Obstacle(Kind.LIMB, 0, 0, 0.05, 2, elevation=0.6)])
    assert np.unique(limbs.prisms[..., 2]) == pytest.approx([0.6, 0.7])
    assert limbs.below(0.65).gap_to(ROBOT, Pose(0, 0, 0)) < 0
    assert not limbs.below(0.55)
