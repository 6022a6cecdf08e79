"""Routes and fences, from GPX, KML, KMZ, GeoJSON and CSV. Points are (latitude, longitude)."""

import csv
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree import ElementTree

import shapely
from shapely.geometry import shape

from povnav_planner.navigation.goals import MAX_WAYPOINTS
from povnav_planner.navigation.route_tables import table_geometries
from povnav_planner.navigation.shapes import (
    LINE,
    POINT,
    POLYGON,
    TOO_MANY,
    Places,
    Shape,
    place,
    shapes_of,
)

MAX_BYTES = 32 * 2**20
TRACK = "track"
csv.field_size_limit(MAX_BYTES)  # as WKT, a whole line is one cell


def read_route(path: Path) -> Places:
    """A planned line, or else a recorded track, or else the points in their order."""
    return _read(Path(path), "route", (LINE, TRACK, POINT))


def read_fence(path: Path) -> Places:
    """A polygon, or else whatever a route may be, closed."""
    return _read(Path(path), "fence", (POLYGON, LINE, TRACK, POINT))


def _read(path: Path, what: str, kinds: tuple[str, ...]) -> Places:
    try:
        with path.open("rb") as file:
            shapes = [one for one in _shapes(file) if one.places]
        kind = next((kind for kind in kinds if any(one.kind == kind for one in shapes)), None)
        chosen = [one for one in shapes if one.kind == kind]
        if not chosen:
            raise ValueError(
                "it holds only a polygon, as a fence does" if shapes else "it is empty"
            )
        if kind != POINT and len(chosen) > 1:
            holes = ", counting holes" * (kind == POLYGON)
            raise ValueError(f"it holds {len(chosen)} {kind}s{holes}: save just one")
        if sum(len(one.places) for one in chosen) > MAX_WAYPOINTS:
            raise ValueError(TOO_MANY)
        return [point for one in chosen for point in one.places]
    except OSError as error:
        raise ValueError(f"cannot read the {what} {path}: {error.strerror}") from error
    except (ValueError, LookupError, RuntimeError, SyntaxError, csv.Error) as error:
        raise ValueError(f"cannot read the {what} {path}: {error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ValueError(f"cannot read the {what} {path}: the archive is damaged") from error


def _shapes(file: BinaryIO) -> Iterator[Shape]:
    data = file.read(MAX_BYTES + 1)
    if data.startswith(b"PK\x03\x04") and len(data) <= MAX_BYTES:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if not (names := [name for name in archive.namelist() if name.endswith(".kml")]):
                raise ValueError("it is an archive or a workbook: save it as GPX, KML or CSV")
            data = archive.open(names[0]).read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES // 2**20} MB")
    # Only numbers and ASCII names are read, so a legacy code page does no harm.
    text = data.decode(json.detect_encoding(data), "replace")
    if text.lstrip().startswith("<"):
        root = ElementTree.fromstring(text.lstrip())
        if not root.tag.endswith(("gpx", "kml")):
            raise ValueError("it is XML, but neither GPX nor KML: export it as one of them")
        return _gpx(root) if root.tag.endswith("gpx") else _kml(root)
    geometries = _geojson(text) if text.lstrip().startswith("{") else table_geometries(text)
    return (one for geometry in geometries for one in shapes_of(geometry))


def _gpx(root: ElementTree.Element) -> Iterator[Shape]:
    def places(parent: ElementTree.Element, tag: str) -> Places:
        points = parent.iterfind(f".//{{*}}{tag}")
        return [place(point.get("lat", ""), point.get("lon", "")) for point in points]

    yield from (Shape(LINE, places(route, "rtept")) for route in root.iterfind("{*}rte"))
    yield from (Shape(TRACK, places(track, "trkpt")) for track in root.iterfind("{*}trk"))
    yield Shape(POINT, places(root, "wpt"))


def _kml(root: ElementTree.Element) -> Iterator[Shape]:
    def places(parent: ElementTree.Element, path: str) -> Places:
        text = " ".join(one.text or "" for one in parent.iterfind(path))
        tuples = [one.split(",") for one in ",".join(map(str.strip, text.split(","))).split()]
        if wrong := [one for one in tuples if len(one) not in (2, 3)]:
            raise ValueError(f"'{','.join(wrong[0])[:40]}' is not longitude,latitude[,height]")
        return [place(one[1], one[0]) for one in tuples]

    for mark in root.iterfind(".//{*}Placemark"):
        for ring in mark.iterfind(".//{*}LinearRing"):
            yield Shape(POLYGON, places(ring, "{*}coordinates"))
        yield Shape(LINE, places(mark, ".//{*}LineString/{*}coordinates"))
        yield Shape(POINT, places(mark, ".//{*}Point/{*}coordinates"))
        fixes = [[*(one.text or "").split(), "", ""] for one in mark.iterfind(".//{*}coord")]
        yield Shape(TRACK, [place(fix[1], fix[0]) for fix in fixes if any(fix)])


def _without_heights(member: dict[str, Any]) -> dict[str, Any]:
    """Some trail apps add a height and a time to a position, or to only some positions."""

    def level(part: Any) -> Any:
        if not (isinstance(part, list) and part):
            return part
        return [level(one) for one in part] if isinstance(part[0], list) else part[:2]

    return {name: level(one) if name == "coordinates" else one for name, one in member.items()}


def _geojson(text: str) -> list[shapely.Geometry]:
    document = json.loads(text, object_hook=_without_heights)
    if not re.search("CRS84|4326|4979", system := json.dumps(document.get("crs") or "CRS84")):
        raise ValueError(f"its crs is {system[:120]}: export it as WGS 84 (EPSG:4326)")
    try:
        found = [one.get("geometry", one) for one in document.get("features", [document])]
        return [shape(one) for one in found if one]
    except (AttributeError, TypeError, KeyError, shapely.errors.ShapelyError) as error:
        raise ValueError(f"it is JSON, but not GeoJSON ({error})") from error
