"""Choosing the frames to keep."""

from __future__ import annotations

import math

import cv2
import numpy as np

from drone_collector_ros.session.frame_buffer import FrozenFrame
from roomsight_core.io.images import shrunk
from roomsight_core.types.errors import InputError, argument

INTERVAL = 0.5  # seconds between samples, as in the paper
NEW_VIEW = 1.5  # mean change of a thumbnail, of 255
SAME_VIEW_SECONDS = 5.0  # between samples of a view that has not changed


class Sampler:
    """Every `every` frames, or else `interval` seconds apart. It takes frames in which the tracker
    is lost too, since refining may find the object there."""

    def __init__(self, interval: float = INTERVAL, every: int | None = None) -> None:
        if not 0 <= interval < math.inf:
            raise InputError(f"{argument('interval')} must be 0 or more seconds, not {interval}")
        self._interval, self._every = interval, every
        self._last_index = self._last_seconds = -math.inf

    def is_due(self, frozen: FrozenFrame, tracking: bool) -> bool:
        if self._every:
            return frozen.index - self._last_index >= self._every
        return not 0 <= frozen.frame.seconds - self._last_seconds < self._interval - 1e-6

    def taken(self, frozen: FrozenFrame) -> None:
        self._last_index, self._last_seconds = frozen.index, frozen.frame.seconds


class LiveSampler(Sampler):
    """A live camera may run for hours, so only clean, new views of a tracked object are taken."""

    _thumbnail: np.ndarray | None = None

    def is_due(self, frozen: FrozenFrame, tracking: bool) -> bool:
        if not (tracking and frozen.clean and super().is_due(frozen, tracking)):
            return False
        if (
            self._thumbnail is None
            or frozen.frame.seconds - self._last_seconds >= SAME_VIEW_SECONDS
        ):
            return True
        return bool(np.abs(_thumbnail(frozen) - self._thumbnail).mean() >= NEW_VIEW)

    def taken(self, frozen: FrozenFrame) -> None:
        super().taken(frozen)
        self._thumbnail = _thumbnail(frozen)


def _thumbnail(frozen: FrozenFrame) -> np.ndarray:
    return cv2.resize(shrunk(frozen.frame.rgb, 64), (32, 24)).astype(int)
