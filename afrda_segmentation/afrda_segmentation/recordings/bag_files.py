"""The messages in a bag's files, read front to back.

Indexes and metadata are written last, so a bag cut short by power loss has neither. rosbags'
readers need them, which is why only its decoding of messages is used. An index that is there
serves to find each topic's first message.
"""

import bz2
import io
import itertools
import shutil
import sqlite3
import struct
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap import records
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.stream_reader import StreamReader

from afrda_segmentation.errors import InputError, warn

MAX_RECORD_BYTES = 1 << 30
ROS1_MAGIC = b"#ROSBAG V2.0\n"
ROS1_MESSAGE, ROS1_CHUNK, ROS1_CHUNK_INFO, ROS1_CONNECTION = b"\x02", b"\x05", b"\x06", b"\x07"
PACKED = (".zstd", ".zst")  # a file compressed as a whole, by rosbag2 or by hand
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


Reader = Callable[[Path], Iterator[BagMessage]]
Ros1Record = tuple[dict[bytes, bytes], bytes]  # its header's fields, and its data


def _first_places(chunks: Iterable[tuple[int, Iterable[int]]]) -> list[int]:
    """Of chunks' positions and topics, the positions at which some topic first appears."""
    latest_first = sorted(chunks, key=lambda chunk: -chunk[0])
    return sorted({*{topic: place for place, topics in latest_first for topic in topics}.values()})


def _in_mcap(found: Iterable[records.McapRecord]) -> Iterator[BagMessage]:
    types, channels = {0: ""}, {}
    for record in found:
        if isinstance(record, records.Schema):
            types[record.id] = record.name
        elif isinstance(record, records.Channel):
            channels[record.id] = record
        elif isinstance(record, records.Message):
            channel = channels[record.channel_id]
            ros1 = channel.message_encoding == "ros1"
            kind, time = types[channel.schema_id], 1e-9 * record.log_time
            yield BagMessage(channel.topic, kind, record.data, time, ros1)


def _mcap_messages(path: Path) -> Iterator[BagMessage]:
    with path.open("rb") as stream:
        yield from _in_mcap(StreamReader(stream, record_size_limit=MAX_RECORD_BYTES).records)


def _mcap_openings(path: Path) -> Iterator[BagMessage]:
    with path.open("rb") as stream:
        index = SeekingReader(stream, record_size_limit=MAX_RECORD_BYTES).get_summary()
        if not index or not all(chunk.message_index_offsets for chunk in index.chunk_indexes):
            return
        chunks = {chunk.chunk_start_offset: chunk for chunk in index.chunk_indexes}
        for place in _first_places((at, one.message_index_offsets) for at, one in chunks.items()):
            stream.seek(place)
            inside = StreamReader(stream, skip_magic=True, record_size_limit=MAX_RECORD_BYTES)
            before_index = itertools.takewhile(
                lambda record: not isinstance(record, records.MessageIndex), inside.records
            )
            yield from _in_mcap([*index.schemas.values(), *index.channels.values(), *before_index])


def _db3_messages(path: Path, which: str = "") -> Iterator[BagMessage]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # lets a truncated file open
        topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        messages = f"SELECT topic_id, data, timestamp FROM messages {which} ORDER BY id"
        for topic, data, nanoseconds in database.execute(messages):
            name, kind = topics[topic]
            yield BagMessage(name, kind, data, 1e-9 * nanoseconds)


def _db3_openings(path: Path) -> Iterator[BagMessage]:
    return _db3_messages(path, "WHERE id IN (SELECT MIN(id) FROM messages GROUP BY topic_id)")


def _sized_blocks(stream: BinaryIO) -> Iterator[bytes]:
    while prefix := stream.read(4):
        (size,) = struct.unpack("<I", prefix)
        if size > MAX_RECORD_BYTES or len(block := stream.read(size)) < size:
            raise EOFError("a record is incomplete")
        yield block


def _ros1_fields(header: bytes) -> dict[bytes, bytes]:
    return dict(field.split(b"=", 1) for field in _sized_blocks(io.BytesIO(header)))


def _ros1_records(stream: BinaryIO) -> Iterator[Ros1Record]:
    blocks = _sized_blocks(stream)
    return ((_ros1_fields(header), data) for header, data in zip(blocks, blocks, strict=True))


