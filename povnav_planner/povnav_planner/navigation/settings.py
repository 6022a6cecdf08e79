"""The node's `localisation` parameters."""

import math

from povnav_planner.config import Strict, flag, number


class Localisation(Strict):
    base_height: float = number(0.1323, 0, 1, "Metres from the ground up to base_link")
    imu_is_aligned: bool = flag(False, "The IMU has the body's axes, whatever TF says")
    max_jump: float = number(3.0, 0.1, 100, "Metres that one correction may move the robot")
    gps_error: float = number(3.0, 0.02, 15, "Metres RMS that a fix is taken to be off, at least")
    max_blind_distance: float = number(60.0, 1, 1000, "Metres driven without a usable fix")
    datum_latitude: float | None = number(None, -90, 90, "Degrees, of the map frame's origin")
    datum_longitude: float | None = number(None, -180, 180, "Degrees, of the map frame's origin")
    datum_yaw: float = number(0.0, -math.tau, math.tau, "Radians from east to the map's x axis")
