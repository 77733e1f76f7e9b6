"""A camera whose frames wait for their depth, for work that stores the two together."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rclpy.node import Node

from roomsight_core.ros.camera import CameraInputs
from roomsight_core.streaming.latest_frame import LatestFrameWorker
from roomsight_core.streaming.rgbd_sync import Geometry
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame


class PairedCamera(CameraInputs):
    """`receive` gets the newest complete frame and its header, on a thread of its own. With no
    depth coming in, frames do not wait."""

    def __init__(self, node: Node, receive: Callable[[Frame, Any], None]) -> None:
        self._deliver_to, self._numbers, self._delivered = receive, itertools.count(), -1
        self._complete = LatestFrameWorker(self._deliver)
        super().__init__(node, self._hold)

    def _hold(self, frame: Frame, head: Any, geometry: Future[Geometry]) -> None:
        number = next(self._numbers)

        def offer(found: Geometry) -> None:
            self._complete.offer((number, replace(frame, **found._asdict()), head))

        if geometry.done() or self.sync.has_depth(time.monotonic()):
            geometry.add_done_callback(lambda done: offer(done.result()))
            return
        camera = None
        with suppress(InputError):
            camera = self.sync.camera(frame.size)
        offer(Geometry(camera=camera))

    def _deliver(self, item: tuple[int, Frame, Any]) -> None:
        number, frame, head = item
        if number > self._delivered:  # A frame whose depth never came has been overtaken.
            self._delivered = number
            try:
                self._deliver_to(frame, head)
            except Exception as error:  # No frame, however odd, may end the worker.
                self._health.note_skipped(cause(error))

    def close(self) -> None:
        super().close()
        self._complete.stop()
