"""A bag's bytes as messages, whether or not it carries its type definitions."""

import struct
from functools import cache
from typing import Any

import zstandard
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from afrda_segmentation.errors import InputError
from afrda_segmentation.recordings.bag_files import MAX_RECORD_BYTES, BagMessage

PACKET_TYPE = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
PACKET_DEFINITION = """
std_msgs/Header header
int32 width
int32 height
string encoding
uint64 pts
uint8 flags
bool is_bigendian
uint8[] data
"""


@cache
def _typestore(name: Stores) -> Typestore:
    store = get_typestore(name)
    store.register(get_types_from_msg(PACKET_DEFINITION, PACKET_TYPE))
    return store


def type_of(message: BagMessage) -> str:
    """As ROS 2 spells it."""
    return message.type if "/msg/" in message.type else message.type.replace("/", "/msg/")


def _from_ros1(data: bytes, kind: str) -> Any:
    """As in roscpp, bytes past the last field do not count. RealSense's recorder appends some."""
    store = _typestore(Stores.ROS1_NOETIC)
    definition = store.get_msgdef(kind)
    return definition.deserialize_ros1(data, 0, definition.cls, store)[0]


def deserialised(message: BagMessage) -> Any:
    kind, data = type_of(message), message.data
    try:
        if message.ros1:
            return _from_ros1(data, kind)
        if data.startswith(zstandard.FRAME_HEADER):  # rosbag2's compression of each message
            data = zstandard.decompress(data, MAX_RECORD_BYTES)
        return _typestore(Stores.ROS2_JAZZY).deserialize_cdr(data, kind)
    except (SerdeError, zstandard.ZstdError, struct.error, ValueError) as error:
        raise InputError(f"the message is damaged: {error}") from error
