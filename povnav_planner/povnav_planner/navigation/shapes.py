"""What a file of geographic data holds, whatever its format."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import shapely

from povnav_planner.navigation.goals import MAX_WAYPOINTS

POINT, LINE, POLYGON = "point", "line", "polygon"
TOO_MANY = f"it has over {MAX_WAYPOINTS} points: simplify it"
Places = list[tuple[float, float]]

_NUMBER = r"\d+(?:\.\d*)?"
_ANGLE = re.compile(
    rf"(?P<before>[NSEW])? ?(?P<sign>[-+])?(?P<degrees>(?:{_NUMBER}|\.\d+)(?:E[-+]?\d+)?)"
    rf"(?: ?[°º\ufffd ] ?(?:(?P<minutes>{_NUMBER})"
    rf"(?:['\u2032\u2019\ufffd ] ?(?:(?P<seconds>{_NUMBER})(?:[\"\u2033\u201d\ufffd]|'')?)?)?)?)?"
    r" ?(?P<after>[NSEW])?"
)


class Shape(NamedTuple):
    kind: str
    places: Places


def place(latitude: str, longitude: str) -> tuple[float, float]:
    """From decimal degrees, or degrees, minutes and seconds."""
    return _in_range(_degrees(latitude, "latitude", "NS"), _degrees(longitude, "longitude", "EW"))


def shapes_of(geometry: shapely.Geometry) -> Iterator[Shape]:
    """The parts of a line are joined, but each ring of a polygon stands alone."""
    if geometry.geom_type == "GeometryCollection":
        yield from (one for part in shapely.get_parts(geometry) for one in shapes_of(part))
    elif (kind := (POINT, LINE, POLYGON)[shapely.get_dimensions(geometry)]) == POLYGON:
        rings = shapely.get_rings(shapely.get_parts(geometry))
        yield from (Shape(kind, _places(ring)) for ring in rings)
    else:
        yield Shape(kind, _places(_end_to_end(geometry) if kind == LINE else geometry))


def _end_to_end(line: shapely.Geometry) -> shapely.Geometry:
    """A line that was merged from several has them in any order and direction. The first leads."""
    parts = [one for one in shapely.get_parts(line) if not one.is_empty]
    if all(one.coords[-1] == following.coords[0] for one, following in pairwise(parts)):
        return line
    if (merged := shapely.line_merge(line)).geom_type != "LineString":
        return line  # a track with pauses
    start, middle = shapely.line_interpolate_point(parts[0], (0.25, 0.5), normalized=True)
    return merged if merged.project(start) < merged.project(middle) else merged.reverse()


def _places(geometry: shapely.Geometry) -> Places:
    return [_in_range(north, east) for east, north in shapely.get_coordinates(geometry).tolist()]


def _degrees(text: str, name: str, hemispheres: str) -> float:
    tidy = " ".join(text.upper().replace(",", ".").replace("\u2212", "-").split()).lstrip("'")
    if match := _ANGLE.fullmatch(tidy[:60]):
        degrees, minutes, seconds = (
            float(match[part] or 0) for part in ("degrees", "minutes", "seconds")
        )
        side = (match["before"] or "") + (match["after"] or "")
        is_whole = not (minutes and degrees % 1) and not (seconds and minutes % 1)
        is_signed_once = side in ("", *hemispheres) and not (side and match["sign"])
        if is_whole and is_signed_once and max(minutes, seconds) < 60:
            sign = -1 if match["sign"] == "-" or side == hemispheres[1] else 1
            return sign * (degrees + minutes / 60 + seconds / 3600)
    raise ValueError(f"'{text[:40]}' is not a {name}")


def _in_range(latitude: float, longitude: float) -> tuple[float, float]:
    if abs(latitude) <= 90 and abs(longitude) <= 180:
        return latitude, longitude
    is_swapped = abs(longitude) <= 90 and abs(latitude) <= 180
    advice = "they seem swapped" if is_swapped else "export degrees of WGS 84 (EPSG:4326)"
    raise ValueError(f"latitude {latitude:.10g}, longitude {longitude:.10g} is no place: {advice}")
