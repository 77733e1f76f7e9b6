"""Pairing each colour frame with its own depth frame, whichever of the two comes first."""

from __future__ import annotations

import math
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from roomsight_core.messages.camera_info import for_rectified, to_camera
from roomsight_core.messages.images import to_depth
from roomsight_core.messages.serialization import SECOND, deserialize, peek_stamp
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import check_units, same_aspect
from roomsight_core.types.errors import InputError, cause

KEPT_FRAMES = 10  # of depth, for colour that comes after it
DEFAULT_MAX_OFFSET = 0.05  # seconds that a pair's stamps may differ by
SAME_STAMP = 0.001  # seconds
# In depth periods. No later frame can be nearer than one within the first; one beyond the second
# belongs to another colour frame, and this one's was lost.
SURELY_NEAREST, OWN_FRAME = 0.25, 0.6
MAX_WAIT = 0.5  # seconds that a colour frame waits for its depth
MAX_AGE = 2.0  # seconds that depth may have come before its colour, whatever the stamps say
PATIENCE = 1.0  # seconds without a pair before that is worth a warning
ALIGNED = "use the aligned topic, such as aligned_depth_to_color/image_raw"


class Geometry(NamedTuple):
    """What belongs with a colour frame. Either may be missing."""

    depth: np.ndarray | None = None
    camera: PinholeCamera | None = None


class _Depth(NamedTuple):
    stamp: float
    arrival: float
    kind: str
    cdr: bytes


@dataclass(eq=False)
class _Colour:
    stamp: float
    arrival: float
    frame_id: str
    size: tuple[int, int]
    geometry: Future[Geometry] = field(default_factory=Future)
    nearest: _Depth | None = None
    overtaken: bool = False
    """A later depth frame has come, so no nearer one will."""

    def consider(self, depth: _Depth) -> None:
        self.nearest = min(
            filter(None, [depth, self.nearest]),
            key=lambda each: (abs(each.stamp - self.stamp), abs(each.arrival - self.arrival)),
        )


