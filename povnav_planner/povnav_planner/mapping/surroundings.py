"""All that is known of what is round the robot, and one frame's view of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from povnav_planner.camera import Camera
from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import LEVEL, Pose, Tilt
from povnav_planner.mapping.evidence import SURE, EvidenceMap
from povnav_planner.mapping.observation import has_ground_above, scan_of
from povnav_planner.mapping.people import People
from povnav_planner.mapping.shape import find_hazards, with_depth
from povnav_planner.mapping.sightlines import Profiles, sightlines_of
from povnav_planner.mapping.terrain import Terrain
from povnav_planner.povnav.horizon import SPECK, Horizon, find_horizon
from povnav_planner.scales import NEARBY, SAME_THING

USUAL_PERIOD = 0.1
STEEPEST_HILL = 0.35  # radians
GROUND_IN_THE_SKY = "the mask has ground well above the horizon: check the camera and its mount"


class UnusableView(Exception):
    pass


@dataclass(frozen=True)
class Frame:
    """One exposure: its images, and where and when it was."""

    navigability: np.ndarray
    cost: np.ndarray | None
    people: np.ndarray | None
    depth: np.ndarray | None
    pose: Pose
    tilt: Tilt
    stamp: float
    period: float  # since the last one

    def __post_init__(self) -> None:
        mask = self.navigability
        for name, image in (("navigability", mask), ("cost", self.cost), ("people", self.people)):
            if image is None:
                continue
            if image.ndim != 2 or image.dtype != np.uint8 or not image.size:
                found = f"{image.shape} {image.dtype}"
                raise ValueError(f"a {name} image is height × width uint8, not {found}")
            if image.shape != mask.shape:
                raise ValueError(f"the {name} image is {image.shape}, but the mask {mask.shape}")
        depth = self.depth
        if depth is not None and (depth.ndim != 2 or depth.dtype != np.float32 or not depth.size):
            found = f"{depth.shape} {depth.dtype}"
            raise ValueError(f"a depth image is height × width float32 metres, not {found}")


@dataclass(frozen=True)
class View:
    frame: Frame
    camera: Camera  # at the frame's size and tilt
    horizon: Horizon
    profiles: Profiles | None = None

    @cached_property
    def blind_reach(self) -> float:
        """From the footprint's centre. No turn shows enough of anything that is nearer."""
        return self.camera.x + float(np.median(self.horizon.near)) + SAME_THING / 2


class Outlook(NamedTuple):
    """Points in the robot's axes."""

    obstacles: np.ndarray
    blind: np.ndarray  # unseen, and too near to be looked at
    to_look_at: np.ndarray


