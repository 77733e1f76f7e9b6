"""Working on the newest item of a stream that may outrun the worker."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class NewestWorker(Generic[T]):
    """Calls `work` on a thread of its own. An item still waiting when the next comes is dropped."""

    def __init__(self, work: Callable[[T], None]) -> None:
        self._work = work
        self._waiting: list[T] = []
        self._stopped = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="detector", daemon=True)
        self._thread.start()

    def offer(self, item: T) -> bool:
        """Returns whether this dropped an older item."""
        with self._changed:
            dropped, self._waiting = bool(self._waiting), [item]
            self._changed.notify()
        return dropped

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
                item = self._waiting.pop()
            self._work(item)
