"""The doctor's report, and its picture of where the planner takes the ground to be."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
import rclpy

from afrda_bringup.commands.field.examination import Examination
from afrda_bringup.commands.field.findings import findings, remarks
from afrda_bringup.commands.field.mounts import mount_remarks
from afrda_bringup.commands.field.robot import Robot
from afrda_segmentation import InputError
from afrda_segmentation.encodings import rgb_of
from afrda_segmentation.images import half_turned, write_image
from afrda_segmentation.ros.middleware import offer_fast_dds_profile
from povnav_planner.drawing import draw_ground_grid


def _grid_picture(seen: Examination) -> np.ndarray | None:
    if not {"frames", "calibration"} <= seen.latest.keys():
        return None
    with suppress(ValueError):  # the findings name the cause
        rgb = rgb_of(seen.latest["frames"])
        camera = seen.camera(seen.mount())
        rgb = cv2.resize(rgb, (camera.width, camera.height))
        if camera.upside_down:
            rgb, camera = half_turned(rgb), camera.half_turned()
        return draw_ground_grid(rgb, camera, seen.settings.robot)
    return None


def examine(namespace: str | None, seconds: float, picture: Path | None) -> bool:
    """Whether all is well."""
    picture = picture or Path(f"ground_grid_{datetime.now():%Y-%m-%d_%H-%M-%S}.png")
    if picture.exists() or picture.suffix.lower() != ".png":
        raise InputError(f"--picture must name a PNG file that does not exist, not {picture}")
    offer_fast_dds_profile()
    rclpy.init(args=[])
    try:
        seen = Examination(Robot(namespace), seconds)
        faults, grid = findings(seen), _grid_picture(seen)
        notes = [*remarks(seen), *mount_remarks(seen)]
    finally:
        rclpy.try_shutdown()
    print(f"Listened to {seen.robot.namespace} for {seen.duration:g} s.")
    print("\n".join(f"- {fault}" for fault in faults) or "Nothing is wrong.", *notes, sep="\n")
    if grid is not None:
        write_image(picture, grid)
        print(f"Check the mount in {picture}: distances are from the front bumper.")
    return not faults
