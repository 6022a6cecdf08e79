"""One drive of the planner through a world without physics."""

import math
import time
from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np

from afrda_simulation.flat.renderer import Renderer
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.flat.walker import Walker
from afrda_simulation.gazebo.husky import CAMERA, FRAME_PERIOD, ROBOT
from afrda_simulation.obstacles import Obstacles
from afrda_simulation.scoring import Outcome, time_limit
from povnav_planner import Camera, Plan, Planner, Pose, Robot, Settings, Tilt
from povnav_planner.geometry import STOP, Velocity
from povnav_planner.motion import move

SUBSTEPS = 2


@dataclass(frozen=True)
class Mission:
    obstacles: Obstacles
    goal: tuple[float, float] = (20.0, 0.0)
    camera: Camera = CAMERA
    robot: Robot = ROBOT
    terrain: Terrain = field(default_factory=Terrain)
    latency_frames: int = 1
    noisy_masks: bool = False
    nod: float = 0.0  # amplitude of pitch and roll that nothing reports, radians
    drift: bool = False
    walker: bool = False
    seed: int = 0


class Simulation:
    def __init__(self, mission: Mission, settings: Settings | None = None) -> None:
        self.mission = mission
        self.planner = Planner(mission.camera, mission.robot, settings)
        self.planner.set_goal(*mission.goal)
        self._rng = rng = np.random.default_rng([mission.seed, 7])
        self._renderer = Renderer(mission.camera, mission.robot)
        self._walker = Walker(rng) if mission.walker else None
        self._in_flight = deque([STOP] * mission.latency_frames)
        self._nod_rates, self._nod_phases = rng.uniform(3, 9, 2), rng.uniform(0, math.tau, 2)
        self._scale_error, self._yaw_drift = mission.drift * rng.uniform(-1, 1, 2) * (0.02, 0.001)
        self.pose = self.odometry = Pose(0.0, 0.0, 0.0)
        self.velocity = STOP
        self.time, self.least_gap = 0.0, math.inf
        self.track = [self.pose]
        self.step_seconds: list[float] = []

    def step(self) -> Plan:
        mission = self.mission
        slope = mission.terrain.tilt(self.pose)
        nod = mission.nod * np.sin(self._nod_rates * self.time + self._nod_phases)
        prisms = np.vstack([group.prisms for group in self._obstacles()])
        mask = self._renderer.render(prisms, mission.terrain, self.pose, Tilt(*(slope + nod)))
        if mission.noisy_masks:
            _blemish(mask, self._rng)
        started = time.perf_counter()
        latency = mission.latency_frames * FRAME_PERIOD
        plan = self.planner.step(mask, self.odometry, self.time, latency, slope)
        self.step_seconds.append(time.perf_counter() - started)
        self._in_flight.append(Velocity(plan.linear, plan.angular))
        self._obey(self._in_flight.popleft())
        return plan

    def run(self) -> Outcome:
        """Drive until the planner has finished and the robot stands, or contact, or time is up."""
        limit = time_limit(math.hypot(*self.mission.goal), self.mission.robot)
        while True:
            plan = self.step()
            finished = plan.state.is_final and self.velocity == STOP
            if finished or self.least_gap <= 0 or self.time > limit:
                break
        ending = "contact" if self.least_gap <= 0 else plan.state if finished else "timeout"
        contacts = int(self.least_gap <= 0)
        return Outcome.judge(
            self.track, self.mission.goal, ending, plan.reason, self.time, contacts, self.least_gap
        )

    def _obstacles(self) -> list[Obstacles]:
        return [self.mission.obstacles, *([self._walker.body] if self._walker else [])]

    def _obey(self, command: Velocity) -> None:
        robot, seconds = self.mission.robot, FRAME_PERIOD / SUBSTEPS
        for _ in range(SUBSTEPS):
            before = self.velocity
            self.pose, self.velocity = move(self.pose, before, command, robot, seconds)
            linear, angular = np.add(before, self.velocity) / 2
            sensed = Velocity(linear * (1 + self._scale_error), angular + self._yaw_drift)
            self.odometry = self.odometry.advanced(sensed, seconds)
            gaps = (group.gap_to(robot, self.pose) for group in self._obstacles())
            self.least_gap = min(self.least_gap, *gaps)
        if self._walker:
            self._walker.advance(FRAME_PERIOD, robot, self.pose, self.velocity.linear)
        self.time += FRAME_PERIOD
        self.track.append(self.pose)


def _blemish(mask: np.ndarray, rng: np.random.Generator) -> None:
    """Flip 0.2 % of the pixels and, in one frame of five, add a blob that is blocked or clear."""
    height, width = mask.shape
    mask.reshape(-1)[rng.integers(0, mask.size, mask.size // 500)] ^= 255
    if rng.random() < 0.2:
        centre = (int(rng.integers(width)), int(rng.integers(height)))
        cv2.circle(mask, centre, int(rng.integers(5, 40)), 255 * int(rng.random() < 0.3), -1)
