"""The `roomsight` logger, and progress as log records."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from operator import length_hint
from typing import TypeVar

T = TypeVar("T")
LOG_SECONDS, BAR_SECONDS = 10.0, 0.1  # between records at INFO, and at DEBUG

logger = logging.getLogger("roomsight")


def warn(problems: Iterable[str]) -> None:
    for problem in problems:
        logger.warning(problem)


class Progress:
    """Logs a line now and then. Each record's `progress` is the task's name and the share that is
    done (None if unknown, 1 at the end), from which a handler can draw a bar."""

    def __init__(self, task: str) -> None:
        self._task = task
        self._logged = self._drawn = time.monotonic()

    def update(self, share: float | None, text: str) -> None:
        now = time.monotonic()
        if now - self._logged > LOG_SECONDS:
            self._logged = now
            self._log(logging.INFO, share, text)
        elif now - self._drawn > BAR_SECONDS:
            self._drawn = now
            self._log(logging.DEBUG, share, text)

    def close(self) -> None:
        self._log(logging.DEBUG, 1, "ended")

    def _log(self, level: int, share: float | None, text: str) -> None:
        logger.log(level, f"{self._task} {text}", extra={"progress": (self._task, share)})


def progress(items: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
    total = total or length_hint(items)
    with closing(Progress(task)) as report:
        for count, item in enumerate(items):
            report.update(
                count / total if total else None, f"{count} of {total}" if total else str(count)
            )
            yield item
