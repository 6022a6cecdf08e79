"""A video file's frames, each at its own time."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer

from afrda_segmentation.errors import InputError, warn
from afrda_segmentation.images import MAX_PIXELS, require_within_limit

VIDEO_SUFFIXES = {".mp4", ".mov", ".mkv", ".avi", ".webm", ".m4v", ".mts", ".m2ts", ".ts", ".3gp"}
VIDEO_SUFFIXES |= {".mpg", ".mpeg", ".wmv", ".flv", ".mjpg", ".mjpeg", ".h264", ".h265", ".hevc"}
DECODING = {"max_pixels": str(MAX_PIXELS)}
SLACK = 0.3  # seconds by which a sound file can end before its stated length


class TimedFrame(NamedTuple):
    time: float | None  # seconds from the file's first frame. A bare stream has no times.
    rgb: np.ndarray


def upright_rgb(picture: av.VideoFrame) -> np.ndarray:
    """A phone stores its frames as the sensor lay, and says how to turn them."""
    rgb = picture.to_ndarray(format="rgb24")
    return np.ascontiguousarray(np.rot90(rgb, round(picture.rotation / 90)))


def _decoded(stream: av.VideoStream, packet: Any, slots: deque[int]) -> list[av.VideoFrame]:
    """AVI has times only for decoding, so reordered pictures take those `slots` in turn."""
    pictures = stream.decode(packet)
    if stream.container.format.name == "avi":
        slots.extend([packet.dts] if packet.size else [])
        for picture in pictures:
            picture.pts = slots.popleft() if slots else None
    return pictures


def _pictures(file: InputContainer, path: Path) -> Iterator[av.VideoFrame]:
    if not isinstance(stream := file.streams.best("video"), av.VideoStream):
        raise InputError(f"{path} holds no video")
    require_within_limit(stream.width, stream.height, path)
    count, faults, end, slots = 0, 0, 0.0, deque[int]()
    try:
        for packet in file.demux():  # of every stream, since the sound may outlast the pictures
            if packet.pts is not None and packet.time_base:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream is not stream:
                continue
            try:
                pictures = _decoded(stream, packet, slots)
            except av.InvalidDataError:
                faults += 1
                continue
            faults += packet.is_corrupt or any(picture.is_corrupt for picture in pictures)
            count += len(pictures)
            yield from pictures
    except av.FFmpegError:
        faults += 1
    if not count:
        raise InputError(f"{path} is damaged: none of its frames decodes")
    last_frame = 1 / stream.guessed_rate if stream.guessed_rate else 0
    if end and end + last_frame + SLACK < (file.duration or 0) / av.time_base:
        warn(f"{path} is cut short or damaged after frame {count}")
    elif faults:
        warn(f"{path} is cut short or damaged, in {faults} frame(s)")


def video_frames(path: Path) -> Iterator[TimedFrame]:
    try:
        file = av.open(str(path.absolute()), options=DECODING, metadata_errors="replace")
    except av.FFmpegError as error:
        raise InputError(f"{path} is damaged, or is neither a video nor a bag") from error
    with file:
        start, flags = None, av.format.Flags(file.format.flags)
        for picture in _pictures(file, path):
            time = None
            if picture.pts is not None and av.format.Flags.no_timestamps not in flags:
                start = picture.time if start is None else start
                time = picture.time - start
            yield TimedFrame(time, upright_rgb(picture))
