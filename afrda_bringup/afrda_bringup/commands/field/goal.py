"""Sending a goal and following it. However this ends, short of SIGKILL, the robot stops."""

import math
import threading
from contextlib import suppress

from geometry_msgs.msg import PoseStamped
from std_srvs.srv import Trigger

from afrda_bringup.commands.field.robot import DISCOVERY_TIMEOUT, Robot
from afrda_segmentation import InputError
from povnav_planner import State
from povnav_planner.inputs import seconds
from povnav_planner.ros.interruption import interruptible_ros

SILENCE_LIMIT = 3.0
REPORT_PERIOD = 0.5  # over SSH, a failed print may be the only sign that the user has gone


class _Errand:
    def __init__(self, robot: Robot) -> None:
        self._robot, self._stamp = robot, math.nan
        self._goals = robot.node.create_publisher(PoseStamped, robot.topic("goal_pose"), 1)
        self._cancel = robot.node.create_client(Trigger, robot.topic("cancel"))

    @property
    def _status(self) -> dict[str, str]:
        return self._robot.statuses.get("povnav", {})

    def _is_ours(self) -> bool:
        return float(self._status.get("goal_stamp", "nan")) == self._stamp

    def connect(self) -> None:
        def connected() -> bool:
            heard = self._goals.get_subscription_count() and self._status.get("body_frame")
            return bool(heard and self._cancel.service_is_ready())

        if not self._robot.listen(DISCOVERY_TIMEOUT, connected):
            why = self._status.get("message", "it says nothing")
            raise InputError(f"the planner is not ready ({why}). Run 'afrda doctor'.")

    def send(self, ahead: float, left: float) -> None:
        goal = PoseStamped()
        goal.header.frame_id = self._status["body_frame"]
        goal.header.stamp = self._robot.node.get_clock().now().to_msg()
        goal.pose.position.x, goal.pose.position.y = ahead, left
        self._stamp = seconds(goal.header)
        self._goals.publish(goal)

    def follow(self, interrupted: threading.Event) -> State | None:
        """None if the robot may still be driving to this goal."""
        robot = self._robot
        if not robot.listen(DISCOVERY_TIMEOUT, lambda: self._is_ours() or interrupted.is_set()):
            print("The planner did not acknowledge the goal.")
            return None
        while not interrupted.is_set():
            if not self._status:
                print("The planner has gone silent.")
                return None
            if not self._is_ours():
                print("Another goal has replaced this one.")
                return State.CANCELLED
            state, metres = State(self._status["state"]), float(self._status["metres_to_goal"])
            distance = "" if math.isnan(metres) else f"{metres:5.1f} m to go   "
            print(f"{distance}{self._status['message']}", flush=True)
            if state.is_final:
                return state
            robot.statuses.clear()
            robot.listen(REPORT_PERIOD, interrupted.is_set)
            robot.listen(SILENCE_LIMIT, lambda: self._status or interrupted.is_set())
        return None

    def cancel(self) -> None:
        # A cancellation that overtook its goal would leave the robot driving, so it is repeated.
        self._call_cancel()
        self._robot.statuses.clear()
        self._robot.listen(SILENCE_LIMIT, self._is_ours)
        confirmed = self._call_cancel()
        with suppress(OSError):
            failure = "The planner did not confirm the cancellation. Use the emergency stop."
            print("Cancelled." if confirmed else failure, flush=True)

    def _call_cancel(self) -> bool:
        return self._robot.listen(SILENCE_LIMIT, self._cancel.call_async(Trigger.Request()).done)


def drive_to(ahead: float, left: float, namespace: str | None) -> bool:
    """Whether the robot arrived."""
    if not math.isfinite(ahead + left):
        raise InputError("--ahead and --left must be finite")
    with interruptible_ros([]) as interrupted:
        robot = Robot(namespace)
        errand, ending = _Errand(robot), None
        errand.connect()
        if interrupted.is_set():
            return False
        how = "as a dry run" if robot.parameters["dry_run"] else "now"
        print(
            f"Sending {robot.namespace} {ahead:g} m ahead and {left:g} m left, {how}.", flush=True
        )
        try:
            errand.send(ahead, left)
            ending = errand.follow(interrupted)
        finally:
            if ending is None:
                errand.cancel()
        return ending is State.ARRIVED
