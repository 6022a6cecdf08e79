"""Conversions of the planner's values to ROS messages."""

import array

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from povnav_planner import Plan, State
from povnav_planner.grid import CELL, SIDE
from povnav_planner.memory import Memory
from povnav_planner.pilot import Pilot

LEVELS = {
    State.WAITING: DiagnosticStatus.ERROR,
    State.STUCK: DiagnosticStatus.ERROR,
    State.UNREACHABLE: DiagnosticStatus.ERROR,
    State.BLOCKED: DiagnosticStatus.WARN,
    State.CANCELLED: DiagnosticStatus.WARN,
}


def image_message(rgb: np.ndarray, header: Header) -> Image:
    height, width = rgb.shape[:2]
    image = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    image.data = array.array("B", rgb.tobytes())
    return image


def path_message(points: np.ndarray, header: Header) -> Path:
    poses = [PoseStamped(header=header) for _ in points]
    for pose, (x, y) in zip(poses, points.tolist(), strict=True):
        pose.pose.position = Point(x=x, y=y)
    return Path(header=header, poses=poses)


def grid_message(memory: Memory, header: Header) -> OccupancyGrid:
    grid = OccupancyGrid(header=header)
    grid.info.resolution, grid.info.width, grid.info.height = CELL, SIDE, SIDE
    x, y = (memory.origin - CELL / 2).tolist()
    grid.info.origin.position = Point(x=x, y=y)
    grid.data = array.array("b", memory.occupancy().tobytes())
    return grid


def status_message(plan: Plan, pilot: Pilot, name: str) -> DiagnosticStatus:
    values = {
        key: getattr(plan, key)
        for key in ("state", "reason", "linear", "angular", "proximity", "alignment")
    }
    values |= {
        "hindrance": pilot.supervisor.hindrance(pilot.now),
        "goal_stamp": pilot.goal_stamp,
        "metres_to_goal": round(pilot.metres_to_goal, 2),
        "body_frame": pilot.body_frame,
    }
    return DiagnosticStatus(
        level=LEVELS.get(plan.state, DiagnosticStatus.OK),
        name=name,
        message=f"{plan.state}: {plan.reason}",
        values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
    )
