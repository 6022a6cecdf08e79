"""A survey by GPS along a bending and forking trail, and then home."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from afrda_simulation.flat.mission import Mission, Simulation
from afrda_simulation.flat.receiver import CLAIMED_ERROR, ERROR, Receiver
from afrda_simulation.flat.renderer import OBSTACLE_SIGHT
from afrda_simulation.flat.suites import SIZES, SPARSE
from afrda_simulation.flat.trail import BEHIND, STEP, WindingTrail
from afrda_simulation.gazebo.husky import CAMERA, FRAME_PERIOD
from afrda_simulation.obstacles import Kind, Obstacle, Obstacles
from afrda_simulation.scoring import time_limit
from povnav_planner import Plan, Pose, State
from povnav_planner.geometry import LEVEL, STOP, Velocity
from povnav_planner.navigation.goals import EARTH, Goal, Home, Route
from povnav_planner.node_settings import NodeSettings
from povnav_planner.safety.supervised import SupervisedPlanner

WAYPOINT_SPACING = 25
WAYPOINT_RADIUS = 2.5 * ERROR  # within which each one, and the end, must truly be reached
HOME_RADIUS = 3.0
SCALE_ERROR, YAW_DRIFT = 0.02, 0.001  # the second in rad/s: 2 % sideways after 40 m
BRANCH = 40.0  # metres long
FOREST = 25.0  # metres deep, beside every trail
RUN_OUT = 15.0  # metres of trail beyond the last waypoint
STAGE = 3.0  # metres driven before what is in sight is picked again


@dataclass(frozen=True)
class Trails(WindingTrail):
    """Any trails, given by their middles and their surface."""

    middles: np.ndarray = field(default_factory=lambda: np.empty(0, complex))
    patches: np.ndarray | None = None

    @property
    def centre(self) -> np.ndarray:
        return self.middles

    @property
    def prisms(self) -> np.ndarray:
        return super().prisms if self.patches is None else self.patches


def _bending(rng: Generator, metres: float) -> np.ndarray:
    """From the origin along +x, in short, middling and long bends."""
    wavelengths, swings = rng.uniform((40, 110, 400), (60, 170, 700)), rng.uniform(0.35, 0.65, 3)
    along = np.arange(0, metres, STEP)[:, None]
    headings = np.sin(math.tau * (along / wavelengths + rng.random(3))) @ swings
    return np.cumsum(STEP * np.exp(1j * (headings - headings[0])))


def make_survey(seed: int, metres: float) -> Mission:
    rng = np.random.default_rng([seed, 17])
    width = rng.uniform(1.7, 2.6)
    main = np.append(np.arange(-BEHIND, 0, STEP), _bending(rng, metres + RUN_OUT))
    lines, fork = [main], rng.uniform(30, 70)
    while fork < metres:
        at = round((BEHIND + fork) / STEP)
        # Half of the forks face a robot that is on its way home.
        turn = rng.choice([-1, 1]) * rng.uniform(0.4, 1.2) + math.pi * rng.integers(2)
        direction = np.exp(1j * turn) * (main[at + 1] - main[at]) / STEP
        lines.append(main[at] + direction * _bending(rng, BRANCH))
        fork += rng.uniform(40, 120)
    patches = np.vstack([Trails(metres, width, middles=line).prisms for line in lines])
    trails = Trails(metres, width, middles=np.concatenate(lines), patches=patches)

    points = trails.centre[::10, None].view(float)
    low, high = points.min(axis=0) - FOREST, points.max(axis=0) + FOREST
    spots = rng.uniform(low, high, (round(SPARSE * np.prod(high - low) / 100), 2))
    spots = spots[KDTree(points).query(spots, distance_upper_bound=FOREST)[0] < FOREST]
    radii = rng.uniform(*SIZES[Kind.TREE], len(spots))
    trees = np.column_stack([spots, radii])[trails.distance(spots) > radii]
    stops = range(WAYPOINT_SPACING, round(metres), WAYPOINT_SPACING)
    return Mission(
        Obstacles(Obstacle(Kind.TREE, *tree) for tree in trees.tolist()),
        trails.point_at(metres),
        CAMERA.resized(320, 240),
        waypoints=tuple(map(trails.point_at, stops)),
        trail=trails,
        seed=seed,
    )


@dataclass(frozen=True)
class Leg:
    """The way out or the way home, judged by where the robot truly went."""

    finished: bool
    reason: str
    contacts: int
    seconds: float
    metres: float
    metres_on_trail: float
    end_error: float


class Survey(Simulation):
    """The supervised planner is told only masks, drifting odometry, fixes and the route."""

    def __init__(self, mission: Mission) -> None:
        super().__init__(mission)
        self.world = mission
        rng = np.random.default_rng([mission.seed, 18])
        self._scale_error, self._yaw_drift = rng.choice([-1, 1], 2) * (SCALE_ERROR, YAW_DRIFT)
        self.receiver = Receiver(rng)
        self.supervised = SupervisedPlanner(NodeSettings.model_validate({"robot": mission.robot}))
        self.supervised.on_camera(mission.camera)
        self._trunks = np.array([(one.x, one.y) for one in mission.obstacles]).reshape(-1, 2)
        self._stage_at = Pose(math.inf, 0.0, 0.0)
        self.step()

    def step(self) -> Plan:
        supervised, now = self.supervised, self.time
        if self.pose.distance_to(self._stage_at) > STAGE:
            self._set_stage()
        supervised.tick(now)
        supervised.on_odometry(now, self.odometry, LEVEL, self.velocity, ("odom", "base_link"))
        is_due = round(now / FRAME_PERIOD) % round(1 / FRAME_PERIOD) == 0
        if is_due and (fix := self.receiver.fix(self.pose, now)):
            supervised.on_fix(now, *fix, CLAIMED_ERROR)
        mask, cost, *_ = self._images(LEVEL)
        assert cost is not None
        plan = supervised.on_image(now, mask, cost=cost)
        self._in_flight.append(Velocity(plan.linear, plan.angular))
        self._obey(self._in_flight.popleft())
        return plan

    def go_out(self) -> Leg:
        points = [*self.world.waypoints, self.world.goal]
        route = Route([self.receiver.place(point) for point in points], EARTH)
        return self._drive(route, points, WAYPOINT_RADIUS)

    def go_home(self) -> Leg:
        return self._drive(Home(), [(0.0, 0.0)], HOME_RADIUS)

    def _drive(self, goal: Goal, points: list[tuple[float, float]], radius: float) -> Leg:
        trail, first, began = self.world.trail, len(self.track) - 1, self.time
        assert trail is not None
        self.supervised.request(goal)
        self.least_gap, limit = math.inf, began + time_limit(trail.length / 2, self.world.robot)
        plan = self.step()
        while not (plan.state.is_final and self.velocity == STOP):
            if self.least_gap <= 0 or self.time > limit:
                break
            plan = self.step()
        track = np.array(self.track[first:])[:, :2]
        steps, error = np.hypot(*np.diff(track, axis=0).T), math.dist(track[-1], points[-1])
        miss = max(error, KDTree(track).query(points)[0].max())
        arrived = plan.state is State.ARRIVED
        return Leg(
            finished=bool(arrived and miss <= radius and self.least_gap > 0),
            reason=f"{plan.state}: {plan.reason}" + f"; {miss:.1f} m from a waypoint" * arrived,
            contacts=int(self.least_gap <= 0),
            seconds=round(self.time - began, 1),
            metres=round(float(steps.sum()), 1),
            metres_on_trail=round(float(steps @ (trail.distance(track[1:]) < 0)), 1),
            end_error=round(error, 2),
        )

    def _set_stage(self) -> None:
        """Each frame would otherwise sift kilometres of forest."""
        world, here, reach = self.world, self.pose[:2], OBSTACLE_SIGHT + STAGE + 1
        assert isinstance(world.trail, Trails)
        near = np.flatnonzero(np.hypot(*(self._trunks - here).T) < reach)
        patches = world.trail.prisms
        patches = patches[np.hypot(*(patches[:, 0, :2] - here).T) < reach]
        obstacles = Obstacles(world.obstacles[index] for index in near)
        trail = replace(world.trail, patches=patches)
        self.mission, self._stage_at = replace(world, obstacles=obstacles, trail=trail), self.pose
