"""The camera's mount three ways: by the parameters, by TF, and by the ground in view."""

import math
from collections.abc import Iterator, Mapping

from afrda_bringup.commands.field.examination import Examination
from afrda_bringup.commands.field.ground_fit import fit_ground
from povnav_planner.depth import NO_MOUNT

# Metres or radians. The ground is less sure than a model of the robot.
TF_TOLERANCE, GROUND_TOLERANCE = 0.02, 0.04


def _differences(one: Mapping[str, float], other: Mapping[str, float], least: float) -> list[str]:
    shared = (name for name in one if name in other)
    return [
        name for name in shared if abs(math.remainder(one[name] - other[name], math.tau)) > least
    ]


def _listed(mount: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:z.3f}" for name, value in mount.items())


def _by_tf(seen: Examination) -> Iterator[str]:
    try:
        by_tf = seen.mount_by_tf()
    except ValueError:
        return  # a fault only if the parameters leave something to it
    settings = seen.settings
    given = settings.given_mount if settings.missing_mount else settings.mount
    if differing := _differences(given, by_tf, TF_TOLERANCE):
        yield f"The parameters override TF's mount, and differ from it in {', '.join(differing)}:"
        yield f"  parameters: {_listed({name: given[name] for name in by_tf if name in given})}"
        yield f"  TF:         {_listed(by_tf)}"
    elif settings.missing_mount:
        yield f"The mount comes from TF: {_listed(by_tf)}"


def _by_ground(seen: Examination) -> Iterator[str]:
    if not (seen.depth and seen.depth.hears_depth and "calibration" in seen.latest):
        return
    try:
        camera = seen.camera(NO_MOUNT)
        depths = seen.depth.aligned(camera, seen.latest["calibration"], seen.transforms)
        fit = fit_ground(depths, camera)
    except ValueError as error:
        yield f"The mount cannot be estimated from {seen.depth.topic}: {error}."
        return
    estimate = {"z": fit.z, "pitch": fit.pitch, "roll": fit.roll}
    yield (
        f"By depth, {fit.share:.0%} of what is near is flat ground. "
        "If the robot stands on that plane, its parameter file should say:"
    )
    yield from (f"    camera.{name}: {value:z.3f}" for name, value in estimate.items())
    try:
        in_use = seen.mount()
    except ValueError:
        return
    if differing := _differences(estimate, in_use, GROUND_TOLERANCE):
        yield f"The planner uses {_listed({name: in_use[name] for name in differing})} instead."
    else:
        yield "That agrees with the mount in use."


def mount_remarks(seen: Examination) -> list[str]:
    return [*_by_tf(seen), *_by_ground(seen)]