def _in_ros1(
    found: Iterable[Ros1Record], connections: dict[bytes, tuple[str, str]]
) -> Iterator[BagMessage]:
    for fields, data in found:
        if fields[b"op"] == ROS1_CHUNK:
            chunk = io.BytesIO(ROS1_DECOMPRESSORS[fields[b"compression"]](data))
            yield from _in_ros1(_ros1_records(chunk), connections)
        elif fields[b"op"] == ROS1_CONNECTION:
            kind = _ros1_fields(data)[b"type"].decode()
            connections[fields[b"conn"]] = fields[b"topic"].decode(), kind
        elif fields[b"op"] == ROS1_MESSAGE:
            whole, nano = struct.unpack("<II", fields[b"time"])
            yield BagMessage(*connections[fields[b"conn"]], data, whole + 1e-9 * nano, True)


def _ros1_messages(path: Path) -> Iterator[BagMessage]:
    with path.open("rb") as stream:
        if stream.read(len(ROS1_MAGIC)) != ROS1_MAGIC:
            raise ValueError("it does not begin as a ROS 1 bag does")
        yield from _in_ros1(_ros1_records(stream), {})


def _ros1_openings(path: Path) -> Iterator[BagMessage]:
    with path.open("rb") as stream:

        def record_at(place: int) -> Ros1Record:
            stream.seek(place)
            (record,) = itertools.islice(_ros1_records(stream), 1)
            return record

        header, _ = record_at(len(ROS1_MAGIC))
        if not stream.seek(int.from_bytes(header[b"index_pos"], "little")):
            return
        index = list(_ros1_records(stream))
        chunks = [
            (int.from_bytes(fields[b"chunk_pos"], "little"), dict(struct.iter_unpack("<II", data)))
            for fields, data in index
            if fields[b"op"] == ROS1_CHUNK_INFO
        ]
        if len(chunks) == int.from_bytes(header[b"chunk_count"], "little"):
            yield from _in_ros1(itertools.chain(index, map(record_at, _first_places(chunks))), {})


# Every message; and by the index a few that include each topic's first, or none without an index.
READERS: dict[str, tuple[Reader, Reader]] = {
    ".mcap": (_mcap_messages, _mcap_openings),
    ".db3": (_db3_messages, _db3_openings),
    ".bag": (_ros1_messages, _ros1_openings),
    ".active": (_ros1_messages, _ros1_openings),  # a ROS 1 bag that was never closed
}


def _format_of(path: Path) -> str:
    return Path(path.stem if path.suffix.lower() in PACKED else path).suffix.lower()


def is_bag(path: Path) -> bool:
    return _format_of(path) in READERS


def _first_of_each_topic(messages: Iterable[BagMessage]) -> list[BagMessage]:
    first: dict[str, BagMessage] = {}
    for message in messages:
        first.setdefault(message.topic, message)
    return [*first.values()]


class Bag:
    """One recording, in one file or several. Each is read up to its damage, with a warning."""

    def __init__(self, paths: list[Path]) -> None:
        self.name = str(paths[0])
        self._complaints: dict[Path, str] = {}
        self._files = {path: self._unpacked(path) for path in paths}
        # Each topic's first message in each file.
        self.openings = [message for path in paths for message in self._openings(path)]
        if not self.openings:
            raise InputError(next(iter(self._complaints.values()), f"{self.name} holds no message"))

    def messages(self) -> Iterator[BagMessage]:
        return itertools.chain.from_iterable(map(self._messages, self._files))

    def _messages(self, path: Path) -> Iterator[BagMessage]:
        try:
            yield from READERS[_format_of(path)][0](self._files[path])
        except DAMAGE as error:
            self._complain(path, error)

    def _openings(self, path: Path) -> list[BagMessage]:
        with suppress(*DAMAGE):
            if indexed := _first_of_each_topic(READERS[_format_of(path)][1](self._files[path])):
                return indexed
        return _first_of_each_topic(self._messages(path))

    def _unpacked(self, path: Path) -> Path:
        """SQLite needs a real file, and so does looking things up in an index."""
        if path.suffix.lower() not in PACKED:
            return path
        scratch = tempfile.mkdtemp(prefix="afrda_bag_")
        weakref.finalize(self, shutil.rmtree, scratch)
        copy = Path(scratch, path.stem)
        try:
            with zstandard.open(path) as packed, copy.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        except zstandard.ZstdError as error:
            self._complain(path, error)
        except OSError as error:
            raise InputError(f"cannot unpack {path} in {scratch} (see TMPDIR): {error}") from error
        return copy

    def _complain(self, path: Path, error: Exception) -> None:
        if path not in self._complaints:
            cause = str(error) or type(error).__name__
            self._complaints[path] = f"{path} is cut short or damaged ({cause})"
            warn(f"{self._complaints[path]}; using what comes before")
