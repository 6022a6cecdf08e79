"""A polygon on the earth that the robot stays inside."""

from collections.abc import Sequence

import numpy as np
import shapely

from povnav_planner.config import Robot
from povnav_planner.geometry import Velocity
from povnav_planner.navigation.earth import Plane, Position, are_places

ERRORS_KEPT = 2.0  # RMS errors of the position that are kept from the fence
REACTION_TIME = 1.0  # seconds from an exposure to braking, if no further image comes


class Fence:
    def __init__(self, corners: Sequence[tuple[float, float]], robot: Robot) -> None:
        """Corners are (latitude, longitude)."""
        if len(set(map(tuple, corners))) < 3 or not are_places(corners).all():
            raise ValueError("a fence has three or more corners, each a latitude and a longitude")
        self._robot, self._plane = robot, Plane(*corners[0])
        self._polygon = shapely.Polygon(self._plane.to_metres(corners))
        if not self._polygon.is_valid:
            raise ValueError("the fence crosses itself: give its corners in order")

    def check(self, position: Position, places: np.ndarray, indices: np.ndarray) -> None:
        """Raise ValueError unless the robot and these waypoints are inside."""
        points = self._plane.to_metres(np.vstack([position.place, places]))
        room, margin = self._room(points), self._margin(position)
        if room[0] < 0:
            raise ValueError(f"the robot is {-room[0]:.0f} m outside the fence")
        legs = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1))
        for wrong, fault in (
            (room[1:] < 0, "is outside the fence"),
            (room[1:] < margin, f"is within {margin:.1f} m of the fence, too near for this GPS"),
            (~shapely.covers(self._polygon, legs), "cannot be reached straight inside the fence"),
        ):
            if wrong.any():
                raise ValueError(f"waypoint {indices[wrong.argmax()] + 1} {fault}")

    def objection(self, position: Position, command: Velocity) -> str:
        """Why the command must not be obeyed. One that leads away from the fence always may."""
        pose, speed = position.pose_on(self._plane), abs(command.linear)
        seconds = REACTION_TIME + speed / (2 * self._robot.max_acceleration)
        ends = [pose.advanced(one, seconds) for one in (command, command._replace(angular=0.0))]
        here, *there = self._room(np.array([pose, *ends])[:, :2])
        least = here - speed * seconds if position.heading is None else min(there)
        if least < min(here, margin := self._margin(position)):
            return f"the fence is {max(here, 0):.1f} m away, and {margin:.1f} m are kept from it"
        return ""

    def _margin(self, position: Position) -> float:
        return self._robot.turning_radius + ERRORS_KEPT * position.error

    def _room(self, points: np.ndarray) -> np.ndarray:
        """From each point to the fence; negative outside."""
        distances = shapely.distance(self._polygon.exterior, shapely.points(points))
        return np.where(shapely.contains_xy(self._polygon, points), distances, -distances)
