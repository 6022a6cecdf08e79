"""What one planning step has to go on."""

from dataclasses import dataclass

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.geometry import Pose, Velocity
from povnav_planner.horizon import Horizon
from povnav_planner.memory import Memory


@dataclass(frozen=True)
class Moment:
    """One frame's view, and the robot as it will be when the frame's command reaches the wheels."""

    navigable: np.ndarray
    camera: Camera
    horizon: Horizon
    memory: Memory | None
    exposure_pose: Pose
    stamp: float
    period: float
    pose: Pose
    velocity: Velocity
    last_command: Velocity
    unevenness: float
