"""The planner under supervision: every input of the node, as plain values and times."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from povnav_planner.calibration import has_shape_of
from povnav_planner.camera import Camera
from povnav_planner.geometry import STOP, Pose, Tilt, Velocity
from povnav_planner.navigation.earth import Plane
from povnav_planner.navigation.fence import Fence
from povnav_planner.navigation.frames import TransformError, camera_mount
from povnav_planner.navigation.goals import Code, Goal, Route
from povnav_planner.navigation.guide import Guide
from povnav_planner.navigation.localiser import Jump, Localiser
from povnav_planner.navigation.navigator import Navigator
from povnav_planner.navigation.requests import GoalRequests
from povnav_planner.navigation.track import Track
from povnav_planner.node_settings import NodeSettings
from povnav_planner.odometry import PoseHistory, TiltHistory
from povnav_planner.plan import Plan, State
from povnav_planner.planner import Planner
from povnav_planner.safety.monitors import SLIPPING, FreezeDetector, slip_share
from povnav_planner.safety.supervisor import LOCALISATION, OUTAGE_LIMIT, Supervisor

IMAGES, ODOMETRY, IMU, CAMERA, DEPTH = "navigability", "odometry", "imu", "camera", "depth"
MAX_AGE = 0.45
MAX_LEAD = 0.25  # simulated time reaches a node apart from the messages that it stamps
ACTUATION_DELAY = 0.1
REWIND = 0.05
USUAL_LATENCY = 0.2  # a later image has used up part of the silence that is tolerated after it
SCENE_MOVING = 1.0  # a picture that changed this recently shows motion


class SupervisedPlanner:
    def __init__(self, settings: NodeSettings) -> None:
        self._settings, self._robot = settings, settings.robot
        self.navigator = Navigator(settings)
        self.supervisor = Supervisor(self.navigator, [IMAGES, ODOMETRY])
        self.supervisor.fault(CAMERA, "no camera_info yet")
        self.planner: Planner | None = None
        self._localiser = Localiser(settings.localisation)
        self._guide = Guide(settings, self.navigator, self._localiser)
        self.transforms = self._localiser.transforms
        self._started_at = -math.inf
        self._requests = GoalRequests()
        self.goal_stamp = math.nan  # lets a sender tell its own goal's fate from another's
        self._forget()

    def _forget(self, last_true_pose: Pose | None = None) -> None:
        self._freeze, self._scene_moves = FreezeDetector(), False
        self.command = STOP  # what the base is obeying
        self._poses, self._odometry_tilts, self._imu_tilts = (
            PoseHistory(),
            TiltHistory(),
            TiltHistory(),
        )
        self._image_stamp = self._planned_at = -math.inf
        if self.planner:
            self.planner.reset(last_true_pose)

    def tick(self, now: float) -> None:
        """Call before every other method."""
        if now < self.now - REWIND:
            self.supervisor.clock_rewound()
            self._guide.odometry_broke()
            self._forget()
        self._localiser.now = now

    def veto(self) -> Plan | None:
        plan = self.supervisor.veto(self.now)
        if plan and self.planner:
            self.planner.note_stop(self.now + ACTUATION_DELAY)
            self.command = STOP
        return plan

    @property
    def now(self) -> float:
        return self._localiser.now

    @property
    def odometry_frame(self) -> str:
        return self._localiser.odometry_frame

    @property
    def body_frame(self) -> str:
        return self._localiser.body_frame

    @property
    def track(self) -> Track:
        return self._guide.track

    @property
    def newest_pose(self) -> Pose | None:
        return self._poses.newest[1] if self._poses.newest else None

    def pose_at(self, stamp: float) -> Pose | None:
        return self._poses.at(stamp)

    def pose_in(self, frame: str) -> Pose:
        return self._localiser.pose_in(frame)

    def mount_of(self, camera_frame: str) -> dict[str, float]:
        height = self._settings.localisation.base_height
        return camera_mount(self.transforms, self.body_frame, camera_frame, height, self.now)

    def tilt_of(self, imu_frame: str, quaternion: Sequence[float]) -> Tilt:
        return self._localiser.tilt_of(imu_frame, quaternion)

    def set_fence(self, corners: Sequence[tuple[float, float]] | None) -> None:
        self._guide.fence = None if corners is None else Fence(corners, self._robot)

    def set_home(self) -> None:
        self._guide.set_home()

    def expect_depth(self) -> None:
        self.supervisor.expect(DEPTH, carrier=IMAGES)

    def set_speed_limit(self, speed: float) -> None:
        self._robot = replace(self._robot, max_speed=speed)
        if self.planner:
            self.planner.set_speed_limit(speed)

    def on_camera(self, camera: Camera) -> None:
        if self.planner is None:
            self.planner = Planner(camera, self._robot, self._settings, self.navigator)
        elif camera != self.planner.camera:
            self.planner.set_camera(camera)
        self.supervisor.recovered(CAMERA)

    def on_odometry(
        self, stamp: float, pose: Pose, tilt: Tilt, velocity: Velocity, frames: tuple[str, str]
    ) -> None:
        if not all(map(math.isfinite, (*pose, *velocity))):
            raise ValueError("its pose or velocity is not finite")
        self._require_fresh(stamp)
        newest = self._poses.newest
        if newest and stamp <= newest[0]:
            return
        jumped = frames[0] != self.odometry_frame or self._poses.is_jump(stamp, pose)
        if newest and jumped:
            self.supervisor.cancel("odometry jumped")
            self._guide.odometry_broke()
            self._forget(newest[1])
        elif self._freeze.is_frozen(pose, velocity, stamp, self.command, self._scene_moves):
            self.supervisor.cancel("odometry does not follow the commands")
            self._forget(pose)
        self._localiser.odometry_frame, self._localiser.body_frame = frames
        self._localiser.move(pose, jumped or not newest)
        self._guide.record(stamp, self.planner.memory if self.planner else None)
        self._poses.add(stamp, pose, velocity)
        self._odometry_tilts.add(stamp, tilt)
        self.supervisor.heard(ODOMETRY, self.now)

    def on_imu(self, stamp: float, tilt: Tilt) -> None:
        self._require_fresh(stamp)
        self._imu_tilts.add(stamp, tilt)
        self.supervisor.heard(IMU, self.now)

    def on_fix(
        self, stamp: float, latitude: float, longitude: float, error: float = 0.0, frame: str = ""
    ) -> None:
        """`error` is in metres RMS, and 0 if unknown. A bad fix counts as none."""
        if pose := self.pose_at(stamp):
            self._localiser.on_fix(stamp, Plane(latitude, longitude), error, frame, pose)
        else:
            self._localiser.gps.excuse = "the fixes are stamped on another clock than odometry"

    def on_goal(self, frame: str, stamp: float, points: list[tuple[float, float]]) -> None:
        """A goal from a topic, whose publisher may repeat it."""
        requests, supervisor, ended = self._requests, self.supervisor, self.navigator.result
        requests.hear((frame, points), stamp, self.now)
        self.goal_stamp = stamp
        goes_on = requests.is_repeat and not ended and frame == self._guide.frame
        if goes_on or (requests.is_copy and supervisor.goal_is_spent):
            return
        was_stopped = bool(ended and ended.state is not State.ARRIVED and supervisor.goal_is_spent)
        self._consider(Route(points, frame), stamp, was_stopped)

    def request(self, goal: Goal, stamp: float = 0.0) -> int:
        """A goal from an action or a service. Returns its id, also if it is refused."""
        self._requests.hear(goal, stamp, self.now)
        self.goal_stamp = stamp
        self._consider(goal, stamp, was_stopped=False)
        return self.navigator.goal_id

    def _consider(self, goal: Goal, stamp: float, was_stopped: bool) -> None:
        """Replace the goal. One that is refused still ends the drive to the old one."""
        supervisor = self.supervisor
        late = self._requests.objection(stamp, supervisor.person_acted_at, was_stopped)
        if why := supervisor.person(self.now) or late:
            supervisor.goal_is_spent = True
            self.navigator.refuse(why)
        else:
            self._start(goal)

    def start(self, frame: str, points: list[tuple[float, float]]) -> None:
        self._start(Route(points, frame))

    def _start(self, goal: Goal) -> None:
        self.supervisor.started(self.now)
        self.supervisor.recovered(LOCALISATION)
        try:
            self._guide.start(goal)
        except ValueError as error:
            code = Code.TF_ERROR if isinstance(error, TransformError) else Code.REFUSED
            self.navigator.refuse(str(error), code)
        else:
            self._started_at = self.now

    def on_still_scene(self, seconds: float) -> None:
        """The camera's picture, which shows more than a mask, has not changed for this long."""
        self._scene_moves = seconds < SCENE_MOVING
        before = self._poses.earliest_since(max(self.now - seconds, self._started_at))
        newest = self._poses.newest
        if not (before and newest and self.supervisor.has_goal):
            return
        if slip_share(before, newest[1]) > 1:
            self.navigator.finish(State.STUCK, SLIPPING)
            if self.planner:
                self.planner.reset(before)

    def on_image(self, stamp: float, navigability: np.ndarray, **layers: np.ndarray) -> Plan:
        self._require_fresh(stamp)
        if stamp <= self._image_stamp:
            raise ValueError("it is out of order, or a repeat")
        self._image_stamp = stamp
        planner, pose = self.planner, self._poses.at(stamp)
        if planner:
            _require_same_shape(navigability, planner.camera)
        if pose is None:
            raise ValueError("there is no odometry for its time of exposure")
        self.supervisor.heard(IMAGES, min(self.now, stamp + USUAL_LATENCY))
        if DEPTH in layers:
            self.supervisor.heard(DEPTH, min(self.now, stamp + USUAL_LATENCY))
        self._place_goal()
        veto = self.veto()
        if planner is None or self.supervisor.problem(self.now):
            assert veto is not None
            return veto
        latency = max(self.now - stamp, 0.0) + ACTUATION_DELAY
        tilt = (self._imu_tilts or self._odometry_tilts).at(stamp)
        plan = planner.step(navigability, pose, stamp, latency, tilt, **layers)
        if plan.linear and (why := self._guide.objection(Velocity(plan.linear, plan.angular))):
            self.supervisor.cancel(why, Code.FENCE)
            return self.veto() or plan
        self.command = STOP if self._settings.dry_run else Velocity(plan.linear, plan.angular)
        if plan.state != State.WAITING:
            self._planned_at = self.now
        elif self.now - max(self._planned_at, self._started_at) > OUTAGE_LIMIT:
            # Masks that cannot be used are an outage too, and its end must not restart the robot.
            self.supervisor.cancel(f"{plan.reason}, for over {OUTAGE_LIMIT:g} s")
        return veto or plan

    def _place_goal(self) -> None:
        self.supervisor.recovered(LOCALISATION)
        try:
            if self.supervisor.has_goal:
                self._guide.place()
        except Jump as jump:
            self.supervisor.cancel(str(jump), Code.TF_ERROR)
        except TransformError as error:
            self.supervisor.fault(LOCALISATION, str(error))

    def _require_fresh(self, stamp: float) -> None:
        if self.now - stamp > MAX_AGE:
            raise ValueError(f"it is stale, over {MAX_AGE} s old (slow, or on another clock)")
        if stamp - self.now > MAX_LEAD:
            raise ValueError("it is stamped in the future: the clocks disagree")


def _require_same_shape(navigability: np.ndarray, camera: Camera) -> None:
    if not has_shape_of(navigability, camera):
        height, width = navigability.shape
        raise ValueError(
            f"it is {width}×{height}, but camera_info is {camera.width}×{camera.height}"
        )
