"""One map of the ground, in which sightings add up, each weighed by its range error."""

import math

import numpy as np

from povnav_planner.config import Robot, Settings
from povnav_planner.geometry import Pose, wrap
from povnav_planner.mapping.depth_marks import DepthMarks
from povnav_planner.mapping.fan import LONGEST_RAY, Fan, range_error, weight
from povnav_planner.mapping.grid import CELL, Cells, Grid, Window
from povnav_planner.mapping.observation import MAX_RANGE
from povnav_planner.mapping.sightlines import Profiles
from povnav_planner.mapping.terrain import PITCH_ERROR
from povnav_planner.povnav.horizon import SPECK_HEFT, Horizon
from povnav_planner.scales import SAME_THING, SIGHT

# Log-odds, in units of one sighting of an obstacle from close by, a tenth of a second long.
FREE_SIGHTING = -0.5
MOST_FREE, MOST_BLOCKED = -1.5, 16.0
VOUCHED = -1e-3  # neither unseen, nor trusted for more than a creep
SURE = 3.0  # beyond it, a mark is worth a detour. A guess gets no farther.
NOD = 0.05  # radians by which a camera may pitch from one frame to the next
HEDGE_DEPTH = 0.7  # metres; also the most by which falling ground puts an obstacle farther
NEWCOMER_TIME = 2.0  # seconds for which one who has left the image may be just beside it
PIVOT_OFFSET = 0.15  # of the robot's length: how far from its centre it may truly turn
ORDINARY_COST = 128  # of grass, and of ground whose cost is unknown
UNSEEN, FREE, BLOCKED = -1, 0, 100

_ALONG_A_STRETCH = np.linspace(0, 1, 16)
_NUDGES = 2 * CELL * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])


def margin_after(
    turn: np.ndarray | float, robot: Robot, settings: Settings, share: float = 1.0
) -> np.ndarray:
    """A skid-steer pivots about whichever wheels grip, and odometry misses how that moves it."""
    slide = share * 2 * PIVOT_OFFSET * robot.length * np.sin(turn / 2)
    return np.asarray(np.hypot(settings.safety_margin, slide))


def turning_room(robot: Robot, settings: Settings, turn: float = 0.0) -> float:
    """From the footprint's centre to the nearest mark that lets it turn so far on the spot."""
    return robot.turning_radius + float(margin_after(turn, robot, settings)) + 2 * CELL


def _raised(odds: np.ndarray, step: np.ndarray, ceiling: np.ndarray) -> np.ndarray:
    """Errors of range repeat from frame to frame, so poor sightings never add up to a good one."""
    return np.maximum(odds, np.minimum(odds + step, ceiling))


