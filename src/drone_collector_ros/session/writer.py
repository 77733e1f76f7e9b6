"""Samples written on a thread of their own: a slow or full disk must hold up nothing else."""

from __future__ import annotations

import secrets
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import BoundedSemaphore

from drone_collector_ros.store.journal import Journal, TrackAnnotation
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.frame import Frame

MAX_WAITING = 8
MIN_DISK = 200 * 10**6  # bytes, left for refining and for the system


class Saver:
    """`failed` gets the cause when a sample cannot be written."""

    def __init__(self, root: Path, failed: Callable[[str], None]) -> None:
        self._root, self._failed = root, failed
        self._journal: Journal | None = None
        self._thread, self._room = ThreadPoolExecutor(1), BoundedSemaphore(MAX_WAITING)

    def save(
        self,
        frame: Frame,
        index: int,
        filter: str,
        objects: list[TrackAnnotation],
        done: Callable[[], None],
    ) -> None:
        """The first sample after `end` begins a new capture."""

        def write() -> None:
            try:
                if shutil.disk_usage(self._root).free < MIN_DISK:
                    raise InputError("the disk is nearly full")
                name = f"{time.strftime('%Y%m%dT%H%M%S')}_{secrets.token_hex(3)}"
                self._journal = self._journal or Journal(self._root, name)
                self._journal.add(frame, index, filter, objects)
                done()
            except Exception as error:  # Whatever it is, the user must hear of it.
                self._failed(f"could not save to {self._root}: {cause(error)}")
            finally:
                self._room.release()

        if self._room.acquire(blocking=False):
            self._thread.submit(write)

    def end(self) -> None:
        def close() -> None:
            if self._journal:
                self._journal.close()
            self._journal = None

        self._thread.submit(close)

    def close(self) -> None:
        self.end()
        self._thread.shutdown()
