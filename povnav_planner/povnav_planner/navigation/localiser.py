"""Where the robot is: in odometry's frame, in any frame of TF, and on the earth."""

import math
from collections.abc import Sequence

import numpy as np

from povnav_planner.geometry import Pose, Tilt, wrap
from povnav_planner.navigation import frames
from povnav_planner.navigation.earth import Plane, Position
from povnav_planner.navigation.frames import ORIGIN, TransformError, Transforms, compose, inverse
from povnav_planner.navigation.gps import Gps
from povnav_planner.navigation.settings import Localisation

MAP = "map"
LEVER = 5.0  # metres ahead, at which a correction of the heading counts as a jump


class Jump(TransformError):
    pass


class Localiser:
    def __init__(self, settings: Localisation) -> None:
        self._settings = settings
        self.transforms, self.gps = Transforms(), Gps(settings)
        self.now = -math.inf
        self.odometry_frame = self.body_frame = ""
        self.pose = ORIGIN
        self.steady = ORIGIN  # the pose by odometry, with its jumps taken out
        self._watched: dict[str, Pose] = {}

    @property
    def has_datum(self) -> bool:
        return (self._settings.datum_latitude, self._settings.datum_longitude) != (None, None)

    def move(self, pose: Pose, jumped: bool) -> None:
        if not jumped:
            self.gps.blind_metres += pose.distance_to(self.pose)
            self.steady = self._steadied(pose)
        self.pose = pose

    def on_fix(self, stamp: float, place: Plane, error: float, frame: str, pose: Pose) -> None:
        """`pose` is the odometry's at the time of the fix."""
        try:
            x, y = self.transforms.lookup(self.body_frame, frame, self.now)[:2, 3].tolist()
        except TransformError:
            x = y = 0.0  # an antenna is nearer to the robot's middle than most fixes are
        self.gps.add(stamp, place, error, self._steadied(compose(pose, Pose(x, y, 0.0))))

    def tilt_of(self, imu_frame: str, quaternion: Sequence[float]) -> Tilt:
        """The body's, from an IMU's orientation."""
        mount = np.eye(4)
        if self.transforms and imu_frame and not self._settings.imu_is_aligned:
            mount = self.transforms.lookup(self.body_frame or imu_frame, imu_frame, self.now)
        return frames.tilt_of(frames.rotation(quaternion) @ mount[:3, :3].T)

    def placement_of(self, frame: str) -> Pose:
        """Where the frame lies in odometry's."""
        if self.rides_on_robot(frame):
            return compose(self.pose, self.transforms.level_pose(self.body_frame, frame, self.now))
        return self.transforms.level_pose(self.odometry_frame, frame, self.now)

    def rides_on_robot(self, frame: str) -> bool:
        return frame != self.odometry_frame and self.transforms.rides_on(frame, self.body_frame)

    def pose_in(self, frame: str) -> Pose:
        return compose(inverse(self.placement_of(frame)), self.pose)

    def position(self) -> Position:
        settings = self._settings
        if not self.has_datum:
            return self.gps.position(self.steady)
        if settings.datum_latitude is None or settings.datum_longitude is None:
            raise TransformError("a datum needs both localisation.datum_latitude and _longitude")
        self.gps.require_recent_fix()  # the map frame coasts on without saying so
        east, north, heading = compose(Pose(0.0, 0.0, settings.datum_yaw), self.pose_in(MAP))
        datum = Plane(settings.datum_latitude, settings.datum_longitude)
        return Position(datum.to_place(east, north), heading, settings.gps_error)

    def watch(self, frame: str) -> None:
        """Raise Jump if the frame has moved too far since the last call."""
        placement = self.placement_of(frame)
        before, self._watched[frame] = self._watched.get(frame, placement), placement
        old, new = (compose(inverse(one), self.pose) for one in (before, placement))
        metres, turn = old.distance_to(new), abs(wrap(new.yaw - old.yaw))
        if max(metres, LEVER * turn) > self._settings.max_jump:
            raise Jump(
                f"the transform between '{frame}' and '{self.odometry_frame}' jumped by "
                f"{metres:.1f} m and {math.degrees(turn):.0f}°"
            )

    def forget_watched(self) -> None:
        self._watched.clear()

    def _steadied(self, pose: Pose) -> Pose:
        return compose(self.steady, compose(inverse(self.pose), pose))
