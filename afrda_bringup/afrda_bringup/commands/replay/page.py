"""A drive as one HTML page, which loads nothing from elsewhere."""

import base64
import math
from collections.abc import Iterator
from html import escape

import numpy as np

from afrda_bringup.commands.replay.journal import MOST_PICTURES, Journal, Point, Status, Stop
from povnav_planner import State

WIDTH, HEIGHT, MARGIN = 900, 450, 40  # of the track's drawing
LEAST_SPAN = 5.0  # metres
STYLE = """
body { font-family: sans-serif; margin: 2em auto; max-width: 60em; padding: 0 1em; }
img, svg { max-width: 100%; height: auto; }
li, td, h1 { overflow-wrap: anywhere; }
td, th { padding: 0.2em 1.2em 0.2em 0; text-align: left; vertical-align: top; }
td:not(:last-child) { white-space: nowrap; }
svg { background: #f3f5f0; font-size: 13px; text-anchor: middle; }
svg polyline { fill: none; stroke: #3a6ea5; stroke-width: 2.5; stroke-linejoin: round; }
svg a circle { fill: #c0392b; stroke: white; }
svg a.arrived circle { fill: #2e7d32; }
svg a text { fill: white; }
"""


def _track(journal: Journal) -> Iterator[str]:
    points = np.array([*journal.track, journal.place])
    low, high = points.min(axis=0), points.max(axis=0)
    room = np.array([WIDTH, HEIGHT]) - 2 * MARGIN
    scale = (room / np.maximum(high - low, LEAST_SPAN)).min()

    def drawn(point: Point) -> Point:
        right, up = (scale * (point - (low + high) / 2)).round(1)
        return WIDTH / 2 + right, HEIGHT / 2 - up

    yield f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}">'
    line = " ".join(f"{x:g},{y:g}" for x, y in map(drawn, points))
    x, y = drawn(points[0])
    yield f'<polyline points="{line}"/><circle cx="{x:g}" cy="{y:g}" r="5" fill="#3a6ea5"/>'
    yield f'<text x="{x:g}" y="{y - 15:g}">Start</text>'
    for number, stop in enumerate(journal.stops, 1):
        if stop.place:
            (x, y), first = drawn(stop.place), stop.stages[0]
            kind = "arrived" if first.state == State.ARRIVED else "stopped"
            yield (
                f'<a href="#stop-{number}" class="{kind}"><title>{escape(first.reason)}</title>'
                f'<circle cx="{x:g}" cy="{y:g}" r="11"/>'
                f'<text x="{x:g}" y="{y + 4.5:g}">{number}</text></a>'
            )
    metres = 10 ** math.floor(math.log10(WIDTH / 3 / scale))
    yield f'<path d="M 15 {HEIGHT - 12} h {metres * scale:.1f}" stroke="black" stroke-width="2"/>'
    yield f'<text x="{15 + metres * scale / 2:.1f}" y="{HEIGHT - 18}">{metres:g} m</text></svg>'
    length = np.hypot(*np.diff(points, axis=0).T).sum()
    yield f"<p>{length:.1f} m by odometry, whose x axis points right and whose y axis up.</p>"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(max(seconds, 0), 1), 60)
    return f"{minutes:.0f}:{rest:04.1f}"


def _worded(status: Status) -> str:
    return escape(f"{status.state}: {status.reason}")


def _lasted(stop: Stop) -> str:
    return "to the end" if stop.ended is None else f"{stop.ended - stop.stages[0].stamp:.1f} s"


def _overview(stops: list[Stop], began: float) -> Iterator[str]:
    yield "<table><tr><th>Stop</th><th>At</th><th>Lasted</th><th>Reason</th></tr>"
    for number, stop in enumerate(stops, 1):
        first, last = stop.stages[0], stop.stages[-1]
        outcome = "" if last is first else f"<br>Then {_worded(last)}"
        yield (
            f'<tr><td><a href="#stop-{number}">{number}</a></td>'
            f"<td>{_clock(first.stamp - began)}</td><td>{_lasted(stop)}</td>"
            f"<td>{_worded(first)}{outcome}</td></tr>"
        )
    yield "</table>"
    if len(stops) > MOST_PICTURES:
        yield f"<p>Only the first {MOST_PICTURES} have their frames.</p>"


def _details(number: int, stop: Stop, began: float) -> Iterator[str]:
    where = [f"Stamp {stop.stages[0].stamp:.2f}"]
    where += ["x {:z.1f} m, y {:z.1f} m".format(*stop.place)] if stop.place else []
    where += ["latest fix {:.6f}, {:.6f}".format(*stop.fix)] if stop.fix else []
    yield f'<h2 id="stop-{number}">Stop {number}</h2><p>{"; ".join(where)}</p><ul>'
    for stage in stop.stages:
        yield f"<li>{_clock(stage.stamp - began)} {_worded(stage)}</li>"
    yield "</ul>"
    if stop.jpeg:
        source = f"data:image/jpeg;base64,{base64.b64encode(stop.jpeg).decode()}"
        yield f'<img src="{source}" alt="The frame at stop {number}">'


def page_lines(title: str, journal: Journal, notes: list[str]) -> Iterator[str]:
    yield f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<style>{STYLE}</style>'
    yield '<meta name="viewport" content="width=device-width">'
    yield f"<title>{escape(title)}</title>\n<h1>{escape(title)}</h1>"
    whose = "the robot reported" if journal.recorded else "the planner would have made"
    yield f"<p>{len(journal.stops)} stop(s), which {whose}.</p>"
    yield from _track(journal) if journal.track else ["<p>Without odometry there is no track.</p>"]
    if journal.stops:
        yield from _overview(journal.stops, journal.began or 0.0)
    for number, stop in enumerate(journal.stops, 1):
        yield from _details(number, stop, journal.began or 0.0)
    yield "<h2>Notes</h2><ul>"
    yield from (f"<li>{escape(note)}</li>" for note in notes)
    yield "</ul>\n</html>"
