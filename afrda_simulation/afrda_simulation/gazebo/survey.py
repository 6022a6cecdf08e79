"""Labelled views of a forest from scattered camera poses, for training."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from afrda_simulation.forest import Forest
from afrda_simulation.gazebo import husky
from afrda_simulation.gazebo.sdf import tag
from afrda_simulation.gazebo.server import Lockstep, pixels_of, server_command
from afrda_simulation.gazebo.world import write_world

RGB_TOPIC, LABEL_TOPIC = "/rig/rgb", "/rig/truth/labels_map"
CLOSE_UP_SHARE, TRAIL_SHARE = 0.5, 0.25


def _random_viewpoint(forest: Forest, rng: np.random.Generator) -> tuple[np.ndarray, float]:
    """Mostly facing an obstacle from close by, or on the trail, whose verge can look like one."""
    low, high = np.add(forest.bounds[:2], 4), np.subtract(forest.bounds[2:], 4)
    while True:
        spot, yaw, choice = rng.uniform(low, high), rng.uniform(-math.pi, math.pi), rng.random()
        if choice < CLOSE_UP_SHARE:
            kind = rng.choice(sorted({one.kind for one in forest.obstacles}))
            of_kind = [one for one in forest.obstacles if one.kind == kind]
            target = of_kind[rng.integers(len(of_kind))]
            reach = target.radius + rng.uniform(0.3, 2.8)
            spot = (target.x, target.y) - reach * np.array([math.cos(yaw), math.sin(yaw)])
            yaw += rng.uniform(-0.6, 0.6)
        elif choice < CLOSE_UP_SHARE + TRAIL_SHARE:
            # The nearest ground in view is about a metre ahead.
            spot[1] = forest.trail.y_at(spot[0]) + rng.normal(0, 0.4) - math.sin(yaw)
        if (low < spot).all() and (spot < high).all() and forest.obstacles.clearance(spot) > 0.25:
            return spot, yaw


def labelled_views(
    forest: Forest, count: int, scratch: Path
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield RGB frames, each with an image of the renderer's own Label values."""
    from gz.msgs11.pose_pb2 import Pose

    colour = husky.camera_sensor("camera", RGB_TOPIC, husky.CAMERA, husky.pixel_noise())
    truth = husky.camera_sensor("segmentation", "/rig/truth", husky.CAMERA)
    rig = tag("model", tag("link", colour, truth, name_="link"), name_="rig", static=True)
    rng = np.random.default_rng([forest.seed, 3])
    with closing(Lockstep()) as gazebo:
        for topic in (RGB_TOPIC, LABEL_TOPIC):
            gazebo.watch_camera(topic)
        gazebo.serve(server_command(write_world(forest, scratch, rig)))
        for _ in range(count):
            (x, y), yaw = _random_viewpoint(forest, rng)
            turn = Rotation.from_euler("xyz", [rng.normal(0, 0.03), rng.uniform(0.15, 0.45), yaw])
            position = {"x": x, "y": y, "z": forest.relief.height((x, y)) + rng.uniform(0.5, 0.9)}
            orientation = dict(zip("xyzw", turn.as_quat(), strict=True))
            gazebo.request("set_pose", Pose(name="rig", position=position, orientation=orientation))
            frames = gazebo.step()
            yield pixels_of(frames[RGB_TOPIC]), pixels_of(frames[LABEL_TOPIC])[..., 0]