class RgbdSync:
    """Each `now` is in seconds on one steady clock, and stands in for a stamp of zero.

    Any thread may call. A future's callbacks run on the thread that completed its pair.
    """

    def __init__(self, max_offset: Callable[[], float] = lambda: DEFAULT_MAX_OFFSET) -> None:
        self._max_offset, self._lock = max_offset, threading.RLock()
        self._depths: deque[_Depth] = deque(maxlen=KEPT_FRAMES)
        self._waiting: list[_Colour] = []
        self._info: Any = None
        self._first_colour = self._last_pair = math.inf
        self._fault = ""
        self.rectified = False
        """Whether the colour frames are."""
        self.paired = 0
        self.offset: float | None = None
        """Seconds from the last colour frame to its nearest depth frame."""

    def add_colour(self, header: Any, size: tuple[int, int], now: float) -> Future[Geometry]:
        """The future is done within `MAX_WAIT`, as long as something is added or polled."""
        stamp = header.stamp.sec + header.stamp.nanosec / SECOND
        colour = _Colour(stamp or now, now, header.frame_id, size)
        with self._lock:
            self._first_colour, self._last_pair = (
                min(self._first_colour, now),
                min(self._last_pair, now),
            )
            for depth in self._depths:
                colour.consider(depth)
            if self._depths and 0 < self._depths[-1].stamp - colour.stamp < MAX_WAIT:
                colour.overtaken = self._depths[0].stamp <= colour.stamp
            self._waiting.append(colour)
            self.poll(now)
        return colour.geometry

    def add_depth(self, kind: str, cdr: bytes, now: float) -> None:
        depth = _Depth(peek_stamp(cdr) / SECOND or now, now, kind, cdr)
        with self._lock:
            self._depths.append(depth)
            for colour in self._waiting:
                colour.consider(depth)
                colour.overtaken |= depth.stamp >= colour.stamp
            self.poll(now)

    def add_info(self, kind: str, cdr: bytes, now: float) -> None:
        self._info = deserialize(cdr, kind)
        self.poll(now)

    def poll(self, now: float) -> None:
        """Complete the frames that have their depth, or have waited long enough."""
        with self._lock:
            for colour in [each for each in self._waiting if self._is_settled(each, now)]:
                self._waiting.remove(colour)
                colour.geometry.set_result(self._geometry(colour))

    def so_far(self, geometry: Future[Geometry]) -> Geometry:
        """Without waiting, so the depth may be the previous frame's: enough as a hint to a
        network, but not to place an object."""
        with self._lock, suppress(Exception):  # Whatever is wrong with depth, 2D goes on.
            if geometry.done():
                return geometry.result()
            colour = next(each for each in self._waiting if each.geometry is geometry)
            if colour.nearest:
                return Geometry(
                    _decoded(colour, colour.nearest, self._max_offset()), self.camera(colour.size)
                )
        return Geometry()

    def has_depth(self, now: float) -> bool:
        """Whether depth is coming in."""
        return bool(self._depths) and now - self._depths[-1].arrival < PATIENCE

    def trouble(self, now: float) -> str | None:
        """Why there is no 3D. A camera that never sent depth is not in trouble."""
        return f"no 3D: {self._fault}" if self._fault and now - self._last_pair > PATIENCE else None

    def camera(self, size: tuple[int, int]) -> PinholeCamera:
        if self._info is None:
            raise InputError("no camera_info has come")
        return to_camera(for_rectified(self._info) if self.rectified else self._info, size)

    def _period(self) -> float | None:
        """Between depth frames. A short step is taken, since lost frames lengthen some."""
        steps = sorted(b.stamp - a.stamp for a, b in pairwise(self._depths) if b.stamp > a.stamp)
        return steps[len(steps) // 4] if steps else None

    def _is_settled(self, colour: _Colour, now: float) -> bool:
        if now - colour.arrival >= MAX_WAIT:
            return True
        if not colour.nearest or (self._info is None and now - self._first_colour < MAX_WAIT):
            return False
        sure = max(SAME_STAMP, min(SURELY_NEAREST * (self._period() or 0), DEFAULT_MAX_OFFSET / 4))
        fresh = colour.arrival - colour.nearest.arrival <= MAX_AGE
        return colour.overtaken or (fresh and abs(colour.nearest.stamp - colour.stamp) <= sure)

    def _geometry(self, colour: _Colour) -> Geometry:
        depth = camera = None
        try:
            if colour.nearest:
                self.offset = round(colour.nearest.stamp - colour.stamp, 6)
                tolerance = min(self._max_offset(), OWN_FRAME * (self._period() or math.inf))
                depth = _decoded(colour, colour.nearest, tolerance)
            camera = self.camera(colour.size)
        except Exception as error:  # Whatever is wrong with depth, 2D goes on.
            self._fault = cause(error) if colour.nearest else ""
        if depth is not None and camera:
            self._last_pair, self._fault, self.paired = colour.arrival, "", self.paired + 1
        return Geometry(depth, camera)


def _decoded(colour: _Colour, nearest: _Depth, tolerance: float) -> np.ndarray:
    offset = round(nearest.stamp - colour.stamp, 6)
    if abs(offset) > tolerance:
        raise InputError(f"the nearest depth frame is {offset:+.2f} s from the colour")
    if colour.arrival - nearest.arrival > MAX_AGE:
        raise InputError("depth has stopped, and the colour's stamps do not advance")
    message = deserialize(nearest.cdr, nearest.kind)
    frames = message.header.frame_id, colour.frame_id
    if frames[0].lstrip("/") != frames[1].lstrip("/"):
        raise InputError("depth is in frame {!r} and colour in {!r}; {}".format(*frames, ALIGNED))
    depth = to_depth(message)
    check_units(depth)
    if not same_aspect(depth.shape[::-1], colour.size):
        sizes = "depth is {}x{} and colour {}x{}".format(*depth.shape[::-1], *colour.size)
        raise InputError(f"{sizes}; {ALIGNED}")
    return depth
