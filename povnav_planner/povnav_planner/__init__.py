"""POVNav, with camera geometry, a memory and a guard. Only the node imports ROS."""

from povnav_planner.camera import Camera
from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import Pose, Tilt
from povnav_planner.plan import Plan, State
from povnav_planner.planner import Planner

__all__ = ["Camera", "Plan", "Planner", "Pose", "Robot", "Settings", "State", "Tilt"]
