"""The goals, feedback and results of Nav2's actions, in the planner's terms."""

import math
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import (
    FollowGPSWaypoints,
    FollowWaypoints,
    NavigateThroughPoses,
    NavigateToPose,
)
from nav2_msgs.msg import MissedWaypoint
from rclpy.duration import Duration

from povnav_planner.message_fields import points_of, seconds
from povnav_planner.navigation.goals import EARTH, Code, Goal, Home, Progress, Resume, Route, Trail

ACTIONS = {
    "navigate_to_pose": NavigateToPose,
    "navigate_through_poses": NavigateThroughPoses,
    "follow_waypoints": FollowWaypoints,
    "follow_gps_waypoints": FollowGPSWaypoints,
}
BEHAVIOURS: dict[str, Goal] = {"resume": Resume(), "home": Home()}
MOST_POSES = 2**15 - 1  # that feedback can count


def goal_of(request: Any) -> tuple[Goal, float]:
    """With the sender's stamp, or 0. Raises ValueError for a behaviour tree that is not ours."""
    if tree := getattr(request, "behavior_tree", ""):
        return _behaviour(tree), 0.0
    start = getattr(request, "goal_index", 0), getattr(request, "number_of_loops", 0)
    if isinstance(request, FollowGPSWaypoints.Goal):
        places = [(one.position.latitude, one.position.longitude) for one in request.gps_poses]
        return Route(places, EARTH, *start), 0.0
    poses = [request.pose] if isinstance(request, NavigateToPose.Goal) else request.poses
    stamp = max((seconds(pose.header) for pose in poses), default=0.0)
    return Route(*points_of(poses), *start), stamp


def _behaviour(tree: str) -> Goal:
    name, _, metres = tree.partition(" ")
    if name == "trail":
        return Trail(float(metres))
    if tree not in BEHAVIOURS:
        raise ValueError(f"behavior_tree must be empty, resume, home or 'trail METRES': {tree!r}")
    return BEHAVIOURS[tree]


def feedback_of(
    kind: Any, progress: Progress, pose: PoseStamped, elapsed: float, speed: float
) -> Any:
    if kind in (FollowWaypoints, FollowGPSWaypoints):
        return kind.Feedback(current_waypoint=progress.waypoint)
    metres = progress.metres_left if math.isfinite(progress.metres_left) else 0.0
    feedback = kind.Feedback(
        current_pose=pose,
        navigation_time=Duration(seconds=max(elapsed, 0.0)).to_msg(),
        estimated_time_remaining=Duration(seconds=min(metres / speed, 1e9)).to_msg(),
        distance_remaining=float(metres),
    )
    if kind is NavigateThroughPoses:
        feedback.number_of_poses_remaining = min(progress.waypoints - progress.waypoint, MOST_POSES)
    return feedback


def result_of(kind: Any, request: Any, code: Code, reason: str, missed: tuple[int, ...]) -> Any:
    result = kind.Result(error_code=int(code), error_msg="" if code is Code.NONE else reason)
    if kind in (FollowWaypoints, FollowGPSWaypoints):
        for index in missed:
            goal = request.poses[index] if kind is FollowWaypoints else PoseStamped()
            waypoint = MissedWaypoint(index=int(index), goal=goal, error_code=int(Code.NO_ROUTE))
            result.missed_waypoints.append(waypoint)
    elif missed:
        result.error_msg = "; ".join(filter(None, [result.error_msg, missed_words(missed)]))
    return result


def missed_words(missed: tuple[int, ...]) -> str:
    return f"missed waypoints, counted from 1: {', '.join(str(index + 1) for index in missed)}"