def _bounds(horizon: Horizon) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each ray: how far no slope could deceive, and between which ranges its obstacle stands.

    A speck's are wide, so that its sightings overlap even if the camera nods.
    """
    far, height, slack = horizon.far, horizon.scan.camera_height, NOD * horizon.speck
    free_to, nearest = (
        ~horizon.too_close * end / (1 + end * (rise + slack) / height)
        for end, rise in ((horizon.clear, horizon.rise), (far, horizon.rise - PITCH_ERROR))
    )
    beyond = range_error(far, height, 1.0) * (horizon.fall - PITCH_ERROR + slack)
    # Until its far side is seen, an obstacle is as deep as it is wide. A hedge has no width.
    hedge = np.minimum(horizon.widths(horizon.blocked), HEDGE_DEPTH)
    depth = np.maximum(horizon.widths(horizon.stands_out), hedge) + np.minimum(beyond, HEDGE_DEPTH)
    return free_to, nearest, (far + np.maximum(depth, horizon.hollow)) * horizon.blocked


def _blind_stretches(horizon: Horizon, rays: np.ndarray, beyond: float = 0.0) -> np.ndarray:
    """Points from below the camera to the edge of its image, and so many metres on."""
    return horizon.scan.points((horizon.near[rays, None] + beyond) * _ALONG_A_STRETCH, rays)


class EvidenceMap:
    """`odds` is positive where ground is blocked, negative where it is free and 0 where unseen."""

    def __init__(self, robot: Robot, settings: Settings, pose: Pose, stamp: float) -> None:
        self._robot, self._free_lifetime = robot, settings.free_lifetime
        self._turning_room = turning_room(robot, settings)
        self._room_to_turn_back = turning_room(robot, settings, math.pi) - CELL
        self.grid = Grid(pose[:2])
        self.odds = self.grid.layer(np.float32)
        self.saving = self.grid.layer(np.int16)  # against the ordinary cost
        self._free_until = self.grid.layer(np.float32)  # seconds since the map began
        self._depth_marks = DepthMarks(self.grid)
        self._upright = self.grid.layer(bool)  # the last mark was someone who surely stood
        self._yaw_when_seen = self.grid.layer(np.float16)
        self._turning, self._turning_when_seen = 0.0, self.grid.layer(np.float32)  # either way
        self._began, self._age = stamp, 0.0
        self._pose = pose
        self._taken_until = self.grid.layer(np.float32)  # by a newcomer below the image, perhaps
        self.intruders = np.zeros(0, bool)  # the last view's rays to wide things on free ground
        steps = np.linspace(-1, 1, 2 * round(2 * self._turning_room / CELL)) * self._turning_room
        points = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        self._footprint = points[robot.distance(*points.T) < -CELL / 2]
        room = points[np.hypot(*points.T) < self._turning_room]
        self._trust(self.grid.cells(pose.to_world(room)))

    def vouch_for(self, reach: float) -> None:
        """Whoever starts the robot has seen the ground that is too near for its camera."""
        window = self.grid.window(self._pose[:2], reach)
        odds, (x, y) = self.odds[window], self.grid.origin(window) - self._pose[:2]
        rows, columns = np.indices(odds.shape)
        odds[(np.hypot(x + CELL * columns, y + CELL * rows) < reach) & (odds == 0)] = VOUCHED

    def observe(
        self,
        horizon: Horizon,
        pose: Pose,
        stamp: float,
        frames: float,
        cost: np.ndarray | None,
        profiles: Profiles | None,
    ) -> None:
        """`frames` is how many tenths of a second this view stands for."""
        self.grid.follow(pose[:2], LONGEST_RAY + self._turning_room * 2)
        self._turning += abs(wrap(pose.yaw - self._pose.yaw))
        self._age, self._pose = stamp - self._began, pose
        newcomer = self._newcomers(horizon, pose)
        if newcomer.any():
            spots = _blind_stretches(horizon, newcomer).reshape(-1, 2)
            cells = self.grid.cells(pose.to_world(spots[self._robot.distance(*spots.T) > 0]))
            self._taken_until[cells] = self._age + NEWCOMER_TIME
            self._note_sighting(cells)

        feet = self.grid.cells(pose.to_world(horizon.ends))
        before, height = self.odds[feet], horizon.scan.camera_height
        sighting = weight(horizon.far, height)
        in_the_mask = horizon.blocked & np.isnan(horizon.unmasked_height)
        on_free_ground = in_the_mask & ~horizon.speck & (before < MOST_FREE * sighting / 3)
        self.intruders = newcomer | (horizon.widths(on_free_ground) > SAME_THING / 2)
        free_to, nearest, farthest = _bounds(horizon)
        fan = Fan(self.grid, horizon.scan, pose, np.maximum(farthest, free_to))
        free = fan.between(horizon.near, free_to)
        if (upright := self._upright[fan.window]).any():
            # Someone who stands would show even from the blind zone.
            free |= upright & (fan.ranges < fan.spread(free_to * (free_to > horizon.near)))
        self._depth_marks.spare(fan, free, profiles, self.odds)
        self._clear(fan, free, frames, cost)
        if profiles is None:  # depth gives true ranges
            self._retract(fan, horizon, farthest, frames)
        in_doubt = fan.between(nearest, farthest)
        self._suspect(fan, in_doubt, horizon, newcomer, frames)
        self._note_sighting(in_doubt, fan.window)
        self._note_sighting(feet)
        if np.any(horizon.hollow):
            self._sink(fan, fan.between(horizon.far, horizon.far + horizon.hollow), frames)
        # From `before`, since rays that pass a thin stake cross its cell too.
        seen = horizon.blocked & ~newcomer
        # A speck on unseen ground must be seen as often as one on free ground.
        before += (before == 0) * horizon.speck * sighting * MOST_FREE
        ceiling = np.maximum(MOST_BLOCKED * weight(horizon.far, height, horizon.fall), 1.0)
        ceiling[horizon.upright] = SURE  # no detour for someone who may have walked on
        after = _raised(before, frames * sighting * horizon.heft, ceiling)
        marked = feet[0][seen], feet[1][seen]
        self.odds[marked] = after[seen]
        self._upright[marked] = (horizon.upright & (horizon.far < SIGHT))[seen]
        if profiles:
            self._depth_marks.note(horizon, feet, horizon.blocked & ~in_the_mask & (before > 0))
        self._trust(self.grid.cells(pose.to_world(self._footprint)))

    def _clear(self, fan: Fan, free: np.ndarray, frames: float, cost: np.ndarray | None) -> None:
        odds = self.odds[fan.window]
        if (missed := free & (odds > SURE)).any():
            # Until a sure mark has worn away, a view through it says nothing new of what it hides.
            free = free & (missed | (odds < 0) | ~fan.behind(missed))
        if cost is not None:
            seen, kept = fan.sample(cost), self.saving[fan.window]
            saving = ORDINARY_COST - seen.astype(np.float32)
            blend = np.where(odds < 0, kept + (saving - kept) * fan.weights, saving)
            np.copyto(kept, blend, "unsafe", free & (seen < 255))
        lowered = odds + np.float32(FREE_SIGHTING * frames) * fan.weights
        np.minimum(odds, np.maximum(lowered, MOST_FREE * fan.weights), out=odds, where=free)
        np.copyto(self._free_until[fan.window], self._age + self._free_lifetime, where=free)

    def _retract(self, fan: Fan, horizon: Horizon, farthest: np.ndarray, frames: float) -> None:
        """From afar a thing may seem farther than it is. Those marks end up in its own shadow."""
        odds, hides = self.odds[fan.window], horizon.stands_out & ~horizon.speck
        cells = np.divmod(np.flatnonzero((odds > 0) & (odds < SURE)), odds.shape[1])
        behind = fan.ranges[cells] > fan.spread(farthest, cells)
        share = fan.spread(hides * weight(horizon.far, horizon.scan.camera_height), cells) * behind
        odds[cells] = np.maximum(odds[cells] + FREE_SIGHTING * frames * share, 0)
        self._free_until[fan.window][cells] *= odds[cells] > 0  # unseen again, and not free

    def _suspect(
        self, fan: Fan, in_doubt: np.ndarray, horizon: Horizon, newcomer: np.ndarray, frames: float
    ) -> None:
        odds = self.odds[fan.window]
        cells = np.divmod(np.flatnonzero(in_doubt), odds.shape[1])
        known = odds[cells]
        share = fan.spread(weight(horizon.far, horizon.scan.camera_height), cells)
        # Behind an obstacle's foot, ground that is known to be free is merely hidden,
        # unless the views that freed it missed the obstacle too, and so freed its inside.
        inside = self._pose.to_world(horizon.scan.points(horizon.far + SAME_THING / 2))
        was_missed = (self.odds[self.grid.cells(inside)] < 0) & ~horizon.person & ~horizon.too_close
        # On uneven ground, it is the range that is wrong.
        elusive = horizon.speck | was_missed & (horizon.fall <= PITCH_ERROR)
        foot = np.where(elusive, MAX_RANGE, horizon.far * (~horizon.too_close | newcomer))
        share *= (known >= 0) | (fan.ranges[cells] < fan.spread(foot, cells))
        # Whatever is that close is left to the guard, so that a guess cannot hem the robot in.
        x, y = self.grid.origin(fan.window) - self._pose[:2]
        share *= np.hypot(x + CELL * cells[1], y + CELL * cells[0]) > self._room_to_turn_back
        known += (known == 0) * fan.spread(horizon.speck, cells) * share * MOST_FREE
        step = -FREE_SIGHTING * frames * fan.spread(np.minimum(horizon.heft / SPECK_HEFT, 1), cells)
        odds[cells] = _raised(known, step * share, SURE * share)

    def _sink(self, fan: Fan, hollows: np.ndarray, frames: float) -> None:
        """From afar a ditch looks like ground, so its inside was freed before its brink showed."""
        odds, share = self.odds[fan.window], fan.weights[hollows]
        odds[hollows] = _raised(odds[hollows], frames * share, SURE * share)
        self._depth_marks.note_hollows(fan, hollows)

    def _newcomers(self, horizon: Horizon, pose: Pose) -> np.ndarray:
        """Rays on which something stands below the image, where the ground was seen free."""
        close = horizon.too_close & np.isnan(horizon.unmasked_height)
        rays = close.copy()
        if rays.any():
            # What is known just inside the image explains it too: masks spill over a foot.
            stretches = pose.to_world(_blind_stretches(horizon, rays, SAME_THING))
            known = self.odds[self.grid.cells(stretches[:, :, None] + _NUDGES)].max(axis=(1, 2))
            was_free = self._free_until[self.grid.cells(pose.to_world(horizon.ends[rays]))] > 0
            rays[close] = was_free & (known <= SURE)
        return rays

    def block(self, points: np.ndarray) -> None:
        cells = self.grid.cells(points)
        self.odds[cells] = MOST_BLOCKED
        self._note_sighting(cells)

    def is_doubtful(self, point: np.ndarray) -> bool:
        """Whether what is marked here was only ever seen from afar, or briefly."""
        return bool(self.odds[self.grid.window(point, SAME_THING)].max() < 2 * SURE)

    def confirm(self, pose: Pose, reach: float) -> None:
        """What has stopped the robot is worth a detour, however poorly it was seen."""
        odds = self.odds[self.grid.window(pose[:2], reach)]
        np.maximum(odds, SURE - FREE_SIGHTING, out=odds, where=odds > 0)

    def obstacles_within(self, pose: Pose, reach: float, least: float = 0.0) -> np.ndarray:
        """The outlines of blocked ground, as points in the odometry frame."""
        window = self.grid.window(pose[:2], reach)
        return self.grid.outline(self.odds[window] > least, window, pose[:2], reach)

    def newcomers_within(self, pose: Pose, reach: float) -> np.ndarray:
        """The same for wherever someone who came too close to be placed may stand."""
        window = self.grid.window(pose[:2], reach)
        return self.grid.outline(self._taken_until[window] > self._age, window, pose[:2], reach)

    def unseen_within(self, pose: Pose, reach: float) -> np.ndarray:
        """The same for ground that no view has shown."""
        window = self.grid.window(pose[:2], reach)
        return self.grid.outline(self.odds[window] == 0, window, pose[:2], reach)

    def is_free(self, points: np.ndarray) -> np.ndarray:
        """Seen free, and lately."""
        cells = self.grid.cells(points)
        return (self._free_until[cells] > self._age) & (self.odds[cells] <= 0)

    def is_unseen(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(self.odds[self.grid.cells(points)] == 0)

    def is_guess(self, points: np.ndarray) -> np.ndarray:
        odds = self.odds[self.grid.cells(points)]
        return np.asarray((odds > 0) & (odds < SURE))

    def turns_since_seen(self, points: np.ndarray, yaw: float) -> tuple[np.ndarray, np.ndarray]:
        """Since these marks were last in view: the net turn to this yaw, and any to and fro."""
        cells = self.grid.cells(points)
        then = self._yaw_when_seen[cells].astype(float)
        net = np.abs(np.angle(np.exp(1j * (self._pose.yaw - then))))
        return yaw - then, np.maximum(self._turning - self._turning_when_seen[cells] - net, 0)

    def ground_cost(self, points: np.ndarray) -> np.ndarray:
        """0 on a trail, 1 on ordinary ground."""
        return 1 - self.saving[self.grid.cells(points)] / ORDINARY_COST

    def occupancy(self, reach: float) -> tuple[np.ndarray, np.ndarray]:
        """The cells round the robot, as ROS has them, and the first one's centre."""
        window = self.grid.window(self._pose[:2], reach)
        free = np.where(self._free_until[window] > self._age, FREE, UNSEEN)
        cells = np.where(self.odds[window] > 0, BLOCKED, free).astype(np.int8)
        return cells, self.grid.origin(window)

    def _note_sighting(self, cells: Cells | np.ndarray, window: Window = np.s_[:, :]) -> None:
        self._yaw_when_seen[window][cells] = wrap(self._pose.yaw)
        self._turning_when_seen[window][cells] = self._turning

    def _trust(self, cells: Cells) -> None:
        self.odds[cells] = MOST_FREE
        self._free_until[cells] = self._age + self._free_lifetime