class Surroundings:
    def __init__(self, robot: Robot, settings: Settings, carried: np.ndarray) -> None:
        """`carried` are obstacles known from before, in the robot's axes."""
        self._robot, self._settings, self._carried = robot, settings, carried
        self.terrain, self.people = Terrain(), People()
        self.map: EvidenceMap | None = None

    def observe(self, frame: Frame, camera: Camera) -> View:
        """Find the frame's horizon, or raise UnusableView."""
        mask = frame.navigability
        if mask.shape != (camera.height, camera.width):
            camera = camera.resized(*mask.shape[::-1])
        steepest = max(STEEPEST_HILL, self._settings.max_tilt)
        if has_ground_above(steepest, mask, camera, frame.tilt):
            raise UnusableView(GROUND_IN_THE_SKY)
        nod = self.terrain.tilt_against_ground(frame.tilt, frame.pose, frame.stamp)
        camera = camera if nod == LEVEL or frame.depth is not None else replace(camera, tilt=nod)
        if (scan := scan_of(camera, self._robot)) is None:
            raise UnusableView("the camera sees no ground")
        below = frame.pose.to_world(scan.points(scan.near - SPECK))
        free_below = self.map.is_free(below) if self.map else False
        horizon = find_horizon(scan, mask, self._robot.ground_clearance, frame.people, free_below)
        self.terrain.observe(*scan.ground_elevation(mask))
        view = View(frame, camera, self.terrain.with_doubts(horizon, frame.pose))
        return view if frame.depth is None else self._measured(view, frame.depth)

    def _measured(self, view: View, depth: np.ndarray) -> View:
        frame, terrain, settings = view.frame, self.terrain, self._settings
        profiles = Profiles.of(depth, sightlines_of(view.camera, self._robot, depth.shape[1]))
        # With no tilt reported, the far side of a gully seems twice as steep from the near one.
        lean = min(2 * terrain.descent, settings.max_tilt) if frame.tilt == LEVEL else 0.0
        hazards = find_hazards(profiles, frame.cost, frame.tilt, lean, self._robot, settings)
        terrain.descent = max(terrain.descent, hazards.descent)
        horizon = with_depth(view.horizon, frame.navigability, profiles, hazards)
        return replace(view, horizon=horizon, profiles=profiles)

    def remember(self, view: View) -> None:
        frame, pose, horizon = view.frame, view.frame.pose, view.horizon
        if self.map is None and self._settings.memory:
            self.map = EvidenceMap(self._robot, self._settings, pose, frame.stamp)
            self.map.vouch_for(view.blind_reach + SAME_THING / 2)
            self.map.block(pose.to_world(self._carried))
        if self.map:
            frames = min(frame.period / USUAL_PERIOD, 1.5)  # so that no one frame decides
            self.map.observe(horizon, pose, frame.stamp, frames, frame.cost, view.profiles)
        if frame.people is None and self.map:
            intruders = self.map.intruders & self.terrain.is_flat
            self.people.suspect(horizon, intruders, pose, frame.stamp)
        else:
            half_lane = self._robot.width / 2 + self._settings.people_margin / 2
            self.people.observe(horizon, pose, frame.stamp, half_lane)

    def outlook(self, view: View, pose: Pose, obstacles: np.ndarray) -> Outlook:
        """Unseen ground and guesses come into view as the robot turns, unless they are too near.

        To steer round all of them would keep them out of view for ever.
        """
        if not self.map:
            return Outlook(obstacles, obstacles[:0], obstacles[:0])
        points = np.vstack([pose.to_world(obstacles), self.map.unseen_within(pose, NEARBY)])
        is_unseen = np.arange(len(points)) >= len(obstacles)
        in_doubt = is_unseen | self.map.is_guess(points)
        in_doubt &= ~view.horizon.locate(view.frame.pose.to_body(points))[2]
        points = pose.to_body(points)
        to_look_at = in_doubt & (np.hypot(*points.T) > view.blind_reach)
        blind = points[is_unseen & in_doubt & ~to_look_at]
        return Outlook(points[~is_unseen & ~to_look_at], blind, points[to_look_at])

    def ground_cost(self, pose: Pose, points: np.ndarray) -> np.ndarray:
        """Of points in the axes of this pose: 0 on a trail, 1 on ordinary ground."""
        return (
            self.map.ground_cost(pose.to_world(points)) if self.map else np.ones(points.shape[:-1])
        )

    def obstacles(self, view: View, pose: Pose, near: float, reach: float) -> np.ndarray:
        """The horizon of this frame, with what is remembered, in the axes of this pose.

        A doubtful memory counts only when `near`: until then, driving on is the way to check it.
        """
        horizon, exposure = view.horizon, view.frame.pose
        # A speck counts once the map has seen it again.
        heeded = horizon.blocked & ~horizon.speck if self.map else horizon.blocked
        points = [exposure.to_world(horizon.ends[heeded & (horizon.far < reach)])]
        if self.map:
            points += [self.map.obstacles_within(pose, near), self.map.newcomers_within(pose, near)]
            points += [self.map.obstacles_within(pose, reach, SURE)]
        return pose.to_body(np.concatenate(points))
