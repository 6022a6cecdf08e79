"""The Peripheral Optic Goal: the way to the goal, on the border of the image."""

import math

from povnav_planner.camera import Camera


def peripheral_goal(bearing: float, camera: Camera) -> tuple[float, float]:
    """Where a line from the bottom centre, heading along this bearing, leaves the image.

    Bearings behind the robot run along the bottom row, from a corner to the centre.
    """
    right, bottom = camera.width - 1.0, camera.height - 1.0
    if camera.upside_down:
        column, row = peripheral_goal(bearing, camera.half_turned())
        return right - column, bottom - row
    middle = right / 2
    if abs(bearing) >= math.pi / 2:
        return middle - math.copysign(middle, bearing) * (2 - abs(bearing) / (math.pi / 2)), bottom
    across = -camera.fx * math.sin(bearing)
    rise = (bottom - camera.cy) * math.cos(camera.pitch) + camera.fy * math.sin(camera.pitch)
    up = max(rise, 1.0) * math.cos(bearing)
    scale = min(bottom / up, middle / abs(across) if across else math.inf)
    return middle + scale * across, bottom - scale * up
