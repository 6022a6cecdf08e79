"""Conversions of the planner's values to ROS messages."""

import array
import math

import numpy as np
from geometry_msgs.msg import Point, PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import Image, LaserScan
from std_msgs.msg import Header

from povnav_planner import Pose
from povnav_planner.mapping.evidence import EvidenceMap
from povnav_planner.mapping.grid import CELL
from povnav_planner.povnav.horizon import Horizon

SHOWN_REACH = 10.0
SCAN_REACH, BEAM_STEP = 5.0, math.radians(1)
BEAMS = 181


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


def pose_message(pose: Pose, header: Header) -> PoseStamped:
    message = PoseStamped(header=header)
    message.pose.position = Point(x=float(pose.x), y=float(pose.y))
    turn = message.pose.orientation
    turn.z, turn.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return message


def scan_message(horizon: Horizon, header: Header) -> LaserScan:
    """From the body's origin. A beam is +inf if clear to its reach, and NaN if that is not seen."""
    forward, left = horizon.ends.T
    metres, first = np.hypot(forward, left), -BEAM_STEP * (BEAMS - 1) / 2
    beams = np.rint((np.arctan2(left, forward) - first) / BEAM_STEP).astype(int)
    is_clear = np.hypot(*horizon.scan.points(horizon.clear).T) > SCAN_REACH
    is_hit = horizon.blocked & (metres <= SCAN_REACH)
    known = (is_clear | is_hit) & (beams >= 0) & (beams < BEAMS)
    ranges = np.full(BEAMS, np.nan, np.float32)
    np.fmin.at(ranges, beams[known], np.where(is_hit, metres, np.inf)[known])
    scan = LaserScan(
        header=header,
        angle_min=first,
        angle_max=-first,
        angle_increment=BEAM_STEP,
        range_max=SCAN_REACH,
    )
    scan.ranges = array.array("f", ranges.tobytes())
    return scan
