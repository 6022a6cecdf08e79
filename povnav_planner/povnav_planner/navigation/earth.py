"""Latitude and longitude, as metres east and north of a place nearby."""

from typing import NamedTuple

import numpy as np
import pymap3d
from numpy.typing import ArrayLike

from povnav_planner.geometry import Pose


class Plane(NamedTuple):
    """Touches the WGS 84 ellipsoid at this place. Its axes are east and north."""

    latitude: float
    longitude: float

    def to_metres(self, places: ArrayLike) -> np.ndarray:
        latitudes, longitudes = np.asarray(places, float).T
        east, north, up = pymap3d.geodetic2enu(latitudes, longitudes, 0, *self, 0)
        # True to the chord, or the far side of the globe would seem near.
        level = np.maximum(np.hypot(east, north), 1e-9)
        return (np.array([east, north]) * np.hypot(level, up) / level).T

    def to_place(self, east: float, north: float) -> "Plane":
        latitude, longitude, _ = pymap3d.enu2geodetic(east, north, 0, *self, 0)
        return Plane(float(latitude), float(longitude))


class Position(NamedTuple):
    """The robot's, on the earth."""

    place: Plane
    heading: float | None  # radians from east towards north; None until it has been found
    error: float  # metres RMS

    def pose_on(self, plane: Plane) -> Pose:
        east, north = plane.to_metres(self.place).tolist()
        return Pose(east, north, self.heading or 0.0)


def are_places(points: ArrayLike) -> np.ndarray:
    """Whether each (latitude, longitude) is in range."""
    return np.asarray((np.abs(points) <= (90, 180)).all(axis=-1))
