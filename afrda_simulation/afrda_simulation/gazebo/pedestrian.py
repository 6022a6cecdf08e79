"""Moves a walking person through Gazebo's world, a frame at a time."""

import math

import numpy as np
from gz.msgs11.pose_v_pb2 import Pose_V

from afrda_simulation.flat.walker import Walker
from afrda_simulation.gazebo.husky import FRAME_PERIOD, ROBOT
from afrda_simulation.gazebo.server import Lockstep
from afrda_simulation.gazebo.world import OFFSTAGE
from afrda_simulation.relief import Relief
from afrda_simulation.scenery.assets import STRIDES
from povnav_planner import Pose

WALKER_TOPIC = "/truth/walker"
LEFT, STILL, RIGHT = STRIDES
GAIT, GAIT_LENGTH = (LEFT, STILL, RIGHT, STILL), 1.4  # metres for two paces


class Pedestrian:
    """Each posture is a model, and all but one wait offstage. None is solid."""

    def __init__(self, gazebo: Lockstep, relief: Relief, rng: np.random.Generator) -> None:
        self._gazebo, self._relief, self._walker = gazebo, relief, Walker(rng)
        self._whereabouts = gazebo.node.advertise(WALKER_TOPIC, Pose_V)
        self._walked, self._heading = 0.0, 0.0

    def advance(self, robot_pose: Pose, robot_speed: float) -> None:
        before = self._walker.body
        self._walker.advance(FRAME_PERIOD, ROBOT, robot_pose, robot_speed)
        shown = Pose_V()
        for body in self._walker.body:
            step = complex(body.x - before[0].x, body.y - before[0].y) if before else 0j
            self._walked += abs(step)
            self._heading = np.angle(step) if step else self._heading
            posture = (
                GAIT[int(len(GAIT) * self._walked / GAIT_LENGTH) % len(GAIT)] if step else STILL
            )
            shown.pose.add(
                name=posture,
                position={
                    "x": body.x,
                    "y": body.y,
                    "z": float(self._relief.height((body.x, body.y))),
                },
                orientation={"z": math.sin(self._heading / 2), "w": math.cos(self._heading / 2)},
            )
        self._whereabouts.publish(shown)
        for posture in {*STRIDES} - {pose.name for pose in shown.pose}:
            shown.pose.add(name=posture, position={"z": OFFSTAGE[2]}, orientation={"w": 1})
        self._gazebo.request("set_pose_vector", shown)
