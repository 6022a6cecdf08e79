"""What the planner makes of an image, drawn over it."""

import cv2
import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.config import Robot
from povnav_planner.plan import Plan

HORIZON, PATH, POG, HOG = (255, 70, 70), (60, 150, 255), (255, 0, 255), (255, 230, 0)
NAVIGABLE, NOT_NAVIGABLE = (70, 90, 70), (25, 25, 25)
GRID, GRID_METRES = (255, 255, 255), 5
FONT = cv2.FONT_HERSHEY_SIMPLEX
_BACKDROP = np.array([*[NOT_NAVIGABLE] * 255, NAVIGABLE], np.uint8)[:, None]


def backdrop(navigability: np.ndarray) -> np.ndarray:
    return cv2.applyColorMap(navigability, _BACKDROP)


def draw_plan(background: np.ndarray, plan: Plan) -> np.ndarray:
    image = background.copy()
    height, width = image.shape[:2]
    scale = width / 640
    if len(plan.path):
        cv2.fillPoly(image, [_pixels(plan.path)], PATH)
        image = cv2.addWeighted(image, 0.5, background, 0.5, 0)
    cv2.polylines(
        image, [_pixels(plan.horizon)], False, HORIZON, max(1, round(2 * scale)), cv2.LINE_AA
    )
    for name, pixel, colour in (("POG", plan.pog, POG), ("HOG", plan.hog, HOG)):
        if pixel:
            cv2.circle(
                image,
                (round(pixel[0]), round(pixel[1])),
                round(10 * scale),
                colour,
                -1,
                cv2.LINE_AA,
            )
            x = np.clip(pixel[0] + 14 * scale, 0, width - 60 * scale)
            y = np.clip(pixel[1], 26 * scale, height - 40 * scale)
            cv2.putText(image, name, (int(x), int(y)), FONT, 0.7 * scale, colour, 2, cv2.LINE_AA)
    caption = f"{plan.state}  {plan.linear:+.2f} m/s  {plan.angular:+.2f} rad/s"
    corner = (round(12 * scale), height - round(14 * scale))
    cv2.putText(image, caption, corner, FONT, 0.7 * scale, (255, 255, 255), 2, cv2.LINE_AA)
    return image


def draw_ground_grid(rgb: np.ndarray, camera: Camera, robot: Robot) -> np.ndarray:
    """Lines a metre apart, counted from the bumper, and the lane that the robot would sweep."""
    image, scale, bumper = rgb.copy(), camera.width / 640, robot.length / 2
    far, thickness = bumper + GRID_METRES, max(1, round(scale))

    def line(start: tuple[float, float], end: tuple[float, float], colour: tuple[int, ...]) -> None:
        pixels = _pixels(camera.project(np.linspace(start, end, 200)))
        cv2.polylines(image, [pixels], False, colour, thickness, cv2.LINE_AA)

    for metres in range(1, GRID_METRES + 1):
        line((bumper + metres, -2), (bumper + metres, 2), GRID)
        for x, y in _pixels(camera.project([(bumper + metres, 0)])).tolist():
            cv2.putText(image, f"{metres} m", (x + 3, y - 3), FONT, 0.45 * scale, HOG, thickness)
    for left in range(-2, 3):
        line((bumper, left), (far, left), GRID)
    for side in (-robot.width / 2, robot.width / 2):
        line((bumper, side), (far, side), HOG)
    return image


def _pixels(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.rint(points[np.isfinite(points[:, 0])]).clip(-1e5, 1e5), np.int32)
