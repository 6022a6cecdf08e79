"""One frame of a replay's video. It is drawn at the size of its panels, whatever the camera's."""

from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from afrda_bringup.commands.replay.perception import Seen
from afrda_bringup.commands.replay.reports import Report
from afrda_bringup.commands.video import PANEL, four_panels, titled
from afrda_segmentation import InputError
from afrda_segmentation.drawing import colour_classes
from afrda_segmentation.images import half_turned, resize_for_network
from afrda_segmentation.model_folder import Manifest
from povnav_planner import Plan
from povnav_planner.drawing import backdrop, draw_plan

CAMERA_ALONE = (640, 480)


def _scaled(plan: Plan, scale: float) -> Plan:
    pog, hog = (pixel and (scale * pixel[0], scale * pixel[1]) for pixel in (plan.pog, plan.hog))
    return replace(plan, pog=pog, hog=hog, horizon=scale * plan.horizon, path=scale * plan.path)


def camera_picture(report: Report, upside_down: bool) -> np.ndarray | None:
    """For a frame that the planner never got."""
    with suppress(InputError):
        if report.frame:
            return titled(half_turned(report.frame(), upside_down), CAMERA_ALONE, "Camera")
    return None


def picture(seen: Seen, plan: Plan, manifest: Manifest) -> np.ndarray:
    rgb = np.zeros((*PANEL[::-1], 3), np.uint8) if seen.rgb is None else seen.rgb
    scale = min(PANEL[0] / rgb.shape[1], PANEL[1] / rgb.shape[0])
    width, height = (max(round(scale * side), 1) for side in rgb.shape[1::-1])
    rgb = resize_for_network(rgb, width, height)
    if result := seen.segmentation:
        indices, mask = (
            cv2.resize(image, (width, height), interpolation=cv2.INTER_NEAREST)
            for image in (result.classes, result.navigability)
        )
        classes = colour_classes(indices, manifest)
    else:
        classes, mask = np.zeros_like(rgb), np.zeros(rgb.shape[:2], np.uint8)
    # The plan's pixels are the camera's.
    drawn = draw_plan(backdrop(half_turned(mask, seen.upside_down)), _scaled(plan, scale))
    return four_panels(rgb, classes, cv2.cvtColor(mask, cv2.COLOR_GRAY2RGB), drawn, plan.reason)
