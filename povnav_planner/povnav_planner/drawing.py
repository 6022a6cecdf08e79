"""A plan, drawn over the image that it was made on."""

import cv2
import numpy as np

from povnav_planner.plan import Plan

HORIZON, PATH, POG, HOG = (255, 70, 70), (60, 150, 255), (255, 0, 255), (255, 230, 0)
NAVIGABLE, NOT_NAVIGABLE = (70, 90, 70), (25, 25, 25)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def backdrop(navigability: np.ndarray) -> np.ndarray:
    palette = np.array([NOT_NAVIGABLE, NAVIGABLE], np.uint8)
    return palette.take(navigability == 255, axis=0)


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


def _pixels(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.rint(points[np.isfinite(points[:, 0])]).clip(-1e5, 1e5), np.int32)
