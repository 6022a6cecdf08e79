"""Points from a table, as spreadsheets, loggers and QGIS save it."""

import csv
import io
import re
from collections.abc import Iterator

import shapely

from povnav_planner.navigation.goals import MAX_WAYPOINTS
from povnav_planner.navigation.shapes import TOO_MANY, place

DELIMITERS = "\t;|,"
TITLE_ROWS = 30
# Words that head the columns, best first: QGIS adds X and Y to a layer's own columns.
HEADINGS = (
    ({"latitude", "lat"}, {"longitude", "lon", "long", "lng"}),
    ({"y", "ycoord"}, {"x", "xcoord"}),
    ({"wkt"},),
)
QGIS_GEOMETRIES = (("Y", "X"), ("WKT",))
SAME_PLACE, SAME_REGION = 2e-5, 1.0  # degrees
Row = tuple[int, list[str]]  # with its line's number


def table_geometries(text: str) -> Iterator[shapely.Geometry]:
    if len(text.splitlines()) > 2 * MAX_WAYPOINTS:
        raise ValueError(TOO_MANY)
    columns, heading, rows = _layout(text)
    width, added = len(heading), [names for names in QGIS_GEOMETRIES if {*names} <= {*heading}]
    rivals = [one for names in added if (one := [*map(heading.index, names)]) != columns]
    for line, cells in rows:
        try:
            if any(cells[width:]):
                raise ValueError("it has more cells than the heading: quote decimal commas")
            geometry = _geometry(cells := cells + [""] * width, columns)
            for rival in rivals:
                if _has_moved(geometry, cells, rival):
                    both = ("/".join(heading[at][:40] for at in pair) for pair in (columns, rival))
                    raise ValueError(f"{' and '.join(both)} are different places: keep one")
            yield geometry
        except (ValueError, shapely.errors.ShapelyError) as error:
            raise ValueError(f"line {line}: {error}") from error


def _geometry(cells: list[str], columns: list[int]) -> shapely.Geometry:
    values = [cells[column] for column in columns]
    return shapely.Point(place(*values)[::-1]) if values[1:] else shapely.from_wkt(values[0])


def _has_moved(geometry: shapely.Geometry, cells: list[str], rival: list[int]) -> bool:
    """A point that is dragged in QGIS keeps its old latitude and longitude as attributes."""
    try:
        return bool(SAME_PLACE < geometry.distance(_geometry(cells, rival)) < SAME_REGION)
    except (ValueError, shapely.errors.ShapelyError):
        return False  # they are not degrees


def _layout(text: str) -> tuple[list[int], list[str], list[Row]]:
    """The columns that hold the places, the heading, and the rows of data."""
    for delimiter in DELIMITERS:
        rows = _rows(text, delimiter)
        for index, (_, heading) in enumerate(rows[:TITLE_ROWS]):
            if columns := _columns(heading):
                return columns, heading, [row for row in rows[index:] if row[1] != heading]
    for delimiter in DELIMITERS:
        rows = [row for row in _rows(text, delimiter) if not row[1][0].startswith("#")]
        if all(len(cells) == 2 and re.search(r"\d[.,°]", cells[0]) for _, cells in rows):
            return [0, 1], ["", ""], rows
    raise ValueError("it is not GPX, KML or GeoJSON, nor a table headed 'latitude' and 'longitude'")


def _rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, None), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [row for row in rows if any(row[1])]


def _columns(heading: list[str]) -> list[int]:
    words = [re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", cell[:200]) for cell in heading]
    words = [[word.lower() for word in cell] for cell in words]
    for wanted in HEADINGS:
        found = []
        for names in wanted:
            loose = [index for index, cell in enumerate(words) if names & set(cell)]
            found.append([index for index in loose if len(words[index]) == 1] or loose)
        columns = [index for indices in found for index in indices]
        # One cell that names both is a title, or is split by another delimiter.
        if (
            all(found)
            and len(set(columns)) == len(columns)
            and (wanted[1:] or words[columns[0]] == ["wkt"])
        ):
            if len(columns) > len(wanted):
                named = ", ".join(f"'{heading[index][:40]}'" for index in sorted(columns))
                raise ValueError(f"the columns {named} all hold coordinates: keep one pair")
            return columns
    return []
