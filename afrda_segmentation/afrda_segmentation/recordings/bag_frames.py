"""The frames of a bag's camera, be they pictures or the packets of a video stream."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import av
import numpy as np

from afrda_segmentation.encodings import rgb_of, video_codec
from afrda_segmentation.errors import InputError, warn
from afrda_segmentation.recordings.bag_files import Bag, BagMessage
from afrda_segmentation.recordings.cameras import camera_topic
from afrda_segmentation.recordings.messages import deserialised
from afrda_segmentation.recordings.videos import DECODING, upright_rgb

MOST_AWAITED = 64  # packets. H.264 reorders 16 at most.
UNDECODED = "a video stream decodes only from a key frame on, and where it is whole"


class Frame(NamedTuple):
    header: Any
    time: float  # at which it was recorded
    rgb: Callable[[], np.ndarray]  # raises InputError if the frame is damaged


class FrameDecoder:
    """A stream's frames can come out later than their packets, and in another order."""

    def __init__(self) -> None:
        self._stream: Any = None
        self._awaited: dict[int, tuple[Any, float]] = {}
        self._numbers = itertools.count()
        self.undecoded = 0

    def decode(self, message: Any, time: float) -> Iterator[Frame]:
        if not (codec := video_codec(message)):
            yield Frame(message.header, time, partial(rgb_of, message))
            return
        if self._stream is None:
            self._stream = av.CodecContext.create(codec, "r")
            self._stream.options = dict(DECODING)
        self.undecoded += 1
        if len(message.data):  # an empty packet would end the stream
            packet = av.Packet(bytes(message.data))
            packet.pts = number = next(self._numbers)
            self._awaited[number] = message.header, time
            self._awaited.pop(number - MOST_AWAITED, None)
            yield from self._decoded(packet)

    def finish(self) -> Iterator[Frame]:
        if self._stream:
            yield from self._decoded(None)

    def _decoded(self, packet: Any) -> Iterator[Frame]:
        try:
            pictures = self._stream.decode(packet)
        except av.FFmpegError:
            return
        for picture in pictures:
            if picture.pts in self._awaited and not picture.is_corrupt:
                self.undecoded -= 1
                yield Frame(*self._awaited.pop(picture.pts), partial(upright_rgb, picture))


class Listener:
    """Hears the rest of a bag as its frames are read, so that it is read only once."""

    def on_bag(self, bag: Bag) -> None: ...

    def on_message(self, message: BagMessage) -> None: ...

    def on_frame(self, frame: Frame, rgb: np.ndarray) -> None: ...


def bag_frames(bag: Bag, wanted: str | None, listener: Listener) -> Iterator[np.ndarray]:
    topic, decoder = camera_topic(bag, wanted), FrameDecoder()
    sent, read, cause = 0, 0, UNDECODED
    listener.on_bag(bag)
    for raw in itertools.chain(bag.messages(), [None]):
        if raw and raw.topic != topic:
            listener.on_message(raw)
            continue
        sent += raw is not None
        try:
            for frame in decoder.decode(deserialised(raw), raw.time) if raw else decoder.finish():
                listener.on_frame(frame, rgb := frame.rgb())
                yield rgb
                read += 1
        except InputError as error:
            cause = str(error)
    if not read:
        raise InputError(f"cannot read {topic} from {bag.name}: {cause}")
    if sent > read:
        warn(f"skipped {sent - read} frame(s) of {topic}: {cause}")
