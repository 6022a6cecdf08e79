"""The tables of a run of trials, and the page that shows a Gazebo run's maps and failures."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from afrda_bringup.commands.trials.results import Row

HEADINGS = {
    "missions": "Runs",
    "arrivals": "Arrived",
    "contacts": "Contacts",
    "falls": "Falls",
    "limb_contacts": "Limb contacts",
    "timeouts": "Timeouts",
    "speed_made_good": "Made good, m/s",
    "least_clearance": "Least gap, m",
    "on_trail": "On trail, %",
    "step_ms": "Step, ms",
    "through_puddles": "Through puddles",
    "gave_way_to_nothing": "Gave way to nothing",
}
STYLE = (
    "body{font-family:sans-serif;margin:2em} td,th{padding:.2em .8em;text-align:left} "
    "figure{display:inline-block;margin:.4em;vertical-align:top} img{max-width:100%} "
    "figcaption{max-width:360px}"
)
Table = list[list[str]]


def outcomes(summary: dict[str, Row]) -> Table:
    keys = [key for key in HEADINGS if any(key in row for row in summary.values())]
    rows = [[name, *(str(row.get(key, "-")) for key in keys)] for name, row in summary.items()]
    return [["", *map(HEADINGS.__getitem__, keys)], *rows]


def misses(summary: dict[str, Row]) -> Table:
    def share(look: str, kind: str) -> str:
        counts = summary[look]["sightings"].get(kind)
        return f"{100 * counts['missed'] / counts['sightings']:.1f}" if counts else "-"

    rows = [
        [kind, str(counts["obstacles"]), str(counts["mostly_missed"])]
        + [share(look, kind) for look in summary]
        for kind, counts in summary["all"]["sightings"].items()
    ]
    return [["", "In view", "Mostly missed", *(f"{look}, %" for look in summary)], *rows]


def _html(table: Table) -> str:
    def line(cells: Iterable[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{line(table[0], 'th')}{''.join(line(row, 'td') for row in table[1:])}</table>"


def _figure(row: Row) -> str:
    touched = f", touched {', '.join(row['touched'])}" if row["touched"] else ""
    caption = (
        f"Seed {row['seed']}, {row['look']}, {row['seconds']:.0f} s{touched}. "
        f"{row['ending']}: {row['reason']}"
    )
    image = f'<img loading="lazy" alt="map" src="{row["seed"]}/map.png">'
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"


def write_page(summary: dict[str, Row], rows: list[Row], path: Path) -> None:
    failures = [
        f'{_figure(row)}<p><img alt="what the network saw" src="{row["seed"]}/failure.png"></p>'
        for row in rows
        if row["contacts"] or not row["arrived"]
    ]
    parts = [
        f'<!doctype html><meta charset="utf-8"><title>Gazebo trials</title><style>{STYLE}</style>',
        f"<h1>Gazebo trials</h1>{_html(outcomes(summary))}",
        "<h2>Obstacles that the network missed</h2><p>Per cent of the frames in which one was in "
        f"plain view, 1 to 4 m from the camera.</p>{_html(misses(summary))}",
        "<h2>Failures</h2>",
        *(failures or ["<p>None.</p>"]),
        "<h2>Every mission</h2>",
        *map(_figure, rows),
    ]
    path.write_text("\n".join(parts), encoding="utf-8")
