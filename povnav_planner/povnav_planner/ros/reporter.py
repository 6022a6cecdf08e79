"""The planner's state and reason, on diagnostics and in the log."""

import json
import math
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

from povnav_planner import Plan, State
from povnav_planner.inputs import Inputs
from povnav_planner.track_file import TrackFile

PERIOD, LONGEST_SILENCE = 0.2, 1.0
LEVELS = {
    State.WAITING: DiagnosticStatus.ERROR,
    State.STUCK: DiagnosticStatus.ERROR,
    State.UNREACHABLE: DiagnosticStatus.ERROR,
    State.BLOCKED: DiagnosticStatus.WARN,
    State.CANCELLED: DiagnosticStatus.WARN,
}


class Reporter:
    def __init__(self, node: Node, inputs: Inputs, track: TrackFile) -> None:
        self._node, self._inputs, self._track = node, inputs, track
        self._publisher = node.create_publisher(DiagnosticArray, "diagnostics", 10)
        self._reported, self._reported_at, self._logged = "", -math.inf, ""
        self._latest, self._sent_at = DiagnosticArray(), math.inf

    def keep_alive(self) -> None:
        """A simulator that pauses brings neither frames nor faults, and the node is not dead."""
        if time.monotonic() - self._sent_at > LONGEST_SILENCE:
            self._send(self._latest)

    def report(self, plan: Plan, header: Header, last: bool = False) -> None:
        message, now = f"{plan.state}: {plan.reason}", time.monotonic()
        if message != self._reported or now - self._reported_at > PERIOD:
            status = DiagnosticStatus(
                level=LEVELS.get(plan.state, DiagnosticStatus.OK),
                name=self._node.get_name(),
                message=message,
                values=[
                    KeyValue(key=key, value=str(one)) for key, one in self._values(plan).items()
                ],
            )
            self._send(DiagnosticArray(header=header, status=[status]))
            self._reported, self._reported_at = message, now
        summary = "under way" if plan.linear or plan.angular else message
        if summary != self._logged:
            self._node.get_logger().info(summary)
            self._logged = summary
        if last:
            self._publisher.wait_for_all_acked(Duration(seconds=0.3))

    def _send(self, report: DiagnosticArray) -> None:
        self._publisher.publish(report)
        self._latest, self._sent_at = report, time.monotonic()

    def _values(self, plan: Plan) -> dict[str, object]:
        supervised = self._inputs.supervised
        progress = supervised.navigator.progress
        of_plan = ("state", "reason", "linear", "angular", "proximity", "alignment")
        return {key: getattr(plan, key) for key in of_plan} | {
            "hindrance": supervised.supervisor.hindrance(supervised.now),
            "goal_stamp": supervised.goal_stamp,
            "metres_to_goal": round(progress.metres_left, 2),
            "waypoint": progress.waypoint,
            "waypoints": progress.waypoints,
            "missed_waypoints": list(progress.missed),
            "can_resume": progress.can_resume,
            "body_frame": supervised.body_frame,
            "mount": json.dumps(self._inputs.mount),
            "track": self._track.path or "",
        }
