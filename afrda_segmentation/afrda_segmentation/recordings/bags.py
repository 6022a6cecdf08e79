"""Camera frames from a bag, whether or not it carries its type definitions."""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore

from afrda_segmentation.encodings import rgb_of
from afrda_segmentation.errors import InputError
from afrda_segmentation.recordings.bag_files import MAX_RECORD_BYTES, BagMessage, read_messages

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_typestore = cache(get_typestore)


def type_of(message: BagMessage) -> str:
    """As ROS 2 spells it."""
    return message.type if "/msg/" in message.type else message.type.replace("/", "/msg/")


def deserialised(message: BagMessage) -> Any:
    kind, data = type_of(message), message.data
    try:
        if message.ros1:
            return _typestore(Stores.ROS1_NOETIC).deserialize_ros1(data, kind)
        if data.startswith(zstandard.FRAME_HEADER):  # rosbag2's compression of each message
            data = zstandard.decompress(data, MAX_RECORD_BYTES)
        return _typestore(Stores.ROS2_JAZZY).deserialize_cdr(data, kind)
    except (SerdeError, zstandard.ZstdError) as error:
        raise InputError(f"the message is damaged: {error}") from error


def camera_topics(paths: list[Path]) -> tuple[list[str], str]:
    """Readable topics, less the compressed twins of raw ones, and a text that lists them."""
    usable, refused = set(), {}
    for message in read_messages(paths):
        if type_of(message) in IMAGE_TYPES and message.topic not in usable:
            try:
                rgb_of(deserialised(message))
                usable.add(message.topic)
            except InputError as error:
                refused[message.topic] = f"\n  {message.topic}: {error}"
    twins = {f"{topic}/compressed" for topic in usable}
    topics = sorted(topic for topic in usable - twins if not topic.endswith("/compressedDepth"))
    if not topics:
        return [], "It has no usable image topic." + "".join(refused.values())
    return topics, "Usable topics:" + "".join(f"\n  --topic {topic}" for topic in topics)


def only_camera_topic(paths: list[Path]) -> str:
    topics, choices = camera_topics(paths)
    if len(topics) != 1:
        raise InputError(f"cannot tell which topic of {paths[0]} to read. {choices}")
    return topics[0]


def bag_frames(paths: list[Path], topic: str | None) -> Iterator[np.ndarray]:
    topic = topic or only_camera_topic(paths)
    read, skipped, cause = 0, 0, "it has no such image topic"
    for message in read_messages(paths):
        if message.topic.lstrip("/") == topic.lstrip("/") and type_of(message) in IMAGE_TYPES:
            try:
                yield rgb_of(deserialised(message))
                read += 1
            except InputError as error:
                skipped, cause = skipped + 1, str(error)
    if not read:
        _, choices = camera_topics(paths)
        raise InputError(f"cannot read {topic} from {paths[0]}: {cause}. {choices}")
    if skipped:
        print(f"warning: skipped {skipped} frame(s) of {topic}: {cause}", file=sys.stderr)
