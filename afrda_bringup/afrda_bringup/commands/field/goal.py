"""Sending a goal and following it. However this ends, short of SIGKILL, the robot stops."""

import math
import threading
from contextlib import suppress
from typing import Any

from action_msgs.msg import GoalStatus
from geographic_msgs.msg import GeoPoint, GeoPose
from nav2_msgs.action import FollowGPSWaypoints, NavigateToPose
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from afrda_bringup.commands.field.robot import DISCOVERY_TIMEOUT, Robot
from afrda_segmentation import InputError
from povnav_planner import Pose
from povnav_planner.navigation.goals import EARTH, Goal, Home, Route, Trail
from povnav_planner.node_settings import FENCE
from povnav_planner.ros.action_messages import ACTIONS, missed_words
from povnav_planner.ros.interruption import interruptible_ros
from povnav_planner.ros.messages import pose_message

SILENCE_LIMIT = 3.0
REPORT_PERIOD = 0.5  # over SSH, a failed print may be the only sign that the user has gone


def _request(goal: Goal, body_frame: str) -> tuple[Any, str]:
    """The action's goal, and the same in words."""
    match goal:
        case Route(points, frame) if frame == EARTH:
            poses = [GeoPose(position=GeoPoint(latitude=a, longitude=b)) for a, b in points]
            first = "{:.6f}, {:.6f}".format(*points[0])
            words = f"along {len(points)} waypoints from {first}" if points[1:] else f"to {first}"
            return FollowGPSWaypoints.Goal(gps_poses=poses), words
        case Route([(ahead, left)]):
            pose = pose_message(Pose(ahead, left, 0.0), Header(frame_id=body_frame))
            return NavigateToPose.Goal(pose=pose), f"{ahead:g} m ahead and {left:g} m left"
        case Trail(metres):
            return NavigateToPose.Goal(
                behavior_tree=f"trail {metres}"
            ), f"{metres:g} m up the trail"
        case Home():
            return NavigateToPose.Goal(behavior_tree="home"), "home"
    return NavigateToPose.Goal(behavior_tree="resume"), "on along its route"


class _Errand:
    def __init__(self, robot: Robot, goal: Goal) -> None:
        self._robot, self._goal = robot, goal
        self._is_on_earth = isinstance(goal, Route) and goal.frame == EARTH
        kind = FollowGPSWaypoints if self._is_on_earth else NavigateToPose
        name = next(name for name, one in ACTIONS.items() if one is kind)
        self._client = ActionClient(robot.node, kind, robot.topic(name))
        self._stop = robot.node.create_client(Trigger, robot.topic("cancel"))
        self._is_under_way = False

    @property
    def _status(self) -> dict[str, str]:
        return self._robot.statuses.get("povnav", {})

    def connect(self) -> None:
        def connected() -> bool:
            served = self._client.server_is_ready() and self._stop.service_is_ready()
            return bool(served and self._status.get("body_frame"))

        if self._robot.parameters.get("horizon_only"):
            raise InputError("this planner takes no goals: it was launched with horizon_only")
        if not self._robot.listen(DISCOVERY_TIMEOUT, connected):
            why = self._status.get("message", "it says nothing")
            raise InputError(f"the planner is not ready ({why}). Run 'afrda doctor'.")

    def set_fence(self, corners: str) -> None:
        robot, parameter = self._robot, Parameter(FENCE, value=corners).to_parameter_msg()
        client = robot.node.create_client(SetParameters, robot.topic("povnav/set_parameters"))
        robot.listen(DISCOVERY_TIMEOUT, client.service_is_ready)
        answer = client.call_async(SetParameters.Request(parameters=[parameter]))
        if not robot.listen(DISCOVERY_TIMEOUT, answer.done):
            raise InputError("the planner did not acknowledge the fence")
        if not (verdict := answer.result().results[0]).successful:
            raise InputError(verdict.reason)

    def send(self) -> None:
        robot = self._robot
        request, words = _request(self._goal, self._status["body_frame"])
        how = "as a dry run" if robot.parameters["dry_run"] else "now"
        print(f"Sending {robot.namespace} {words}, {how}.", flush=True)
        if self._is_on_earth and robot.parameters.get("localisation.datum_latitude") is None:
            print("Until GPS has given its heading, it drives straight ahead.", flush=True)
        self._sent = self._client.send_goal_async(request, self._on_feedback)

    def follow(self, interrupted: threading.Event) -> bool | None:
        """Whether the robot arrived. None if it may still be driving to this goal."""
        robot = self._robot
        if not robot.listen(DISCOVERY_TIMEOUT, self._sent.done):
            print("The planner did not acknowledge the goal.")
            return None
        outcome = self._sent.result().get_result_async()

        def is_over() -> bool:
            return outcome.done() or interrupted.is_set()

        while not is_over():
            robot.statuses.clear()
            robot.listen(REPORT_PERIOD, is_over)
            if not robot.listen(SILENCE_LIMIT, lambda: self._status or is_over()):
                print("The planner has gone silent.")
                return None
            if self._is_under_way and not is_over():
                self._print_progress()
        if not outcome.done():
            return None
        arrived = bool(outcome.result().status == GoalStatus.STATUS_SUCCEEDED)
        self._print_ending(arrived, outcome.result().result)
        return arrived

    def cancel(self) -> None:
        """By the service, which needs no acknowledged goal. That has had its time to arrive."""
        answer = self._stop.call_async(Trigger.Request())
        confirmed = self._robot.listen(SILENCE_LIMIT, answer.done)
        with suppress(OSError):
            failure = "The planner did not confirm the cancellation. Use the emergency stop."
            print("Cancelled." if confirmed else failure, flush=True)

    def _on_feedback(self, _feedback: object) -> None:
        self._is_under_way = True

    def _print_progress(self) -> None:
        metres = float(self._status["metres_to_goal"])
        distance = "" if math.isnan(metres) else f"{metres:5.1f} m to go   "
        place, count = int(self._status["waypoint"]) + 1, int(self._status["waypoints"])
        waypoint = f"waypoint {place} of {count}   " if count > 1 else ""
        print(f"{distance}{waypoint}{self._status['message']}", flush=True)

    def _print_ending(self, arrived: bool, result: Any) -> None:
        robot = self._robot
        robot.statuses.clear()
        robot.listen(SILENCE_LIMIT, lambda: self._status)
        if missed := tuple(one.index for one in getattr(result, "missed_waypoints", ())):
            print(f"It {missed_words(missed)}.")
        if track := self._status.get("track"):
            print(f"The track is in {track}")
        if arrived:
            print(f"Arrived; {result.error_msg}." if result.error_msg else "Arrived.")
            return
        print(f"Not arrived: {result.error_msg} (code {result.error_code}).")
        if self._is_under_way and self._status.get("can_resume") == "True":
            print("'afrda goal --resume' goes on from here.")


def drive(goal: Goal, fence: str | None, namespace: str | None) -> bool:
    """Whether the robot arrived. A route without a frame is relative to the robot."""
    with interruptible_ros([]) as interrupted:
        errand, arrived = _Errand(Robot(namespace), goal), None
        errand.connect()
        if fence:
            errand.set_fence(fence)
        if interrupted.is_set():
            return False
        errand.send()
        try:
            arrived = errand.follow(interrupted)
        finally:
            if arrived is None:
                errand.cancel()
        return bool(arrived)
