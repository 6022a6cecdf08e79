"""Noticing that odometry and the world have parted."""

import math

import numpy as np

from povnav_planner.geometry import STOP, Pose, Velocity, wrap
from povnav_planner.povnav.horizon import Horizon

SLIP_DISTANCE, SLIP_TURN = 0.8, 1.0
SLIPPING = "the wheels turn, but the scene stands still"
FEWEST_LANDMARKS = 5  # rays
NOTICEABLE_SPEED = 0.15
FREEZE_IN_MOTION, FREEZE_AT_REST = 0.28, 3.0  # seconds
JITTER = 0.002  # metres and radians by which a filter's pose wanders on its own


def slip_share(before: Pose, after: Pose) -> float:
    """At 1, the robot has moved so far that the scene must have changed."""
    turn = abs(wrap(after.yaw - before.yaw))
    return max(after.distance_to(before) / SLIP_DISTANCE, turn / SLIP_TURN)


class SlipDetector:
    """Trunks that odometry says were approached, and that are where they were in the image.

    Verges and the skyline are no evidence, since they look the same from farther on.
    """

    def __init__(self) -> None:
        self._reference: tuple[Horizon, Pose] | None = None
        self.strikes = 0
        self.last_true_pose: Pose | None = None

    def is_slipping(self, horizon: Horizon, pose: Pose) -> bool:
        if self._reference is None or len(self._reference[0].far) != len(horizon.far):
            self._reference = horizon, pose
        before, then = self._reference
        if slip_share(then, pose) > 1 / 2:
            trunks = before.stands_out & ~before.too_close & ~before.speck
            rays, ranges, shown = before.locate(pose.to_body(then.to_world(before.ends[trunks])))
            expected = np.abs(ranges - before.far[rays]) * shown
            telling = expected > SLIP_DISTANCE / 4
            same = np.abs(horizon.far - before.far) < SLIP_DISTANCE / 8
            unchanged = np.count_nonzero(telling & same[trunks] & same[rays])
            still = unchanged >= max(FEWEST_LANDMARKS, telling.sum() * 3 / 4)
            self.last_true_pose = self.last_true_pose if self.strikes else then
            self.strikes = self.strikes + 1 if still else 0
            self._reference = horizon, pose
        return self.strikes > 1


class FreezeDetector:
    """Odometry that keeps coming, freshly stamped, but no longer follows the commands.

    A filter that has lost its inputs either stands still, or coasts on at its last velocity.
    """

    def __init__(self) -> None:
        self._pose: Pose | None = None
        self._since = self._agreed_at = math.inf
        self._was_moving = False
        self._velocity = self._command = STOP

    def is_frozen(
        self, pose: Pose, velocity: Velocity, stamp: float, command: Velocity, scene_moves: bool
    ) -> bool:
        return self._stands(pose, stamp, command, scene_moves) | self._coasts(
            velocity, stamp, command
        )

    def _stands(self, pose: Pose, stamp: float, command: Velocity, scene_moves: bool) -> bool:
        commanded = max(map(abs, command)) > NOTICEABLE_SPEED
        last = self._pose
        moved = not last or max(pose.distance_to(last), abs(wrap(pose.yaw - last.yaw))) > JITTER
        if moved or not commanded:
            self._was_moving = commanded and last is not None
            self._pose, self._since = pose, stamp
        elif not (self._was_moving or scene_moves):
            self._since = stamp  # a robot that truly has not started is no danger
        return stamp - self._since > (FREEZE_IN_MOTION if self._was_moving else FREEZE_AT_REST)

    def _coasts(self, velocity: Velocity, stamp: float, command: Velocity) -> bool:
        if math.dist(velocity, self._velocity) > JITTER or math.hypot(*velocity) < NOTICEABLE_SPEED:
            self._velocity, self._command = velocity, command
        # With no command of ours, a person may be driving.
        if command == STOP or math.dist(command, self._command) < NOTICEABLE_SPEED:
            self._agreed_at = stamp
        return stamp - self._agreed_at > FREEZE_AT_REST / 3
