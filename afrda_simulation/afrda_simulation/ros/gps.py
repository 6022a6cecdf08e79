"""The simulated Husky's GPS driver."""

import math

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import NavSatFix, NavSatStatus
from std_msgs.msg import Header

from afrda_simulation.flat.receiver import CLAIMED_ERROR
from afrda_simulation.gazebo.husky import GPS_FRAME

GPS_TOPIC = "sensors/gps_0/fix"


def fix_message(stamp: Time, place: tuple[float, float] | None) -> NavSatFix:
    """Like a real driver, it goes on reporting when it has no fix."""
    fix = NavSatFix(header=Header(stamp=stamp, frame_id=GPS_FRAME))
    fix.status.service = NavSatStatus.SERVICE_GPS
    fix.status.status = NavSatStatus.STATUS_FIX if place else NavSatStatus.STATUS_NO_FIX
    fix.latitude, fix.longitude = place or (math.nan, math.nan)
    fix.position_covariance[[0, 4, 8]] = CLAIMED_ERROR**2 * np.array([0.5, 0.5, 2])
    fix.position_covariance_type = NavSatFix.COVARIANCE_TYPE_APPROXIMATED
    return fix
