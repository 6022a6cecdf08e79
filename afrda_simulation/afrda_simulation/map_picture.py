"""A drive seen from above."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from afrda_simulation.forest import Trail
from afrda_simulation.obstacles import FIGURES, Kind, Obstacles
from povnav_planner import Pose, Robot

COLOURS = {
    Kind.TREE: (96, 62, 34),
    Kind.BUSH: (46, 125, 60),
    Kind.ROCK: (125, 125, 130),
    Kind.LOG: (150, 96, 50),
    Kind.PUDDLE: (80, 140, 220),
    Kind.ANIMAL: (140, 70, 200),
    Kind.LIMB: (230, 150, 30),
    Kind.DITCH: (30, 30, 60),
    Kind.WALL: (70, 70, 70),
    **dict.fromkeys(FIGURES, (220, 60, 160)),
}
GROUND, TRAIL, LINE = (222, 231, 205), (214, 196, 162), (170, 175, 160)
TRACK, ROUTE, BODY, GOAL = (20, 90, 210), (240, 130, 20), (240, 190, 20), (210, 40, 40)
BORDER = 2.5
SUBPIXEL_BITS = 4


class MapPicture:
    """The start is at the bottom and the goal at the top."""

    def __init__(
        self,
        obstacles: Obstacles,
        goal: tuple[float, float],
        size: tuple[int, int],
        trail: Trail | None = None,
    ) -> None:
        self._size, self._frame = (
            size,
            Pose(goal[0] / 2, goal[1] / 2, float(np.arctan2(goal[1], goal[0]))),
        )
        self._scale = size[1] / (np.hypot(*goal) + 2 * BORDER)
        self._background = image = np.full((size[1], size[0], 3), GROUND, np.uint8)
        if trail:
            xs = np.arange(-2 * BORDER, goal[0] + 2 * BORDER, 0.2)
            self._line(
                image,
                np.column_stack([xs, trail.y_at(xs)]),
                TRAIL,
                max(round(trail.width * self._scale), 1),
            )
        self._line(image, [(0, 0), goal], LINE, 1)
        for obstacle in obstacles:
            self._fill(image, obstacle.outline, COLOURS[obstacle.kind])
        centre = (self._pixels(goal) >> SUBPIXEL_BITS).tolist()
        cv2.drawMarker(image, centre, GOAL, cv2.MARKER_TILTED_CROSS, 14, 2, cv2.LINE_AA)

    def draw(self, track: list[Pose], robot: Robot, route: ArrayLike = ()) -> np.ndarray:
        image = self._background.copy()
        self._line(image, np.reshape(route, (-1, 2)), ROUTE, 1)
        self._line(image, np.array(track)[:, :2], TRACK, 2)
        self._fill(image, track[-1].to_world(robot.corners()), BODY)
        self._line(image, track[-1].to_world([(0, 0), (robot.length / 2, 0)]), (0, 0, 0), 2)
        return image

    def _pixels(self, points: ArrayLike) -> np.ndarray:
        pixels = np.divide(self._size, 2) - self._scale * self._frame.to_body(points)[..., ::-1]
        return np.asarray(np.rint(pixels * 2**SUBPIXEL_BITS), np.int32)

    def _line(
        self, image: np.ndarray, points: ArrayLike, colour: tuple[int, ...], width: int
    ) -> None:
        cv2.polylines(
            image, [self._pixels(points)], False, colour, width, cv2.LINE_AA, SUBPIXEL_BITS
        )

    def _fill(self, image: np.ndarray, points: ArrayLike, colour: tuple[int, ...]) -> None:
        cv2.fillPoly(image, [self._pixels(points)], colour, cv2.LINE_AA, SUBPIXEL_BITS)
