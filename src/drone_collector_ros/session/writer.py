"""Where a session's samples go."""

from __future__ import annotations

import secrets
import shutil
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from drone_collector_ros.session.frame_buffer import FrozenFrame
from drone_collector_ros.store.collection import create
from drone_collector_ros.store.journal import Journal, TrackAnnotation
from roomsight_core.types.errors import InputError

MAX_WAITING = 8  # samples: 4 s at the usual interval
MIN_DISK = 200 * 10**6  # bytes, left for refining and for the system


class SampleWriter(Protocol):
    def write(
        self, frozen: FrozenFrame, filter: str, objects: list[TrackAnnotation]
    ) -> Future[None]:
        """The future is done when the sample is on disk, or holds the reason why it is not."""

    def end_capture(self) -> None:
        """The next sample begins a new capture."""

    def close(self) -> None: ...


class BackgroundWriter:
    """For a live stream: a slow or full disk must hold up nothing else."""

    def __init__(self, root: Path) -> None:
        create(root)
        self._root = root
        self._journal: Journal | None = None
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="writer")
        self._room = threading.BoundedSemaphore(MAX_WAITING)

    def write(
        self, frozen: FrozenFrame, filter: str, objects: list[TrackAnnotation]
    ) -> Future[None]:
        if self._room.acquire(blocking=False):
            return self._thread.submit(self._write, frozen, filter, objects)
        dropped: Future[None] = Future()
        dropped.cancel()
        return dropped

    def _write(self, frozen: FrozenFrame, filter: str, objects: list[TrackAnnotation]) -> None:
        try:
            if shutil.disk_usage(self._root).free < MIN_DISK:
                raise InputError("the disk is nearly full")
            name = f"{time.strftime('%Y%m%dT%H%M%S')}_{secrets.token_hex(3)}"
            self._journal = self._journal or Journal(self._root, name)
            self._journal.add(frozen.frame, frozen.index, filter, objects, frozen.heading)
        finally:
            self._room.release()

    def end_capture(self) -> None:
        self._thread.submit(self._close_journal)

    def _close_journal(self) -> None:
        if self._journal:
            self._journal.close()
        self._journal = None

    def close(self) -> None:
        self.end_capture()
        self._thread.shutdown()
