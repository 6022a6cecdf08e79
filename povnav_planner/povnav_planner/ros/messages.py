"""Conversions of the planner's values to ROS messages."""

import array

import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from povnav_planner import Plan, State
from povnav_planner.mapping.evidence import EvidenceMap
from povnav_planner.mapping.grid import CELL
from povnav_planner.safety.supervised import SupervisedPlanner

SHOWN_REACH = 10.0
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


def grid_message(memory: EvidenceMap, header: Header) -> OccupancyGrid:
    grid = OccupancyGrid(header=header)
    cells, origin = memory.occupancy(SHOWN_REACH)
    grid.info.resolution, (grid.info.height, grid.info.width) = CELL, cells.shape
    x, y = (origin - CELL / 2).tolist()
    grid.info.origin.position = Point(x=x, y=y)
    grid.data = array.array("b", cells.tobytes())
    return grid


def status_message(plan: Plan, supervised: SupervisedPlanner, name: str) -> DiagnosticStatus:
    values = {
        key: getattr(plan, key)
        for key in ("state", "reason", "linear", "angular", "proximity", "alignment")
    }
    values |= {
        "hindrance": supervised.supervisor.hindrance(supervised.now),
        "goal_stamp": supervised.goal_stamp,
        "metres_to_goal": round(supervised.navigator.metres_left, 2),
        "missed_waypoints": list(supervised.navigator.missed),
        "body_frame": supervised.body_frame,
    }
    return DiagnosticStatus(
        level=LEVELS.get(plan.state, DiagnosticStatus.OK),
        name=name,
        message=f"{plan.state}: {plan.reason}",
        values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
    )
