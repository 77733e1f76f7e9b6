"""Finding the depth frame and the calibration that belong with a colour frame."""

from __future__ import annotations

import time
from collections import deque
from typing import Any

import numpy as np

from roomsight_core.messages.camera_info import to_camera
from roomsight_core.messages.images import to_depth
from roomsight_core.messages.serialization import (
    SECOND,
    deserialize,
    peek_stamp,
    stamp_of,
)
from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.depth import same_aspect
from roomsight_core.types.errors import InputError, cause

KEPT_FRAMES = 10
DEFAULT_MAX_OFFSET = 0.05  # seconds that a pair's stamps may differ by
PATIENCE = 1.0  # seconds without a pair before that is worth a warning
ALIGNED = "use the aligned topic, such as aligned_depth_to_color/image_raw"


class RgbdSync:
    """Colour never waits for depth: it takes the nearest of the depth frames that have come."""

    def __init__(self) -> None:
        self._frames: deque[tuple[int, str, bytes]] = deque(maxlen=KEPT_FRAMES)
        self._info: Any = None
        self._last_pair, self._fault = time.monotonic(), ""
        self.paired = 0
        self.offset: float | None = None
        """Seconds from the last colour frame to its nearest depth frame."""

    def add_depth(self, kind: str, cdr: bytes) -> None:
        self._frames.append((peek_stamp(cdr), kind, cdr))

    def add_info(self, kind: str, cdr: bytes) -> None:
        self._info = deserialize(cdr, kind)

    def trouble(self) -> str | None:
        """Why there is no 3D. A camera that never sent depth is not in trouble."""
        overdue = time.monotonic() - self._last_pair > PATIENCE
        return f"no 3D: {self._fault}" if self._fault and overdue else None

    def find(
        self, colour: Any, shape: tuple[int, ...], max_offset: float
    ) -> tuple[np.ndarray | None, PinholeCamera | None]:
        """Depth and K for a colour message that decodes to `shape`, each None if there is none."""
        depth = camera = None
        try:
            if self._frames:
                depth = self._depth(colour, shape, max_offset)
                camera = self._camera(shape)
                self._last_pair, self._fault = time.monotonic(), ""
                self.paired += 1
        except Exception as error:  # Whatever is wrong with depth, 2D goes on.
            self._fault = cause(error)
        return depth, camera

    def _depth(self, colour: Any, shape: tuple[int, ...], max_offset: float) -> np.ndarray:
        stamp = stamp_of(colour)
        newest_first = reversed(self._frames.copy())
        nearest, kind, cdr = min(newest_first, key=lambda frame: abs(frame[0] - stamp))
        self.offset = (nearest - stamp) / SECOND
        if abs(self.offset) > max_offset:
            raise InputError(f"the nearest depth frame is {self.offset:+.1f} s from the colour")
        message: Any = deserialize(cdr, kind)
        frames = message.header.frame_id, colour.header.frame_id
        if frames[0].lstrip("/") != frames[1].lstrip("/"):
            raise InputError(
                "depth is in frame {!r} and colour in {!r}; {}".format(*frames, ALIGNED)
            )
        depth = to_depth(message)
        if not same_aspect(depth.shape, shape):
            sizes = f"depth is {depth.shape[1]}x{len(depth)} and colour {shape[1]}x{shape[0]}"
            raise InputError(f"{sizes}; {ALIGNED}")
        return depth

    def _camera(self, shape: tuple[int, ...]) -> PinholeCamera:
        if self._info is None:
            raise InputError("no camera_info has come")
        return to_camera(self._info, (shape[1], shape[0]))
