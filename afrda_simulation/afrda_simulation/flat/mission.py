"""One drive of the planner through a world without physics."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from afrda_simulation.depth_flaws import spoil
from afrda_simulation.flat.flaws import Drivetrain, Lapses, mistaken
from afrda_simulation.flat.renderer import Renderer
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.flat.trail import WindingTrail
from afrda_simulation.flat.walker import Walker
from afrda_simulation.gazebo.husky import CAMERA, FRAME_PERIOD, ROBOT
from afrda_simulation.obstacles import FIGURES, Kind, Obstacles
from afrda_simulation.scoring import Outcome, time_limit
from povnav_planner import Camera, Plan, Planner, Pose, Robot, Settings, State, Tilt
from povnav_planner.geometry import LEVEL, STOP, Velocity
from povnav_planner.motion import move

SUBSTEPS = 2
WAYPOINT_RADIUS = 2.0  # from it, or from the edge of what it lies in
PERSON, GRASS, TRAIL = 1, 127, 255  # shades, whose inverse is the cost


@dataclass(frozen=True)
class Mission:
    obstacles: Obstacles
    goal: tuple[float, float] = (20.0, 0.0)
    camera: Camera = CAMERA
    robot: Robot = ROBOT
    terrain: Terrain = field(default_factory=Terrain)
    waypoints: tuple[tuple[float, float], ...] = ()  # before the goal
    trail: WindingTrail | None = None  # the planner is then given costs
    trail_metres: float = 0.0  # to follow; the planner is then not told the goal
    believed_camera: Camera | None = None  # a mount that was measured wrongly
    drivetrain: Drivetrain = field(default_factory=Drivetrain)
    latency_frames: int = 1
    mask_flaw: Callable[[np.ndarray, np.random.Generator], None] | None = None
    lapses: bool = False
    litter: Obstacles = field(default_factory=Obstacles)  # harmless, but blocked at times
    unmasked: tuple[Kind, ...] = ()  # what the mask takes for ground
    depth: bool = False
    nod: float = 0.0  # amplitude of pitch and roll that nothing reports, radians
    imu: bool = True
    drift: bool = False
    walker: bool = False
    marks_people: bool = False
    seed: int = 0


def _are(groups: list[Obstacles], kinds: tuple[Kind, ...]) -> np.ndarray:
    return np.array([one.kind in kinds for group in groups for one in group], bool)


class Simulation:
    def __init__(self, mission: Mission, settings: Settings | None = None) -> None:
        self.mission = mission
        self.planner = Planner(mission.believed_camera or mission.camera, mission.robot, settings)
        if mission.trail_metres:
            self.planner.follow_trail(mission.trail_metres)
        else:
            self.planner.set_waypoints([*mission.waypoints, mission.goal])
        self._rng = rng = np.random.default_rng([mission.seed, 7])
        self._renderer = Renderer(mission.camera, mission.robot)
        # Apart, so that a mission is the same one with depth and without.
        self._depth_rng = np.random.default_rng([mission.seed, 8])
        self._walker = Walker(rng) if mission.walker else None
        self._in_flight = deque([STOP] * mission.latency_frames)
        self._nod_rates, self._nod_phases = rng.uniform(3, 9, 2), rng.uniform(0, math.tau, 2)
        self._scale_error, self._yaw_drift = mission.drift * rng.uniform(-1, 1, 2) * (0.02, 0.001)
        self._lapses = Lapses(len(mission.obstacles), rng) if mission.lapses else None
        self.pose = self.odometry = Pose(0.0, 0.0, 0.0)
        self.velocity = STOP
        self.time, self.least_gap = 0.0, math.inf
        self.track = [self.pose]
        self._last_gap: tuple[Obstacles | None, Pose, float] = None, self.pose, math.inf
        self.step_seconds: list[float] = []

    def step(self) -> Plan:
        mission = self.mission
        slope = mission.terrain.tilt(self.pose)
        nod = mission.nod * np.sin(self._nod_rates * self.time + self._nod_phases)
        mask, cost, people = self._images(Tilt(*(slope + nod)))
        depth = self._depth(Tilt(*(slope + nod))) if mission.depth else None
        latency, tilt = mission.latency_frames * FRAME_PERIOD, slope if mission.imu else LEVEL
        started = time.perf_counter()
        plan = self.planner.step(
            mask, self.odometry, self.time, latency, tilt, cost=cost, people=people, depth=depth
        )
        self.step_seconds.append(time.perf_counter() - started)
        self._in_flight.append(Velocity(plan.linear, plan.angular))
        self._obey(self._in_flight.popleft())
        return plan

    def run(self) -> Outcome:
        """Drive until the planner has finished and the robot stands, or contact, or time is up."""
        mission = self.mission
        distance = mission.trail.length if mission.trail else math.hypot(*mission.goal)
        limit = time_limit(distance, mission.robot)
        while True:
            plan = self.step()
            finished = plan.state.is_final and self.velocity == STOP
            if finished or self.least_gap <= 0 or self.time > limit:
                break
        ending = "contact" if self.least_gap <= 0 else plan.state if finished else "timeout"
        if ending == State.ARRIVED and self._skipped_a_waypoint():
            ending = "skipped a waypoint"
        contacts = int(self.least_gap <= 0)
        # Cutting bends or swinging wide changes where so many metres end.
        slack = mission.trail_metres / 20
        return Outcome.judge(
            self.track,
            mission.goal,
            ending,
            plan.reason,
            self.time,
            contacts,
            self.least_gap,
            slack,
        )

    @property
    def share_on_trail(self) -> float | None:
        """Of the distance driven, by the footprint's centre."""
        if self.mission.trail is None:
            return None
        points = np.array(self.track)[:, :2]
        steps = np.hypot(*np.diff(points, axis=0).T)
        return float(steps @ (self.mission.trail.distance(points[1:]) < 0) / max(steps.sum(), 1e-9))

    def _skipped_a_waypoint(self) -> bool:
        track, obstacles = np.array(self.track)[:, :2], self.mission.obstacles
        return not self.mission.trail_metres and any(
            np.hypot(*(track - point).T).min()
            > WAYPOINT_RADIUS - min(obstacles.clearance(point), 0)
            for point in self.mission.waypoints
        )

    def _obstacles(self) -> list[Obstacles]:
        return [self.mission.obstacles, *([self._walker.body] if self._walker else [])]

    def _images(self, tilt: Tilt) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
        mission, groups = self.mission, self._obstacles()
        prisms = np.vstack([one.prisms for one in groups]) if self._walker else groups[0].prisms
        shown = self._lapses.seen(self.time) if self._lapses else np.ones(len(prisms), bool)
        if mission.unmasked:
            shown &= ~_are(groups, mission.unmasked)
        prisms = prisms[shown]
        if mission.litter:
            prisms = np.vstack([prisms, mistaken(mission.litter, self.pose, self._rng)])
        cost = people = None
        if mission.trail or mission.marks_people:
            shades = np.zeros(len(prisms), int)
            if mission.marks_people:
                shades[: shown.sum()] = PERSON * _are(groups, FIGURES)[shown]
            patches = mission.trail.prisms if mission.trail else prisms[:0]
            prisms, shades = np.vstack([prisms, patches]), np.append(shades, [TRAIL] * len(patches))
            picture = self._renderer.paint(prisms, shades, mission.terrain, self.pose, tilt, GRASS)
            mask, cost = cv2.threshold(picture, PERSON, 255, cv2.THRESH_BINARY)[1], ~picture
            people = (picture == PERSON).view(np.uint8) * 255 if mission.marks_people else None
        else:
            mask = self._renderer.render(prisms, mission.terrain, self.pose, tilt)
        if mission.mask_flaw:
            mission.mask_flaw(mask, self._rng)
        return mask, cost, people

    def _depth(self, tilt: Tilt) -> np.ndarray:
        mission, (first, *others) = self.mission, self._obstacles()
        everything = Obstacles([*first, *others[0]]) if others and others[0] else first
        exact = self._renderer.depth.render(everything, mission.terrain, self.pose, tilt)
        return spoil(exact, self._depth_rng, self.time)

    def _measure_gaps(self, groups: list[Obstacles]) -> None:
        """Standing obstacles are measured only once the robot could have come nearer than ever."""
        robot, (standing, *moving) = self.mission.robot, groups
        measured, pose, gap = self._last_gap
        moved = pose.distance_to(self.pose) + abs(pose.yaw - self.pose.yaw) * robot.turning_radius
        if measured is not standing or gap - moved < self.least_gap:
            self._last_gap = standing, self.pose, standing.gap_to(robot, self.pose)
        gaps = [self._last_gap[2], *(one.gap_to(robot, self.pose) for one in moving)]
        self.least_gap = min(self.least_gap, *gaps)

    def _obey(self, command: Velocity) -> None:
        robot, drivetrain = self.mission.robot, self.mission.drivetrain
        seconds, groups = FRAME_PERIOD / SUBSTEPS, self._obstacles()
        for _ in range(SUBSTEPS):
            before = self.velocity
            response = drivetrain.response(before, command, seconds)
            pose, self.velocity = move(self.pose, before, response, robot, seconds)
            self.pose = drivetrain.skidded(pose, pose.yaw - self.pose.yaw)
            linear, angular = np.add(before, self.velocity) / 2
            sensed = Velocity(linear * (1 + self._scale_error), angular + self._yaw_drift)
            self.odometry = self.odometry.advanced(sensed, seconds)
            self._measure_gaps(groups)
        if self._walker:
            self._walker.advance(FRAME_PERIOD, robot, self.pose, self.velocity.linear)
        self.time += FRAME_PERIOD
        self.track.append(self.pose)
