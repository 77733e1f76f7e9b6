"""Working on the newest item of a stream that may outrun the worker."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class LatestFrameWorker(Generic[T]):
    """Calls `work` on a thread of its own. An item still waiting when the next comes is dropped.

    While work takes under `quick` seconds and keeps up easily, `offer` does it on the spot, which
    saves waking that thread and sharing the interpreter with it. Only one thread may offer.
    """

    def __init__(self, work: Callable[[T], None], quick: float = 0) -> None:
        self._work, self._quick = work, quick
        self._took, self._idle_since = 0.0, math.inf
        self._waiting: list[T] = []
        self._stopped = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="frames", daemon=True)
        self._thread.start()

    def offer(self, item: T, slow: bool = False) -> bool:
        """Returns whether this dropped an older item. A `slow` one is never done on the spot."""
        with self._changed:
            dropped = bool(self._waiting)
            quick = self._took < min(self._quick, time.monotonic() - self._idle_since)
            if dropped or slow or not quick:
                self._waiting = [item]
                self._changed.notify()
                return dropped
        self._do(item)
        return False

    def _do(self, item: T) -> None:
        start = time.monotonic()
        self._work(item)
        with self._changed:
            self._idle_since = time.monotonic()
            self._took = self._idle_since - start

    def stop(self) -> None:
        """Returns once the item in hand is done."""
        with self._changed:
            self._stopped = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._stopped)
                if self._stopped:
                    return
                item, self._idle_since = self._waiting.pop(), math.inf
            self._do(item)
