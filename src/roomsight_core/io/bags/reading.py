"""A camera's frames, streamed from an mcap, sqlite3 or ROS 1 bag."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader

from roomsight_core.messages.detections import to_truth
from roomsight_core.messages.images import encoding_of, is_depth
from roomsight_core.messages.serialization import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    DETECTIONS,
    IMAGE,
    deserialize,
    stamp_of,
    typestore,
)
from roomsight_core.types.errors import InputError, argument, cause
from roomsight_core.types.ground_truth import GroundTruth

TRUTH_TOPIC = "/camera/true_boxes"
BAG_SUFFIXES = (".bag", ".mcap", ".db3")


def is_bag(path: Path) -> bool:
    return path.suffix.lower() in BAG_SUFFIXES or (path / "metadata.yaml").is_file()


@dataclass(frozen=True)
class Record:
    topic: str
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
            topics = {name: info for name, info in reader.topics.items() if info.msgcount}
        self.types = {name: str(info.msgtype) for name, info in topics.items()}
        self.counts = {name: info.msgcount for name, info in topics.items()}
        images = self._first_messages(IMAGE, COMPRESSED_IMAGE)
        self.topic = self._camera_topic(images, topic)
        self.count = self.counts[self.topic]
        self.inputs = {"image": self.topic}
        """The topic for each of a detector's inputs that the bag has."""
        companions = {
            "depth": {name: first for name, first in images.items() if is_depth(first)},
            "camera_info": self._first_messages(CAMERA_INFO),
        }
        frame = images[self.topic].header.frame_id
        for role, firsts in companions.items():
            ours = [name for name, first in firsts.items() if first.header.frame_id == frame]
            if ours:
                self.inputs[role] = max(ours, key=self._kinship)

    def _kinship(self, topic: str) -> tuple[float, int]:
        return SequenceMatcher(None, topic, self.topic).find_longest_match().size, -len(topic)

    def _first_messages(self, *kinds: str) -> dict[str, Any]:
        names = [name for name, kind in self.types.items() if kind in kinds]
        return {name: next(self.records(name)).message for name in names}

    @contextmanager
    def _open(self) -> Iterator[AnyReader]:
        try:
            with AnyReader([self.path], default_typestore=typestore()) as reader:
                yield reader
        except Exception as error:  # Each storage and compression library raises its own kinds.
            raise InputError(f"{self.path}: damaged or cut short: {cause(error)}") from error

    def records(self, *topics: str) -> Iterator[Record]:
        """The messages of these topics, or else of the camera's."""
        store = typestore()
        with self._open() as reader:
            connections = [
                one for one in reader.connections if one.topic in (topics or [self.topic])
            ]
            for connection, time, data in reader.messages(connections):
                cdr = data if reader.is2 else store.ros1_to_cdr(data, connection.msgtype)
                yield Record(connection.topic, time, cdr, deserialize(cdr, connection.msgtype))

    def truth(self) -> dict[int, GroundTruth] | None:
        """The true boxes for each header stamp, if the bag has them."""
        if self.types.get(TRUTH_TOPIC) != DETECTIONS:
            return None
        return {
            stamp_of(record.message): to_truth(record.message)
            for record in self.records(TRUTH_TOPIC)
        }

    def _camera_topic(self, firsts: dict[str, Any], wanted: str | None) -> str:
        if wanted in firsts:
            return str(wanted)
        cameras = [name for name, first in firsts.items() if not is_depth(first)]
        # The compressed form of a raw topic is the same camera.
        cameras = [name for name in cameras if name.rpartition("/")[0] not in cameras]
        if len(cameras) == 1 and not wanted:
            return cameras[0]
        if not cameras:
            topics = ", ".join(self.types) or "none"
            raise InputError(f"{self.path}: no colour image topic (its topics: {topics})")
        choices = ", ".join(f"{name} ({encoding_of(firsts[name])})" for name in cameras)
        problem = f"no image topic {wanted}" if wanted else "several cameras"
        raise InputError(f"{self.path}: {problem}; choose with {argument('topic')} from {choices}")
