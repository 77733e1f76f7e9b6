"""A camera's frames, streamed from an mcap, sqlite3 or ROS 1 bag."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.interfaces import Connection

from roomsight_core.bags import messages
from roomsight_core.bags.images import encoding_of, is_depth
from roomsight_core.detections import Detections
from roomsight_core.errors import InputError, cause

BAG_SUFFIXES = (".bag", ".mcap", ".db3")


def is_bag(path: Path) -> bool:
    return path.suffix.lower() in BAG_SUFFIXES or (path / "metadata.yaml").is_file()


@dataclass(frozen=True)
class Record:
    time: int
    """When it was recorded, in nanoseconds."""
    cdr: bytes | memoryview
    message: Any


class Bag:
    """`topic` chooses among several cameras."""

    def __init__(self, path: Path, topic: str | None = None) -> None:
        if not path.exists():
            raise InputError(f"{path}: no such bag")
        if not is_bag(path):
            raise InputError(f"{path}: not a bag: a folder with metadata.yaml, .mcap, .db3 or .bag")
        self.path = path
        with self._open() as reader:
            self._topics = {name: info for name, info in reader.topics.items() if info.msgcount}
        self.topic = self._camera_topic(topic)
        self.message_type = str(self._topics[self.topic].msgtype)
        self.count = self._topics[self.topic].msgcount

    @contextmanager
    def _open(self) -> Iterator[AnyReader]:
        try:
            with AnyReader([self.path], default_typestore=messages.typestore()) as reader:
                yield reader
        except Exception as error:  # Each storage and compression library raises its own kinds.
            raise InputError(f"{self.path}: damaged or cut short: {cause(error)}") from error

    def records(self, topic: str | None = None) -> Iterator[Record]:
        """The messages of the camera's topic, or of another."""
        store = messages.typestore()
        with self._open() as reader:
            connections: list[Connection] = reader.topics[topic or self.topic].connections
            for connection, time, data in reader.messages(connections):
                cdr = data if reader.is2 else store.ros1_to_cdr(data, connection.msgtype)
                yield Record(time, cdr, store.deserialize_cdr(cdr, connection.msgtype))

    def truth(self) -> dict[int, Detections] | None:
        """The true boxes for each header stamp, if the bag has them."""
        info = self._topics.get(messages.TRUTH_TOPIC)
        if info is None or info.msgtype != messages.DETECTIONS:
            return None
        return {
            messages.stamp_of(record.message): messages.from_detections_message(record.message)
            for record in self.records(messages.TRUTH_TOPIC)
        }

    def _camera_topic(self, wanted: str | None) -> str:
        kinds = (messages.IMAGE, messages.COMPRESSED_IMAGE)
        images = [name for name, info in self._topics.items() if info.msgtype in kinds]
        if wanted in images:
            return str(wanted)
        firsts = {name: next(self.records(name)).message for name in images}
        cameras = [name for name in images if not is_depth(firsts[name])]
        # The compressed twin of a raw topic is the same camera.
        cameras = [name for name in cameras if name.rpartition("/")[0] not in cameras]
        if len(cameras) == 1 and not wanted:
            return cameras[0]
        if not cameras:
            topics = ", ".join(self._topics) or "none"
            raise InputError(f"{self.path}: no colour image topic (its topics: {topics})")
        choices = ", ".join(f"{name} ({encoding_of(firsts[name])})" for name in cameras)
        problem = f"no image topic {wanted}" if wanted else "several cameras"
        raise InputError(f"{self.path}: {problem}; choose with --topic from {choices}")
