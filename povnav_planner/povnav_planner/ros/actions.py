"""Nav2's action servers. The newest goal wins, whichever way it came."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import Header

from povnav_planner.navigation.frames import ORIGIN, TransformError
from povnav_planner.navigation.goals import EARTH, Code, Route
from povnav_planner.node_settings import SPEED_LIMIT
from povnav_planner.orders import Cancel, Wish
from povnav_planner.ros import messages
from povnav_planner.ros.action_messages import ACTIONS, feedback_of, goal_of, result_of
from povnav_planner.safety.supervised import SupervisedPlanner

FEEDBACK_PERIOD = 0.2


@dataclass
class _Errand:
    kind: Any
    handle: ServerGoalHandle
    result: Future = field(default_factory=Future)
    goal_id: int = -1
    frame: str = ""
    began: float = 0.0
    fed_at: float = -math.inf
    missed: tuple[int, ...] = ()

    def end(self, code: Code, reason: str) -> None:
        if code is Code.NONE:
            self.handle.succeed()
        elif self.handle.is_cancel_requested:
            self.handle.canceled()
        else:
            self.handle.abort()
        self.result.set_result(result_of(self.kind, self.handle.request, code, reason, self.missed))

    async def await_result(self, _handle: ServerGoalHandle) -> Any:
        return await self.result


class Actions:
    """Every goal is accepted, since a rejection cannot say why. One that is refused is aborted."""

    def __init__(
        self,
        node: Node,
        supervised: SupervisedPlanner,
        catch_up: Callable[[], None],
        order: Callable[[Wish, float], None],
    ) -> None:
        self._node, self._supervised = node, supervised
        self._catch_up, self._order = catch_up, order
        self._errand: _Errand | None = None
        for name, kind in ACTIONS.items():
            ActionServer(
                node,
                kind,
                name,
                execute_callback=lambda _handle: None,
                handle_accepted_callback=partial(self._begin, kind),
                cancel_callback=lambda _handle: CancelResponse.ACCEPT,
            )

    def update(self) -> None:
        """Heed a cancellation, and tell the client how its goal stands."""
        if not (errand := self._errand):
            return
        navigator = self._supervised.navigator
        if navigator.goal_id != errand.goal_id:
            self._errand = None
            errand.end(Code.STOPPED, "another goal has replaced this one")
            return
        if errand.handle.is_cancel_requested and navigator.has_goal:
            self._order(Cancel("its action was cancelled"), 0.0)
        progress, now = navigator.progress, self._supervised.now
        errand.missed = progress.missed
        if progress.code is not None:
            self._errand = None
            errand.end(progress.code, progress.reason)
        elif abs(now - errand.fed_at) >= FEEDBACK_PERIOD:
            speed = self._node.get_parameter(SPEED_LIMIT).value
            pose, errand.fed_at = self._pose(errand.frame), now
            errand.handle.publish_feedback(
                feedback_of(errand.kind, progress, pose, now - errand.began, speed)
            )

    def _begin(self, kind: Any, handle: ServerGoalHandle) -> None:
        self._catch_up()
        errand = _Errand(kind, handle, began=self._supervised.now)
        handle.execute(errand.await_result)
        try:
            goal, stamp = goal_of(handle.request)
        except ValueError as error:
            self._order(Cancel("a new goal was refused"), 0.0)
            errand.end(Code.REFUSED, f"goal refused: {error}")
            return
        self._order(goal, stamp)
        self.update()  # the old errand ends
        errand.goal_id = self._supervised.navigator.goal_id
        if isinstance(goal, Route) and goal.frame not in (EARTH, self._supervised.body_frame):
            errand.frame = goal.frame
        self._errand = errand
        self.update()

    def _pose(self, frame: str) -> PoseStamped:
        """In the goal's frame, while TF allows."""
        supervised, stamp = self._supervised, self._node.get_clock().now().to_msg()
        try:
            pose = supervised.pose_in(frame)
        except TransformError:
            frame, pose = supervised.odometry_frame, supervised.newest_pose or ORIGIN
        return messages.pose_message(pose, Header(stamp=stamp, frame_id=frame))
