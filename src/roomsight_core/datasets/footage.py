"""An even sample of unlabelled photos, videos and bags, with the end of each held out."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from roomsight_core.datasets.examples import RAW_BYTES, Example
from roomsight_core.datasets.sources import read_frames
from roomsight_core.io.images import shrunk
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth
from roomsight_core.utils.sampling import thinned


@dataclass
class Footage:
    seen: list[Example] = field(default_factory=list)
    held: list[Example] = field(default_factory=list)
    rate: float | None = None
    """Frames a second of the sources, unless some are photos."""

    def __add__(self, other: Footage) -> Footage:
        rates = [each.rate or 0 for each in (self, other) if each.seen]
        return Footage(self.seen + other.seen, self.held + other.held, mean_rate(rates))


def mean_rate(rates: list[float]) -> float | None:
    return statistics.mean(rates) if rates and all(rates) else None


def sample_footage(
    paths: Sequence[Path],
    topic: str | None,
    count: int,
    long_side: int,
    held_share: float,
    truth: GroundTruth | None = None,
) -> Footage:
    """Up to `count` frames in all. Unless `truth` says otherwise, they show no object."""
    footage, packed, clocks = Footage(), 3 * long_side**2 * count > RAW_BYTES, []
    for path in paths:
        clocks.append(clock := Clock())
        examples = thinned(
            map(clock, read_frames(path, topic)),
            max(2, count // len(paths)),
            lambda frame: Example(Frame(shrunk(frame.rgb, long_side).copy(), truth=truth), packed),
        )
        cut = math.ceil(len(examples) * (1 - held_share))
        footage.seen += examples[:cut]
        footage.held += examples[cut:]
    footage.rate = mean_rate([clock.rate or 0 for clock in clocks])
    return footage


class Clock:
    """Passes a stream's frames through, and measures their rate."""

    def __init__(self) -> None:
        self._frames, self._seconds = 0, 0.0

    def __call__(self, frame: Frame) -> Frame:
        self._frames, self._seconds = self._frames + 1, frame.seconds
        return frame

    @property
    def rate(self) -> float | None:
        return (self._frames - 1) / self._seconds if self._seconds > 0 else None
