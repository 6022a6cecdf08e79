"""A survey along a Gazebo forest's trail, from a GPX file, and then home."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from gpxpy.gpx import GPX, GPXRoute, GPXRoutePoint
from scipy.spatial import KDTree

from afrda_bringup.commands.mission import Frames, Mission
from afrda_simulation.flat.survey import HOME_RADIUS, WAYPOINT_RADIUS, WAYPOINT_SPACING
from afrda_simulation.forest import Forest
from afrda_simulation.gazebo.setting import receiver_of
from afrda_simulation.scoring import Outcome


def waypoints_of(forest: Forest) -> np.ndarray:
    xs = np.append(np.arange(WAYPOINT_SPACING, forest.goal[0], WAYPOINT_SPACING), forest.goal[0])
    return np.column_stack([xs, forest.trail.y_at(xs)])


def write_route(forest: Forest, path: Path) -> None:
    gpx, route, receiver = GPX(), GPXRoute(), receiver_of(forest.seed)
    route.points = [GPXRoutePoint(*receiver.place(point)) for point in waypoints_of(forest)]
    gpx.routes.append(route)
    path.write_text(gpx.to_xml())


def survey(mission: Mission, route: Path, outcomes: list[Outcome]) -> Frames:
    """Adds the outcome of the way out and then, if that was driven, of the way home."""
    write_route(mission.forest, route)
    yield from mission.obey("goal", "--route", str(route.absolute()))
    waypoints = waypoints_of(mission.forest)
    out = mission.outcome(tuple(waypoints[-1]), WAYPOINT_RADIUS)
    track = np.array(mission.referee.track(math.inf))[:, :2]
    if out.arrived and KDTree(track).query(waypoints)[0].max() > WAYPOINT_RADIUS:
        out = replace(out, arrived=False, ending="skipped a waypoint")
    outcomes.append(out)
    if out.arrived:
        yield from mission.obey("home", "--home")
        outcomes.append(mission.outcome((0.0, 0.0), HOME_RADIUS))
