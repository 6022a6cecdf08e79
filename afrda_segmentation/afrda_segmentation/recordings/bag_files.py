"""The messages in a bag's file, read front to back.

Indexes and metadata are written last, so a bag cut short by power loss has neither. rosbags'
readers need them, which is why only its decoding of messages is used.
"""

import bz2
import io
import sqlite3
import struct
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap import records
from mcap.exceptions import McapError
from mcap.stream_reader import StreamReader

from afrda_segmentation.errors import InputError

MAX_RECORD_BYTES = 1 << 30
ROS1_MAGIC = b"#ROSBAG V2.0\n"
ROS1_MESSAGE, ROS1_CHUNK, ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"
ROS1_DECOMPRESSORS = {b"none": bytes, b"bz2": bz2.decompress, b"lz4": lz4.frame.decompress}
DAMAGE = (
    *(McapError, sqlite3.DatabaseError, zstandard.ZstdError, struct.error),
    *(EOFError, KeyError, OSError, OverflowError, RuntimeError, ValueError),
)


class BagMessage(NamedTuple):
    topic: str
    type: str
    data: bytes
    time: float  # at which it was recorded
    ros1: bool = False


def _mcap_messages(path: Path) -> Iterator[BagMessage]:
    types, channels = {0: ""}, {}
    with path.open("rb") as stream:
        for record in StreamReader(stream, record_size_limit=MAX_RECORD_BYTES).records:
            if isinstance(record, records.Schema):
                types[record.id] = record.name
            elif isinstance(record, records.Channel):
                channels[record.id] = record
            elif isinstance(record, records.Message):
                channel = channels[record.channel_id]
                ros1 = channel.message_encoding == "ros1"
                kind, time = types[channel.schema_id], 1e-9 * record.log_time
                yield BagMessage(channel.topic, kind, record.data, time, ros1)


def _db3_messages(path: Path) -> Iterator[BagMessage]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # lets a truncated file open
        topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        messages = "SELECT topic_id, data, timestamp FROM messages ORDER BY id"
        for topic, data, nanoseconds in database.execute(messages):
            name, kind = topics[topic]
            yield BagMessage(name, kind, data, 1e-9 * nanoseconds)


def _sized_blocks(stream: BinaryIO) -> Iterator[bytes]:
    while prefix := stream.read(4):
        (size,) = struct.unpack("<I", prefix)
        if size > MAX_RECORD_BYTES or len(block := stream.read(size)) < size:
            raise EOFError("a record is incomplete")
        yield block


def _ros1_fields(header: bytes) -> dict[bytes, bytes]:
    return dict(field.split(b"=", 1) for field in _sized_blocks(io.BytesIO(header)))


def _ros1_records(stream: BinaryIO) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    blocks = _sized_blocks(stream)
    for header, data in zip(blocks, blocks, strict=True):
        fields = _ros1_fields(header)
        if fields[b"op"] == ROS1_CHUNK:
            yield from _ros1_records(io.BytesIO(ROS1_DECOMPRESSORS[fields[b"compression"]](data)))
        else:
            yield fields, data


def _ros1_messages(path: Path) -> Iterator[BagMessage]:
    connections = {}
    with path.open("rb") as stream:
        if stream.read(len(ROS1_MAGIC)) != ROS1_MAGIC:
            raise ValueError("it does not begin as a ROS 1 bag does")
        for fields, data in _ros1_records(stream):
            if fields[b"op"] == ROS1_CONNECTION:
                kind = _ros1_fields(data)[b"type"].decode()
                connections[fields[b"conn"]] = fields[b"topic"].decode(), kind
            elif fields[b"op"] == ROS1_MESSAGE:
                whole, nano = struct.unpack("<II", fields[b"time"])
                yield BagMessage(*connections[fields[b"conn"]], data, whole + 1e-9 * nano, True)


BAG_READERS = {
    ".mcap": _mcap_messages,
    ".db3": _db3_messages,
    ".bag": _ros1_messages,
    ".active": _ros1_messages,  # a ROS 1 bag that was never closed
}


def read_messages(paths: list[Path]) -> Iterator[BagMessage]:
    """Everything before the damage in each file. It is an error if that is nothing at all."""
    count, complaint = 0, f"{paths[0]} holds no message"
    for path in paths:
        try:
            for message in BAG_READERS[path.suffix.lower()](path):
                count += 1
                yield message
        except DAMAGE as error:
            complaint = f"{path} is cut short or damaged ({str(error) or type(error).__name__})"
            print(f"warning: {complaint}; using what comes before", file=sys.stderr)
    if not count:
        raise InputError(complaint)
