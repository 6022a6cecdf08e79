"""The goal command. Its help needs no ROS."""

import math
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from afrda_segmentation import InputError
from afrda_segmentation.console import NamespaceOption
from povnav_planner.navigation.goals import EARTH, Goal, Home, Resume, Route, Trail
from povnav_planner.navigation.route_files import read_fence, read_route
from povnav_planner.node_settings import fence_parameter

CHOICES = "--ahead, --route, --lat with --lon, --trail, --resume and --home"


def goal(
    ahead: Annotated[float | None, Option(help="Metres ahead; negative is behind.")] = None,
    left: Annotated[float | None, Option(help="With --ahead: metres to the left.")] = None,
    route: Annotated[Path | None, Option(help="A GPX, KML, GeoJSON or CSV file.")] = None,
    lat: Annotated[float | None, Option(help="One point's latitude, in degrees.")] = None,
    lon: Annotated[float | None, Option(help="Its longitude.")] = None,
    trail: Annotated[float | None, Option(help="Follow the trail for so many metres.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the stopped route.")] = False,
    home: Annotated[bool, Option("--home", help="Return along the driven track.")] = False,
    fence: Annotated[
        Path | None, Option(help="A file with a polygon that is never left, from now on.")
    ] = None,
    namespace: NamespaceOption = None,
) -> None:
    """Send the robot somewhere and follow its progress. Interrupting this stops the robot."""
    if sum([ahead is not None, bool(route), lat is not None, trail is not None, resume, home]) != 1:
        raise InputError(f"give one of {CHOICES}")
    if (lat is None) != (lon is None) or (left is not None and ahead is None):
        raise InputError("--lon goes with --lat, and --left with --ahead")
    if not math.isfinite(sum(one or 0.0 for one in (ahead, left, lat, lon, trail))):
        raise InputError("distances and degrees must be finite")
    wanted: Goal = Home() if home else Resume()
    try:
        corners = fence_parameter(read_fence(fence)) if fence else None
        if ahead is not None:
            wanted = Route([(ahead, left or 0.0)], frame="")
        elif lat is not None and lon is not None:
            wanted = Route([(lat, lon)], EARTH)
        elif route:
            wanted = Route(read_route(route), EARTH)
        elif trail is not None:
            wanted = Trail(trail)
    except ValueError as error:
        raise InputError(str(error)) from error

    from afrda_bringup.commands.field.goal import drive

    if not drive(wanted, corners, namespace):
        raise Exit(1)
