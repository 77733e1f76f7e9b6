"""A camera's frames, streamed from an mcap, sqlite3 or ROS 1 bag."""

from __future__ import annotations

import tempfile
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import Any

import zstandard
from rosbags import rosbag1, rosbag2

from roomsight_core.io.atomic import scratch
from roomsight_core.io.bags.storage import is_bag, readable_files
from roomsight_core.messages.camera_info import for_rectified, is_rectified
from roomsight_core.messages.detections import to_truth
from roomsight_core.messages.geometry import STATIC_TF_TOPIC, TF_MESSAGE, TF_TOPIC
from roomsight_core.messages.images import encoding_of, is_depth, unreadable_codec
from roomsight_core.messages.serialization import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    DETECTIONS,
    IMAGE,
    deserialize,
    serialize,
    stamp_of,
    typestore,
)
from roomsight_core.types.errors import InputError, argument, cause
from roomsight_core.types.ground_truth import GroundTruth

TRUTH_TOPIC = "/camera/true_boxes"
EXHAUSTIVE_TOPIC = "/camera/labelled_classes"
"""For a frame with partial labels, the classes whose every object has a true box."""
ROS1_TF_MESSAGE = "tf/msg/tfMessage"  # the same fields
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # no serialised message starts so


@dataclass(frozen=True)
class Record:
    topic: str
    time: int
    """When it was recorded, in nanoseconds."""
    cdr: bytes | memoryview
    message: Any


def _reader(file: Path) -> Any:
    """Not rosbags' AnyReader, which fails on any definition that it cannot parse, used or not."""
    return rosbag1.Reader(file) if file.suffix.lower() == ".bag" else rosbag2.Reader(file)


class Bag:
    """`topic` chooses among several cameras."""

    def __init__(self, path: Path, topic: str | None = None) -> None:
        if not path.exists():
            raise InputError(f"{path}: no such bag")
        if not is_bag(path):
            raise InputError(f"{path}: not a bag: give an .mcap, .db3 or .bag file, or its folder")
        self.path = path
        self.types: dict[str, str] = {}
        self.counts = Counter[str]()
        self._rectified = False
        copies = ExitStack()
        weakref.finalize(self, copies.close)
        with self._damage_named():
            self._files = readable_files(
                path, cache(lambda: copies.enter_context(scratch(Path(tempfile.gettempdir()))))
            )
            for file in self._files:
                with _reader(file) as reader:
                    for each in (each for each in reader.connections if each.msgcount):
                        self.types[each.topic] = each.msgtype.replace(ROS1_TF_MESSAGE, TF_MESSAGE)
                        self.counts[each.topic] += each.msgcount
        images = self._first_messages(IMAGE, COMPRESSED_IMAGE)
        self.topic = self._camera_topic(images, topic)
        self.count, self._rectified = self.counts[self.topic], is_rectified(self.topic)
        self.inputs = {"image": self.topic}
        """The topic for each of a detector's inputs that the bag has."""
        self.tf_topics = [
            name for name in (STATIC_TF_TOPIC, TF_TOPIC) if self.types.get(name) == TF_MESSAGE
        ]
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
    def _damage_named(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError):
            raise
        except Exception as error:  # Each storage and compression library raises its own kinds.
            raise InputError(f"{self.path}: damaged or cut short: {cause(error)}") from error

    def records(self, *topics: str, start: int | None = None) -> Iterator[Record]:
        """The messages of these topics, or else of the camera's, recorded from `start` on.

        A rectified camera's CameraInfo is rewritten, so that its K holds under any topic name.
        """
        for file in self._files:
            with self._damage_named(), _reader(file) as reader:
                wanted = [
                    each for each in reader.connections if each.topic in (topics or [self.topic])
                ]
                for connection, time, cdr in reader.messages(wanted, start) if wanted else ():
                    kind = connection.msgtype.replace(ROS1_TF_MESSAGE, TF_MESSAGE)
                    if isinstance(reader, rosbag1.Reader):
                        cdr = typestore().ros1_to_cdr(cdr, kind)
                    elif cdr[: len(ZSTD_MAGIC)] == ZSTD_MAGIC:
                        cdr = zstandard.ZstdDecompressor().decompressobj().decompress(cdr)
                    if kind == CAMERA_INFO and self._rectified:
                        cdr = serialize(for_rectified(deserialize(cdr, kind)))
                    yield Record(connection.topic, time, cdr, deserialize(cdr, kind))

    def truth(self) -> dict[int, GroundTruth] | None:
        """The true boxes for each header stamp, if the bag has them."""
        if self.types.get(TRUTH_TOPIC) != DETECTIONS:
            return None
        exhaustive = {
            stamp_of(record.message): frozenset(
                each.class_name for each in record.message.class_map
            )
            for record in self.records(EXHAUSTIVE_TOPIC)
        }
        arrays = {stamp_of(record.message): record.message for record in self.records(TRUTH_TOPIC)}
        return {
            stamp: replace(to_truth(array), exhaustive=exhaustive.get(stamp))
            for stamp, array in arrays.items()
        }

    def _camera_topic(self, firsts: dict[str, Any], wanted: str | None) -> str:
        codecs = {
            name: unreadable_codec(first) for name, first in firsts.items() if not is_depth(first)
        }
        cameras = [name for name, codec in codecs.items() if not codec]
        if codecs.get(wanted or "") or (codecs and not cameras):
            name = wanted if wanted in codecs else next(iter(codecs))
            raise InputError(
                f"{self.path}: {name} is {codecs[name]}, which is not supported; "
                "record the raw or JPEG topic"
            )
        if wanted in firsts:
            return str(wanted)
        # The compressed form of a raw topic is the same camera.
        cameras = [name for name in cameras if name.rpartition("/")[0] not in cameras]
        if len(cameras) == 1 and not wanted:
            return cameras[0]
        if not cameras:
            topics = ", ".join(f"{name} ({kind})" for name, kind in self.types.items()) or "none"
            raise InputError(f"{self.path}: no colour image topic (its topics: {topics})")
        choices = ", ".join(f"{name} ({encoding_of(firsts[name])})" for name in cameras)
        problem = f"no image topic {wanted}" if wanted else "several cameras"
        raise InputError(f"{self.path}: {problem}; choose with {argument('topic')} from {choices}")
