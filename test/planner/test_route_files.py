import contextlib
import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from povnav_planner.navigation.route_files import read_fence, read_route

PLACES = [(47.5, -122.25), (47.51, -122.25), (47.51, -122.26)]
PAIRS = [[east, north] for north, east in PLACES]
POI = '<wpt lat="1" lon="2"><name>Café</name></wpt>'


def each(template, separator=""):
    return separator.join(template.format(*one) for one in PLACES)


def gpx(body):
    return f'<?xml version="1.0"?><gpx xmlns="http://www.topografix.com/GPX/1/1">{body}</gpx>'


def kml(*bodies):
    marks = "".join(f"<Placemark>{body}</Placemark>" for body in bodies)
    spaces = 'xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"'
    return f"<kml {spaces}><Document><Folder>{marks}</Folder></Document></kml>"


def geojson(*geometries, **more):
    features = [
        {"type": "Feature", "geometry": {"type": k, "coordinates": c}} for k, c in geometries
    ]
    return json.dumps({"type": "FeatureCollection", "features": features, **more})


def kmz(text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("doc.kml", text)
    return packed.getvalue()


COORDINATES = "<coordinates>\n" + each("{1}, {0},0", "\n\t") + "</coordinates>"
TRACK = (
    "<trk><trkseg>" + each('<trkpt lat="{}" lon="{}"/>', "</trkseg><trkseg>") + "</trkseg></trk>"
)
DMS = "Lat,Long\n47°30'N,122°15'0\"W\nN 47 30.6,W 122 15\n47°30'36\" N,122.26° W"
ROUTES = {
    "gpx waypoints": gpx(each('<wpt lon="{1}" lat="{0}"/>')),
    "gpx route": gpx(POI + "<rte>" + each('<rtept lat="{}" lon="{}"/>') + "</rte>"),
    "gpx track, paused twice": gpx(POI + TRACK),
    "gpx in utf-16": gpx(POI + TRACK).encode("utf-16"),
    "kml line": kml(
        "<Point><coordinates>1,2</coordinates></Point>", f"<LineString>{COORDINATES}</LineString>"
    ),
    "kml track": kml("<gx:Track>" + each("<gx:coord>{1} {0} 9</gx:coord>") + "</gx:Track>"),
    "kmz": kmz(kml(f"<LineString>{COORDINATES}</LineString>")),
    "qgis line": geojson(("MultiLineString", [PAIRS]), crs={"properties": {"name": "OGC:CRS84"}}),
    "qgis merged line": geojson(("MultiLineString", [PAIRS[:2], PAIRS[:0:-1]])),
    "qgis line, last part first": geojson(("MultiLineString", [PAIRS[1:], PAIRS[:2]])),
    "geojson with times": geojson(
        ("LineString", [PAIRS[0], *([*one, 9, 1e12] for one in PAIRS[1:])])
    ),
    "geojson points": geojson(*(("Point", [*pair, 9]) for pair in PAIRS)),
    "csv": "name,longitude,latitude\n" + each('"a, b",{1},{0}', "\n"),
    "csv with no heading": each("{}, {}", "\n"),
    "csv from qgis": "X,Y,fid\n" + each("{1},{0},1", "\n"),
    "csv with both pairs": "X,Y,lat,lon\n" + each("{1}0001,{0},{0},{1}", "\n"),
    "csv with metres too": "X,Y,lat,lon\n" + each("550000,5270000,{},{}", "\n"),
    "csv with wkt": 'WKT,name\n"LINESTRING (' + each("{1} {0}", ",") + ')",a',
    "csv from excel": (
        "Plots by latitude, longitude;;\r\n;;\r\nLatitude (°);Longitude (°);Höhe\r\n"
        + each("{};{};3\r\n").replace(".", ",")
    ).encode("cp1252"),
    "csv in minutes": DMS,
}


def saved(folder, content):
    path = folder / "route"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("kind", ROUTES)
def test_every_format_gives_the_same_route(tmp_path, kind):
    assert np.array(read_route(saved(tmp_path, ROUTES[kind]))) == pytest.approx(np.array(PLACES))


def test_a_long_line_fits_in_one_cell(tmp_path):
    line = ",".join(f"8.123456789012 {47 + index / 1e5:.12f}" for index in range(5000))
    assert len(read_route(saved(tmp_path, f'WKT,name\n"LINESTRING ({line})",a'))) == 5000


def test_a_fence_is_the_polygon_beside_the_route(tmp_path):
    path = saved(tmp_path, geojson(("LineString", PAIRS[:2]), ("Polygon", [[*PAIRS, PAIRS[0]]])))
    assert (read_fence(path), read_route(path)) == ([*PLACES, PLACES[0]], PLACES[:2])
    with pytest.raises(ValueError, match="2 polygons, counting holes"):
        read_fence(saved(tmp_path, geojson(("Polygon", [PAIRS, PAIRS]))))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "empty"),
        (gpx(TRACK + TRACK), "2 tracks"),
        (gpx(TRACK)[:-9], "line 1"),
        (geojson(("Polygon", [PAIRS])), "only a polygon"),
        (geojson(("LineString", PAIRS), crs={"name": "EPSG::27700"}), "27700.*EPSG:4326"),
        ("X,Y\n550000,5270000", "line 2.*EPSG:4326"),
        ("lat,lon\n-122.25,47.5", "swapped"),
        ("lat,lon\n47,5,-122,25", "line 2.*decimal commas"),
        ("lat,lon,name\n47.5,-122.25,a\n,,b", "line 3: '' is not a latitude"),
        ("lat,lon\n47.5 W,122.25 N", "not a latitude"),
        ("start lat,start lon,end lat,end lon\n1,2,3,4", "keep one pair"),
        ("X,Y,lat,lon\n8.0003,47,47,8", "line 2: lat/lon and Y/X are different places"),
        ("WKT,lat,lon\nPOINT (8.0003 47),47,8", "lat/lon and WKT are different places"),
        ("<TrainingCenterDatabase/>", "neither GPX nor KML"),
        pytest.param("1.5,2\n" * 10**6, "over 100000 points", id="long"),
        ("1,47.5,-122.25", "headed 'latitude'"),
    ],
)
def test_what_is_unclear_is_refused_by_name(tmp_path, content, complaint):
    with pytest.raises(ValueError, match=f"cannot read the route .*{complaint}"):
        read_route(saved(tmp_path, content))


@given(st.sampled_from(sorted(ROUTES)), st.floats(0, 1), st.binary(max_size=3), st.integers(0, 9))
def test_a_damaged_file_gives_places_or_a_message(tmp_path_factory, kind, share, damage, lost):
    folder = tmp_path_factory.getbasetemp()
    data = saved(folder, ROUTES[kind]).read_bytes()
    at = int(share * len(data))
    with contextlib.suppress(ValueError):
        places = read_route(saved(folder, data[:at] + damage + data[at + lost :]))
        assert (np.abs(places) <= (90, 180)).all()
