"""A bag's frames on a timetable, and what came back for each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from roomsight_core.bags.messages import SECOND, restamped, stamp_of
from roomsight_core.bags.reading import Bag
from roomsight_core.detections import Detections

LONE_FRAME_PERIOD = SECOND // 30


@dataclass
class Sent:
    index: int
    """Its place in the bag."""
    bag_stamp: int
    time: float = 0.0
    latency: float | None = None
    found: Detections | None = None
    """None if the node gave no answer."""


@dataclass
class Playback:
    frames: list[Sent] = field(default_factory=list)
    received: int = 0
    skipped: int = 0
    runtime: str = ""
    memory_mb: float = 0.0
    cpu_cores: float = 0.0


def timetable(bag: Bag, fps: float | None, loops: int) -> Iterator[tuple[float, int, bytes, Sent]]:
    """For each frame: the seconds from the start, its new stamp, its bytes and its record.

    Stamps are made to rise strictly, across loops too, so that each answer names one frame.
    """
    stamp, count, loop_start = -1, 0, 0
    for _ in range(loops):
        elapsed = index = 0
        for index, record in enumerate(bag.records()):
            if index == 0:
                first = record.time
            elapsed, original = record.time - first, stamp_of(record.message)
            stamp = max(stamp + 1, original + loop_start)
            due = count / fps if fps else (loop_start + elapsed) / SECOND
            yield due, stamp, restamped(record.cdr, stamp), Sent(index, original)
            count += 1
        loop_start += elapsed + (elapsed // index if index else LONE_FRAME_PERIOD)
