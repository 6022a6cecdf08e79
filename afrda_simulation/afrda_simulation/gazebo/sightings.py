"""Which of the obstacles that are truly in view a navigability image misses."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from afrda_simulation.forest import Forest
from afrda_simulation.obstacles import Obstacle
from povnav_planner import Camera, Pose, Tilt

NEAREST, FARTHEST = 1.0, 4.0  # metres from the camera
HIGHEST_PROBE = 0.25  # the foot of a tall thing is what places it on the ground
PROBES = np.linspace(-1, 1, 5)


class Stance(NamedTuple):
    pose: Pose
    height: float
    tilt: Tilt


def _probes(obstacle: Obstacle, eye: np.ndarray) -> np.ndarray:
    """Ground points under its middle: along its length, and across the line of sight."""
    centre = complex(obstacle.x, obstacle.y)
    across = 1j * np.exp(1j * np.angle(centre - complex(*eye))) * obstacle.radius / 2
    along = np.exp(1j * obstacle.yaw) * obstacle.length / 2
    points = centre + PROBES * (along if obstacle.length > obstacle.radius else across)
    return np.column_stack([points.real, points.imag])


class Sightings:
    def __init__(self, forest: Forest, camera: Camera) -> None:
        self._forest, self._camera = forest, camera
        self._centres = np.array([(one.x, one.y) for one in forest.obstacles])
        self._missed: dict[Obstacle, list[bool]] = defaultdict(list)

    def judge(self, navigability: np.ndarray, stance: Stance) -> None:
        camera = replace(self._camera, tilt=stance.tilt)
        eye = stance.pose.to_world(camera.position[:2])
        ranges = np.linalg.norm(self._centres - eye, axis=1)
        nearby = {
            self._forest.obstacles[at]: ranges[at] for at in np.flatnonzero(ranges < FARTHEST)
        }
        for obstacle in (one for one, metres in nearby.items() if metres > NEAREST):
            ground = _probes(obstacle, eye)
            probe = min((obstacle.height - obstacle.elevation) / 2, HIGHEST_PROBE)
            heights = self._forest.relief.height(ground) + obstacle.elevation + probe
            points = np.column_stack([stance.pose.to_body(ground), heights - stance.height])
            pixels = camera.project(points)
            visible, sight_lines = camera.contains(pixels), np.linspace(eye, ground, 40)
            for other in nearby if visible.any() else ():
                if other != obstacle and other.height:
                    visible &= other.distance(sight_lines).min(axis=0) > 0
            if visible.mean() > 0.5:
                columns, rows = pixels[visible].round().astype(int).T
                self._missed[obstacle].append(bool(navigability[rows, columns].mean() > 127))

    def by_kind(self) -> dict[str, dict[str, int]]:
        tallies: dict[str, dict[str, int]] = {}
        for obstacle, missed in self._missed.items():
            name = f"{obstacle.kind}{', green and brown' if obstacle.camouflaged else ''}"
            counts = {
                "obstacles": 1,
                "mostly_missed": int(np.mean(missed) > 0.5),
                "sightings": len(missed),
                "missed": sum(missed),
            }
            tallies[name] = {key: tallies.get(name, {}).get(key, 0) + counts[key] for key in counts}
        return tallies
