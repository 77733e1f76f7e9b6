"""A bag's frames on a timetable, and what came back for each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from roomsight_core.io.bags.reading import Bag
from roomsight_core.messages.geometry import tf_message, to_transforms
from roomsight_core.messages.serialization import SECOND, restamped, serialize, stamp_of
from roomsight_core.types.detections import Detections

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
    carried: int = 0
    answers_3d: int = 0
    runtime: str = ""
    memory_mb: float = 0.0
    cpu_cores: float = 0.0


class Due(NamedTuple):
    seconds: float
    """From the start."""
    role: str
    """An input of the node, or a tf topic."""
    cdr: bytes
    frame: Sent | None
    """For a colour frame, its record."""


def timetable(bag: Bag, fps: float | None, loops: int) -> Iterator[Due]:
    """Every message for the node's inputs. Stamps run on across loops, and colour's are made to
    rise strictly, so that each answer names one frame."""
    roles = {topic: role for role, topic in bag.inputs.items()}
    colour_stamp, count, loop_start, seconds = -1, 0, 0, 0.0
    first = next(bag.records()).time
    for _ in range(loops):
        elapsed = 0
        for record in bag.records(*roles, *bag.tf_topics):
            due = seconds if fps else (loop_start + record.time - first) / SECOND
            if record.topic in bag.tf_topics:
                later = [
                    each._replace(stamp=(each.stamp or 0) + loop_start)
                    for each in to_transforms(record.message, False)
                ]
                yield Due(due, record.topic, serialize(tf_message(later)), None)
                continue
            original, frame = stamp_of(record.message), None
            stamp = original + loop_start
            if record.topic == bag.topic:
                stamp = colour_stamp = max(colour_stamp + 1, stamp)
                elapsed, frame = record.time - first, Sent(count % bag.count, original)
                # At a rate of its own, depth follows the colour frame before it with no wait.
                seconds, count = count / (fps or 1), count + 1
            yield Due(
                seconds if fps else due, roles[record.topic], restamped(record.cdr, stamp), frame
            )
        loop_start += elapsed + (elapsed // (bag.count - 1) if elapsed else LONE_FRAME_PERIOD)
