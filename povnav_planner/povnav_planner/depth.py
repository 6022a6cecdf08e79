"""From depth messages, rclpy's or a bag's, to metres in the colour camera's view."""

import struct
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from povnav_planner.calibration import camera_of, has_same_lens, has_shape_of
from povnav_planner.camera import Camera
from povnav_planner.geometry import Pose
from povnav_planner.message_fields import pixels_of, seconds
from povnav_planner.navigation.frames import ORIGIN, Transforms, compose, inverse

ALIGNED_WIDTH, REGISTERED_WIDTH = 320, 240  # enough for the planner; registering is the dearer
OVERSAMPLING = 1.1  # so that moved points leave no cracks between them
BEYOND_VIEW = 0.15  # of its size: how far parallax and a turn may bring points into the view
MAX_OFFSET = 0.25  # seconds between a mask and its depth
UNMOVED = 0.005  # metres, and radians
FROZEN = 0.5  # metres or radians, over which a live camera's depth changes
KEPT_FRAMES = 16
SAMPLES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
PNG, TRANSPORT_HEADER = b"\x89PNG", struct.Struct("<iff")
MAX_PIXELS = 4096 * 4096
NO_MOUNT = {"x": 0.0, "y": 0.0, "z": 1.0, "pitch": 0.0}


def metres_of(message: Any, width: int | None = None) -> np.ndarray:
    """Along the optical axis, 0 where unknown. With `width`, decimated to at most that."""
    samples, inverted = _decompressed(message) if hasattr(message, "format") else _raw(message)
    if width:
        samples = _decimated(samples, width)
    if inverted:
        scale, offset = inverted
        metres = np.where(samples > 0, scale / (samples.astype(np.float32) - offset + 1e-9), 0)
    else:
        metres = samples * np.float32(1e-3 if samples.dtype.kind == "u" else 1)
    return np.where((metres > 0) & (metres < np.inf), metres, 0).astype(np.float32, copy=False)


def _raw(image: Any) -> tuple[np.ndarray, tuple[float, ...]]:
    if image.encoding not in SAMPLES:
        raise ValueError(f"its encoding is '{image.encoding}', not 16UC1 or 32FC1")
    return pixels_of(image, SAMPLES[image.encoding]), ()


def _decompressed(image: Any) -> tuple[np.ndarray, tuple[float, ...]]:
    """compressedDepth is a header and a 16-bit PNG. For floats, that holds inverse depth."""
    data = bytes(image.data)
    start = data.find(PNG, 0, TRANSPORT_HEADER.size + len(PNG))
    if start < 0:
        raise ValueError(f"'{image.format}' holds no PNG: set the transport's format to png")
    width, height = struct.unpack(">II", data[start + 16 : start + 24].ljust(8))
    png = np.frombuffer(data, np.uint8, offset=start)
    samples = cv2.imdecode(png, cv2.IMREAD_UNCHANGED) if width * height <= MAX_PIXELS else None
    if samples is None or samples.dtype != np.uint16 or samples.ndim != 2:
        raise ValueError("it is damaged, huge, or not of one 16-bit channel")
    is_inverse = image.format.startswith("32FC1") and start == TRANSPORT_HEADER.size
    return samples, TRANSPORT_HEADER.unpack_from(data)[1:] if is_inverse else ()


def _decimated(image: np.ndarray, width: int) -> np.ndarray:
    """An average would invent ranges between an edge and what lies behind it."""
    if width >= image.shape[1]:
        return image
    size = width, max(round(width * image.shape[0] / image.shape[1]), 1)
    return cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)


