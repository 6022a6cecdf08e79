"""Watches Gazebo's true pose and contact sensor. Nothing that drives the robot sees these."""

import threading
from typing import Any

from gz.msgs11.contacts_pb2 import Contacts
from gz.msgs11.odometry_pb2 import Odometry
from gz.transport14 import Node

from afrda_simulation.forest import Forest
from afrda_simulation.gazebo.husky import MOTION_RATE, ROBOT, TRUE_POSE_TOPIC
from afrda_simulation.gazebo.server import stamp_seconds
from afrda_simulation.gazebo.sightings import Stance
from afrda_simulation.gazebo.world import CONTACT_TOPIC
from afrda_simulation.scoring import Outcome
from povnav_planner import Pose
from povnav_planner.geometry import LEVEL
from povnav_planner.inputs import attitude_of

STANDING = 0.03  # m/s
RECENT = 100  # poses


class Referee:
    def __init__(self, forest: Forest) -> None:
        self._forest = forest
        self._lock = threading.Lock()
        self._stances = [(0.0, Stance(Pose(0.0, 0.0, 0.0), 0.0, LEVEL))]
        self._touched: set[str] = set()
        self.standing = True
        self._node = Node()
        self._node.subscribe(Odometry, TRUE_POSE_TOPIC, self._on_pose)
        self._node.subscribe(Contacts, CONTACT_TOPIC, self._on_contacts)

    @property
    def time(self) -> float:
        return self._stances[-1][0]

    @property
    def latest_pose(self) -> Pose:
        return self._stances[-1][1].pose

    @property
    def contacts(self) -> int:
        """How many obstacles the robot has touched."""
        return len(self._touched)

    @property
    def touched(self) -> list[str]:
        return sorted(name.rpartition("::")[2] for name in self._touched)

    def track(self, until: float) -> list[Pose]:
        with self._lock:
            return [stance.pose for stamp, stance in self._stances if stamp <= until]

    def stance_at(self, stamp: float) -> Stance | None:
        with self._lock:
            then, stance = min(self._stances[-RECENT:], key=lambda entry: abs(entry[0] - stamp))
        return stance if abs(then - stamp) < 1 / MOTION_RATE else None

    def outcome(self, ending: str, reason: str, started: float) -> Outcome:
        track = self.track(self.time)
        gap = min(self._forest.obstacles.solid.gap_to(ROBOT, pose) for pose in track)
        return Outcome.judge(
            track, self._forest.goal, ending, reason, self.time - started, self.contacts, gap
        )

    def close(self) -> None:
        for topic in (TRUE_POSE_TOPIC, CONTACT_TOPIC):
            self._node.unsubscribe(topic)

    def _on_pose(self, odometry: Any) -> None:
        position, (tilt, yaw) = odometry.pose.position, attitude_of(odometry.pose.orientation)
        stamp, pose = stamp_seconds(odometry), Pose(position.x, position.y, yaw)
        with self._lock:
            self._stances.append((stamp, Stance(pose, position.z, tilt)))
        self.standing = abs(odometry.twist.linear.x) < STANDING

    def _on_contacts(self, message: Any) -> None:
        for contact in message.contact:
            names = (contact.collision1.name, contact.collision2.name)
            self._touched.add(next(name for name in names if not name.startswith("husky")))
