"""Following drawn boxes through a stream, and choosing the frames to keep."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from drone_collector_ros.store.journal import TrackAnnotation
from drone_collector_ros.tracking.patch import Pyramid
from drone_collector_ros.tracking.tracker import Tracker
from roomsight_core.datasets.labels import class_name
from roomsight_core.types.boxes import clip, share_inside, to_xywh
from roomsight_core.types.errors import InputError

INTERVAL = 0.5  # seconds between samples, as in the paper
MIN_BOX_SIDE = 8  # pixels
MAX_NAME_LENGTH = 100
MAX_TARGETS = 16
MIN_INSIDE = 0.8  # of a drawn box must be in the picture; less suggests corners given as a size


@dataclass
class Target:
    name: str
    tracker: Tracker

    def sighted(self, number: int, drawn: bool = False) -> TrackAnnotation:
        seen = self.tracker.state
        status = "drawn" if drawn else seen.status
        return TrackAnnotation(
            target=number, name=self.name, box=seen.box.round(1).tolist(), status=status
        )


def new_target(frame: Pyramid, box: np.ndarray, name: str) -> Target:
    """From what the user drew and typed."""
    name, (width, height) = class_name(name), frame.size
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"an object's name must be 1 to {MAX_NAME_LENGTH} characters")
    x, y, across, down = to_xywh(box[None])[0]
    written = f"the box {x:g},{y:g},{across:g},{down:g}"
    if not np.isfinite(box).all() or min(across, down) < MIN_BOX_SIDE:
        raise InputError(f"{written} must be at least {MIN_BOX_SIDE} pixels wide and high")
    if share_inside(box[None], width, height)[0] < MIN_INSIDE:
        raise InputError(f"{written} (X,Y,W,H) is not within the {width}x{height} picture")
    return Target(name, Tracker(frame, clip(box, width, height)))


class Sampler:
    """Says when a sample is due: every `every` frames, or else `interval` seconds apart."""

    def __init__(self, interval: float = INTERVAL, every: int | None = None) -> None:
        if not 0 <= interval < math.inf:
            raise InputError(f"the interval must be 0 or more seconds, not {interval}")
        self._interval, self._every = interval, every
        self._last = -math.inf, -math.inf

    def take(self, index: int, seconds: float) -> bool:
        if self._every:
            due = index - self._last[0] >= self._every
        else:
            due = not 0 <= seconds - self._last[1] < self._interval - 1e-6
        if due:
            self._last = index, seconds
        return due
