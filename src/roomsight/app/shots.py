"""The frames that the page has been shown, so that a click refers to what the user saw."""

from __future__ import annotations

import itertools
import threading
from typing import Any, NamedTuple

import numpy as np

import roomsight
from roomsight.app.state import Chosen, Slot
from roomsight_core.io.clips import Clip
from roomsight_core.types.errors import InputError

KEPT_SHOTS = 12


class Shot(NamedTuple):
    rgb: np.ndarray
    size: tuple[int, int]
    """The frame's true one, in which the page's boxes are. `rgb` may be smaller."""

    @property
    def scale(self) -> float:
        return self.rgb.shape[1] / self.size[0]


class Shots:
    def __init__(self) -> None:
        self._lock, self._numbers = threading.Lock(), itertools.count(1)
        self._clips: dict[Slot, tuple[object, Clip]] = {}
        self._shots: dict[int, Shot] = {}

    def clip(self, slot: Slot, chosen: Chosen) -> Clip:
        with self._lock:
            key = chosen.path, chosen.topic
            if slot not in self._clips or self._clips[slot][0] != key:
                self._clips[slot] = key, roomsight.open_clip(chosen.path, topic=chosen.topic)
            return self._clips[slot][1]

    def take(self, clip: Clip, index: int, rough: bool) -> dict[str, Any]:
        with self._lock:
            index, rgb, size = clip.picture(min(max(index, 0), len(clip.seconds) - 1), rough)
            self._shots[number := next(self._numbers)] = Shot(rgb, size)
            self._shots.pop(number - KEPT_SHOTS, None)
        return {"shot": number, "index": index, "size": size}

    def __getitem__(self, number: int) -> Shot:
        if not (shot := self._shots.get(number)):
            raise InputError("that frame is no longer held: move to it again")
        return shot
