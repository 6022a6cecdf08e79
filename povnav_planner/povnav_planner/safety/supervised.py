"""The planner under supervision: every input of the node, as plain values and times."""

import math
from dataclasses import replace

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.geometry import STOP, Pose, Robot, Tilt, Velocity, wrap
from povnav_planner.odometry import FreezeDetector, PoseHistory, TiltHistory
from povnav_planner.plan import Plan, State
from povnav_planner.planner import MAX_WAYPOINTS, SLIPPING, Planner
from povnav_planner.progress import SLIP_DISTANCE, SLIP_STRIKES, SLIP_TURN
from povnav_planner.settings import Settings
from povnav_planner.supervisor import OUTAGE_LIMIT, Supervisor

IMAGES, ODOMETRY, IMU, CAMERA = "navigability", "odometry", "imu", "camera"
MAX_AGE = 0.45
MAX_LEAD = 0.25  # simulated time reaches a node apart from the messages that it stamps
ACTUATION_DELAY = 0.1
REWIND = 0.05
USUAL_LATENCY = 0.2  # a later image has used up part of the silence that is tolerated after it
REPEAT_WINDOW = 2.5
SCENE_MOVING = 1.0  # a picture that changed this recently shows motion
ASPECT_TOLERANCE = 0.02


class Pilot:
    def __init__(
        self, robot: Robot, settings: Settings, max_goal_distance: float, dry_run: bool = False
    ) -> None:
        self._dry_run = dry_run
        self._robot, self._settings, self._max_goal_distance = robot, settings, max_goal_distance
        self.supervisor = Supervisor([IMAGES, ODOMETRY])
        self.supervisor.fault(CAMERA, "no camera_info yet")
        self.planner: Planner | None = None
        self.odometry_frame = self.body_frame = ""
        self._pending: np.ndarray | None = None
        self.now = self._request_at = self._started_at = -math.inf
        self._request: object = None
        self.goal_stamp = math.nan  # lets a sender tell its own goal's fate from another's
        self._destination = (math.nan, math.nan)
        self._forget()

    def _forget(self, last_true_pose: Pose | None = None) -> None:
        self._freeze, self._command, self._scene_moves = FreezeDetector(), STOP, False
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
            self._forget()
        self.now = now

    def veto(self) -> Plan | None:
        plan = self.supervisor.veto(self.now)
        if plan and self.planner:
            self.planner.note_stop(self.now + ACTUATION_DELAY)
            self._command = STOP
        return plan

    @property
    def newest_pose(self) -> Pose | None:
        return self._poses.newest[1] if self._poses.newest else None

    @property
    def metres_to_goal(self) -> float:
        return math.dist(self.newest_pose[:2], self._destination) if self.newest_pose else math.nan

    def set_speed_limit(self, speed: float) -> None:
        self._robot = replace(self._robot, max_speed=speed)
        if self.planner:
            self.planner.set_speed_limit(speed)

    def on_camera(self, camera: Camera) -> None:
        if self.planner is None:
            self.planner = Planner(camera, self._robot, self._settings)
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
        if newest and (frames[0] != self.odometry_frame or self._poses.is_jump(stamp, pose)):
            self.supervisor.cancel("odometry jumped")
            self._forget(newest[1])
        elif self._freeze.is_frozen(pose, stamp, self._command, self._scene_moves):
            self.supervisor.cancel("odometry does not follow the commands")
            self._forget(pose)
        self.odometry_frame, self.body_frame = frames
        self._poses.add(stamp, pose, velocity)
        self._odometry_tilts.add(stamp, tilt)
        self.supervisor.heard(ODOMETRY, self.now)

    def on_imu(self, stamp: float, tilt: Tilt) -> None:
        self._require_fresh(stamp)
        self._imu_tilts.add(stamp, tilt)
        self.supervisor.heard(IMU, self.now)

    def on_goal(self, frame: str, stamp: float, points: list[tuple[float, float]]) -> None:
        """Replace the goal. One that is refused still ends the drive to the old one."""
        # A publisher left repeating its goal must not undo an emergency stop.
        request = frame, stamp, points
        repeated = request == self._request and self.now - self._request_at < REPEAT_WINDOW
        self._request, self._request_at = request, self.now
        if repeated and self.supervisor.goal_is_spent:
            return
        self.goal_stamp, self._destination = stamp, (math.nan, math.nan)
        try:
            self._pending = self._in_odometry_frame(frame, np.reshape(points, (-1, 2)))
        except ValueError as error:
            self.supervisor.finish(State.CANCELLED, f"goal refused: {error}")
            self._request = None
        else:
            self.supervisor.start(self.now)
            self._started_at, self._destination = self.now, tuple(self._pending[-1])

    def on_still_scene(self, seconds: float) -> None:
        """The camera's picture, which shows more than a mask, has not changed for this long."""
        self._scene_moves = seconds < SCENE_MOVING
        before = self._poses.earliest_since(max(self.now - seconds, self._started_at))
        newest = self._poses.newest
        if not (before and newest and self.supervisor.has_goal):
            return
        travelled, turned = newest[1].distance_to(before), abs(wrap(newest[1].yaw - before.yaw))
        if max(travelled / SLIP_DISTANCE, turned / SLIP_TURN) > SLIP_STRIKES:
            self.supervisor.finish(State.STUCK, SLIPPING)
            if self.planner:
                self.planner.reset(before)

    def on_image(self, stamp: float, navigability: np.ndarray) -> Plan:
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
        veto = self.veto()
        if planner is None or self.supervisor.problem(self.now):
            assert veto is not None
            return veto
        if veto:
            planner.cancel()
        elif self._pending is not None:
            planner.set_waypoints(self._pending.tolist())
            self._pending = None
        latency = max(self.now - stamp, 0.0) + ACTUATION_DELAY
        tilt = (self._imu_tilts or self._odometry_tilts).at(stamp)
        plan = planner.step(navigability, pose, stamp, latency, tilt)
        self._command = STOP if self._dry_run else Velocity(plan.linear, plan.angular)
        if plan.state.is_final and not veto:
            self.supervisor.finish(plan.state, plan.reason)
        if plan.state != State.WAITING:
            self._planned_at = self.now
        elif self.now - max(self._planned_at, self._started_at) > OUTAGE_LIMIT:
            # Masks that cannot be used are an outage too, and its end must not restart the robot.
            self.supervisor.cancel(f"{plan.reason}, for over {OUTAGE_LIMIT:g} s")
        return veto or plan

    def _require_fresh(self, stamp: float) -> None:
        if self.now - stamp > MAX_AGE:
            raise ValueError(f"it is stale, over {MAX_AGE} s old (slow, or on another clock)")
        if stamp - self.now > MAX_LEAD:
            raise ValueError("it is stamped in the future: the clocks disagree")

    def _in_odometry_frame(self, frame: str, points: np.ndarray) -> np.ndarray:
        if self._poses.newest is None:
            raise ValueError("there is no odometry yet to place it in")
        if not 0 < len(points) <= MAX_WAYPOINTS:
            raise ValueError(f"it has {len(points)} points, not 1 to {MAX_WAYPOINTS}")
        if not np.isfinite(points).all():
            raise ValueError("it is not finite")
        pose = self._poses.newest[1]
        if frame != self.odometry_frame:
            if not frame or frame != self.body_frame:
                raise ValueError(
                    f"its frame '{frame}' cannot be resolved to '{self.odometry_frame}'; "
                    f"send it in that frame or in '{self.body_frame}'"
                )
            points = pose.to_world(points)
        longest = np.linalg.norm(np.diff(points, axis=0, prepend=[pose[:2]]), axis=1).max()
        if longest > self._max_goal_distance:
            limit = self._max_goal_distance
            raise ValueError(f"a leg of {longest:.0f} m is beyond max_goal_distance, {limit:g} m")
        return points


def _require_same_shape(navigability: np.ndarray, camera: Camera) -> None:
    """A rescaled image keeps its view. A cropped one does not, and needs its own calibration."""
    height, width = navigability.shape
    if abs(width * camera.height / (height * camera.width) - 1) > ASPECT_TOLERANCE:
        raise ValueError(
            f"it is {width}×{height}, but camera_info is {camera.width}×{camera.height}"
        )
