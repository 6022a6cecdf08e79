"""Watches Gazebo's true pose and contact sensor. Nothing that drives the robot sees these."""

import math
import threading
from typing import Any

from gz.msgs11.contacts_pb2 import Contacts
from gz.msgs11.odometry_pb2 import Odometry
from gz.msgs11.pose_v_pb2 import Pose_V
from gz.transport14 import Node

from afrda_simulation.flat.walker import RADIUS
from afrda_simulation.forest import Forest
from afrda_simulation.gazebo.husky import MOTION_RATE, ROBOT, TRUE_POSE_TOPIC
from afrda_simulation.gazebo.pedestrian import WALKER_TOPIC
from afrda_simulation.gazebo.server import stamp_seconds
from afrda_simulation.gazebo.sightings import Stance
from afrda_simulation.gazebo.world import CONTACT_TOPIC, named_obstacles
from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from afrda_simulation.scoring import ARRIVAL_RADIUS, Outcome
from povnav_planner import Pose
from povnav_planner.geometry import LEVEL
from povnav_planner.inputs import attitude_of
from povnav_planner.mapping.observation import MAX_RANGE
from povnav_planner.mapping.people import STRIDE_TIME

STANDING = 0.03  # m/s
RECENT = 100  # poses


def stance_of(odometry: Any) -> Stance:
    position, (tilt, yaw) = odometry.pose.position, attitude_of(odometry.pose.orientation)
    return Stance(Pose(position.x, position.y, yaw), position.z, tilt)


class Referee:
    """The footprint over a ditch, under a low limb or on a walker counts as a contact too."""

    def __init__(self, forest: Forest) -> None:
        self._lock = threading.Lock()
        self._stances = [(0.0, Stance(Pose(0.0, 0.0, 0.0), 0.0, LEVEL))]
        self._touched: set[str] = set()
        self._obstacles = Obstacles(
            (
                *forest.obstacles.solid.below(ROBOT.mast_height),
                *forest.obstacles.of_kind(Kind.DITCH),
            )
        )
        self._unfelt = self._obstacles.of_kind(Kind.DITCH, Kind.LIMB)
        self._names = {one: name for name, one in named_obstacles(forest).items()}
        self._walker, self._least_gap_to_walker = Obstacles(), math.inf
        self._walker_near_at = -math.inf
        self.standing = True
        self._node = Node()
        self._node.subscribe(Odometry, TRUE_POSE_TOPIC, self._on_pose)
        self._node.subscribe(Contacts, CONTACT_TOPIC, self._on_contacts)
        self._node.subscribe(Pose_V, WALKER_TOPIC, self._on_walker)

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
    def walker_is_about(self) -> bool:
        return self.time < self._walker_near_at + STRIDE_TIME

    @property
    def touched(self) -> list[str]:
        return sorted(self._touched)

    def contacts_with(self, kind: Kind) -> int:
        return sum(name.startswith(f"{kind}_") for name in self.touched)

    def track(self, until: float, since: float = 0.0) -> list[Pose]:
        with self._lock:
            return [stance.pose for stamp, stance in self._stances if since <= stamp <= until]

    def stance_at(self, stamp: float) -> Stance | None:
        with self._lock:
            then, stance = min(self._stances[-RECENT:], key=lambda entry: abs(entry[0] - stamp))
        return stance if abs(then - stamp) < 1 / MOTION_RATE else None

    def outcome(
        self, goal: tuple[float, float], radius: float, ending: str, reason: str, started: float
    ) -> Outcome:
        track = self.track(self.time, since=started)
        gap = min(
            self._least_gap_to_walker, *(self._obstacles.gap_to(ROBOT, pose) for pose in track)
        )
        return Outcome.judge(
            track,
            goal,
            ending,
            reason,
            self.time - started,
            self.contacts,
            gap,
            radius - ARRIVAL_RADIUS,
        )

    def close(self) -> None:
        for topic in (TRUE_POSE_TOPIC, CONTACT_TOPIC, WALKER_TOPIC):
            self._node.unsubscribe(topic)

    def _on_pose(self, odometry: Any) -> None:
        stance = stance_of(odometry)
        if self._unfelt.gap_to(ROBOT, stance.pose) <= 0:
            hit = min(self._unfelt, key=lambda one: Obstacles([one]).gap_to(ROBOT, stance.pose))
            self._touched.add(self._names[hit])
        if (gap := self._walker.gap_to(ROBOT, stance.pose)) <= 0:
            self._touched.add("walker")
        self._least_gap_to_walker = min(self._least_gap_to_walker, gap)
        if gap < MAX_RANGE:
            self._walker_near_at = self.time
        with self._lock:
            self._stances.append((stamp_seconds(odometry), stance))
        self.standing = abs(odometry.twist.linear.x) < STANDING

    def _on_walker(self, shown: Any) -> None:
        self._walker = Obstacles(
            Obstacle(Kind.PERSON, pose.position.x, pose.position.y, RADIUS) for pose in shown.pose
        )

    def _on_contacts(self, message: Any) -> None:
        for contact in message.contact:
            names = (contact.collision1.name, contact.collision2.name)
            other = next(name for name in names if not name.startswith("husky"))
            self._touched.add(other.rpartition("::")[2])
