"""A live stream's last frames, to show and to catch up with after a box is drawn."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np

from drone_collector_ros.tracking.patch import Pyramid
from drone_collector_ros.tracking.tracker import Tracker
from roomsight_core.io.images import decode_rgb, encode_jpeg, resized, shrunk
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.utils.sampling import spread

RECENT_FRAMES = 600  # 20 s at 30 fps: the time that a user has to draw and name a box
MAX_REPLAYED = 100  # frames that a new tracker is shown to catch up
SHOWN_SIDE, SHOWN_QUALITY = 1280, 80  # pixels; JPEG quality
MAX_STAMP_ERROR = 1.0  # seconds between a box's stamp and its frame's


@dataclass(frozen=True)
class FrozenFrame:
    """A frame to draw on, or to save."""

    index: int
    frame: Frame
    clean: bool = True
    """False if lost packets may have smeared it."""
    heading: float | None = None


@dataclass(frozen=True)
class BufferedFrame:
    """A frame as it is remembered and shown."""

    index: int
    seconds: float
    size: tuple[int, int]
    jpeg: bytes
    clean: bool

    def rgb(self) -> np.ndarray:
        return resized(decode_rgb(self.jpeg), *self.size)


class FrameBuffer:
    """One thread adds, and any may read."""

    def __init__(self) -> None:
        self._frames: deque[BufferedFrame] = deque(maxlen=RECENT_FRAMES)
        self.newest: BufferedFrame | None = None

    def add(self, frozen: FrozenFrame) -> None:
        frame = frozen.frame
        if self.newest and self.newest.size != frame.size:
            self._frames.clear()
        jpeg = encode_jpeg(shrunk(frame.rgb, SHOWN_SIDE), SHOWN_QUALITY)
        self.newest = BufferedFrame(frozen.index, frame.seconds, frame.size, jpeg, frozen.clean)
        self._frames.append(self.newest)

    def at(self, seconds: float) -> FrozenFrame:
        seen = min(self._frames.copy(), key=lambda each: abs(each.seconds - seconds), default=None)
        if not seen or abs(seen.seconds - seconds) > MAX_STAMP_ERROR:
            raise InputError("the box is on a frame that is too old, or of another camera")
        return FrozenFrame(seen.index, Frame(seen.rgb(), seconds=seen.seconds), seen.clean)

    def catch_up(self, tracker: Tracker, since: int) -> int:
        """Show it the frames after index `since`. Returns the index of the last."""
        missed = [seen for seen in self._frames.copy() if seen.index > since]
        for seen in spread(missed[::-1], MAX_REPLAYED)[::-1]:
            tracker.update(Pyramid(seen.rgb()), seen.clean)
        return missed[-1].index if missed else since
