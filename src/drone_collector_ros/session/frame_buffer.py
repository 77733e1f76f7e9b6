"""A live stream's last frames, to show and to catch up with after a box is drawn."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from drone_collector_ros.tracking.tracker import Tracker
from roomsight_core.io.images import decode_rgb, encode_jpeg, resized, scaled_size, shrunk
from roomsight_core.motion.patch import Pyramid
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import as_millimetres
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import Frame
from roomsight_core.utils.sampling import spread

RECENT_FRAMES = 600  # 20 s at 30 fps: the time that a user has to draw and name a box
REPLAY_LIMITS = (100, 30, 10, 3)  # frames in each round of catching up: it ends on any processor
SHOWN_SIDE, SHOWN_QUALITY = 1280, 80  # pixels; JPEG quality
DEPTH_SIDE = 320  # pixels: remembered depth then takes under 100 MB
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
    heading: float | None
    camera: PinholeCamera | None
    depth: np.ndarray | None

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
        depth = frame.depth
        if depth is not None:
            size = scaled_size(depth.shape[1], len(depth), min(DEPTH_SIDE, max(depth.shape)))
            depth = as_millimetres(cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT))
        self.newest = BufferedFrame(
            frozen.index,
            frame.seconds,
            frame.size,
            jpeg,
            frozen.clean,
            frozen.heading,
            frame.camera,
            depth,
        )
        self._frames.append(self.newest)

    def at(self, seconds: float) -> FrozenFrame:
        seen = min(self._frames.copy(), key=lambda each: abs(each.seconds - seconds), default=None)
        if not seen or abs(seen.seconds - seconds) > MAX_STAMP_ERROR:
            raise InputError("the box is on a frame that is too old, or of another camera")
        frame = Frame(seen.rgb(), depth=seen.depth, camera=seen.camera, seconds=seen.seconds)
        return FrozenFrame(seen.index, frame, seen.clean, seen.heading)

    def catch_up(self, tracker: Tracker, since: int) -> int:
        """Show it the frames after index `since` until none is left. Returns the last index."""
        for limit in REPLAY_LIMITS:
            missed = [seen for seen in self._frames.copy() if seen.index > since]
            for seen in spread(missed[::-1], limit)[::-1]:
                tracker.update(Pyramid(seen.rgb()), seen.clean)
                since = seen.index
        return since
