"""POVNav, with camera geometry, a memory and a guard. Only the node imports ROS."""

from povnav_planner.camera import Camera
from povnav_planner.geometry import Pose, Robot, Tilt
from povnav_planner.plan import Plan, State
from povnav_planner.planner import Planner
from povnav_planner.settings import Settings

__all__ = ["Camera", "Plan", "Planner", "Pose", "Robot", "Settings", "State", "Tilt"]