class DepthFrames:
    """The latest messages. Only one that a mask asks for is decoded."""

    def __init__(self) -> None:
        self._messages: deque[Any] = deque(maxlen=KEPT_FRAMES)
        self._repeated: tuple[np.ndarray, Pose] | None = None  # with the pose at which it was new
        self.calibration: Any = None

    def add(self, message: Any) -> None:
        self._messages.append(message)

    def aligned(
        self,
        stamp: float,
        camera: Camera,
        colour_info: Any,
        transforms: Transforms,
        now: float,
        pose_at: Callable[[float], Pose | None] = lambda _stamp: None,
    ) -> np.ndarray:
        """What `camera` would have measured at `stamp`. Raises ValueError, saying why not."""
        if not self._messages:
            raise ValueError("no depth yet")
        message = min(self._messages, key=lambda one: abs(seconds(one.header) - stamp))
        if abs(seconds(message.header) - stamp) > MAX_OFFSET:
            raise ValueError("depth stopped, or is stamped on another clock than the frames")
        before, after = pose_at(seconds(message.header)), pose_at(stamp)
        moved = compose(inverse(after), before) if before and after else ORIGIN
        try:
            if before:
                self._require_live(message, before)
            lens, offset = self._lens(message, camera, colour_info, transforms, now)
            if lens is camera and max(map(abs, moved)) < UNMOVED:
                return _of_view(metres_of(message, ALIGNED_WIDTH), camera)
            return _registered(message, lens, offset, moved, camera)
        except ValueError as error:
            raise ValueError(f"depth refused: {error}") from error

    def _require_live(self, message: Any, pose: Pose) -> None:
        """A frame that measures nothing, as in the sun, may well repeat."""
        data = np.frombuffer(message.data, np.uint8)
        if not (self._repeated and np.array_equal(data, self._repeated[0])):
            self._repeated = data, pose
        moved = compose(inverse(self._repeated[1]), pose)
        if max(map(abs, moved)) > FROZEN and np.ptp(metres_of(message, ALIGNED_WIDTH)):
            raise ValueError("it repeats one frame while the robot moves")

    def _lens(
        self, message: Any, camera: Camera, colour_info: Any, transforms: Transforms, now: float
    ) -> tuple[Camera, np.ndarray]:
        """The depth camera, and the transform from its optical frame into the colour's."""
        own, colour = (one.header.frame_id.lstrip("/") for one in (message, colour_info))
        info, is_in_place = self.calibration, own in (colour, "")
        if is_in_place and (info is None or has_same_lens(info, colour_info)):
            return camera, np.eye(4)
        if info is None:
            raise ValueError(f"it is from '{own}', not '{colour}', and depth_info has not come")
        offset = np.eye(4) if is_in_place else transforms.lookup(colour, own, now)
        return camera_of(info, NO_MOUNT), offset


def _of_view(metres: np.ndarray, lens: Camera) -> np.ndarray:
    if not has_shape_of(metres, lens):
        raise ValueError(f"it has not the shape of its calibration, {lens.width}×{lens.height}")
    return metres


def _registered(
    message: Any, lens: Camera, offset: np.ndarray, moved: Pose, camera: Camera
) -> np.ndarray:
    """Each point is moved to its pixel in `camera`, where the nearest hides the rest."""
    pixels_a_pixel = OVERSAMPLING * (camera.fx / camera.width) / (lens.fx / lens.width)
    metres = _of_view(metres_of(message, round(REGISTERED_WIDTH * pixels_a_pixel)), lens)
    width = max(round(metres.shape[1] / pixels_a_pixel), 2)
    view = camera.resized(width, max(round(width * camera.height / camera.width), 1))

    mount, motion = np.eye(4), np.eye(4)
    mount[:3, :3], mount[:3, 3] = camera.optical_axes.T, camera.position
    motion[:2, :2], motion[:2, 3] = Pose(0.0, 0.0, moved.yaw).to_world(np.eye(2)).T, moved[:2]
    to_body = (motion @ mount @ offset)[:3]
    turn = tuple(offset[:3, :3].round(2).flat)
    rays, used = _rays_near_view(lens.resized(*metres.shape[::-1]), turn, camera)
    ranges = metres.take(used)
    points = to_body[:, :3] @ (rays * ranges) + to_body[:, 3:]
    across, down = np.rint(view.project(points.T)).T
    seen = (ranges > 0) & (across >= 0) & (across < width) & (down >= 0) & (down < view.height)
    ahead = camera.optical_axes[2] @ points - camera.optical_axes[2] @ camera.position
    nearest = np.full(view.height * width, np.inf, np.float32)
    np.minimum.at(nearest, (down * width + across)[seen].astype(int), np.float32(ahead[seen]))
    nearest[nearest == np.inf] = 0
    return nearest.reshape(view.height, view.width)


def rays_of(lens: Camera) -> np.ndarray:
    """Each pixel's point at a depth of 1, in optical axes, as columns."""
    pixels = np.mgrid[: lens.height, : lens.width][::-1].reshape(2, -1).T.astype(float, order="C")
    matrix = np.array([(lens.fx, 0, lens.cx), (0, lens.fy, lens.cy), (0, 0, 1)])
    undistort = cv2.fisheye.undistortPoints if lens.fisheye else cv2.undistortPoints
    slopes = undistort(pixels[:, None], matrix, np.array(lens.distortion or (0.0,) * 4))
    return np.vstack([slopes.reshape(-1, 2).T, np.ones(len(pixels))])


@lru_cache(maxsize=2)
def _rays_near_view(
    lens: Camera, turn: tuple[float, ...], camera: Camera
) -> tuple[np.ndarray, np.ndarray]:
    """Those that may land in `camera`'s view, and their pixels' indices."""
    rays = rays_of(lens)
    directions = (np.reshape(turn, (3, 3)) @ rays).T @ camera.optical_axes
    shares = camera.project(camera.position + directions) / (camera.width, camera.height)
    used = np.flatnonzero((np.abs(shares - 0.5) < 0.5 + BEYOND_VIEW).all(axis=1))
    return np.ascontiguousarray(rays[:, used]), used
