"""One long call at a time, on a thread, with the progress that it logs."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from roomsight.app.state import Desk
from roomsight_core.types.errors import InputError, cause
from roomsight_core.utils.logs import logger


class Stopped(BaseException):
    """Raised within the job, where it next reports progress."""


@dataclass
class Job:
    kind: str
    number: int
    state: Literal["running", "done", "failed", "stopped", "interrupted"] = "running"
    text: str = "Starting"
    share: float | None = None
    url: str = ""
    """Of the flight console, while that is open."""
    result: Any = None
    stopping: bool = False


class Jobs(logging.Handler):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._starting = desk, threading.Lock()
        self._thread: threading.Thread | None = None
        self.job = Job(desk.state.job, 0, "interrupted", "") if desk.state.job else None

    def start(self, kind: str, work: Callable[[], object]) -> None:
        with self._starting:
            if self.job and self.job.state == "running":
                raise InputError("wait for the running job, or stop it")
            self.job = Job(kind, self.job.number + 1 if self.job else 1)
            self._note(kind)
            self._thread = threading.Thread(target=self._run, args=(self.job, work), daemon=True)
            self._thread.start()

    def dismiss(self) -> None:
        """Stop a running job, or else forget the last one."""
        if self.job and self.job.state == "running":
            self.job.stopping = True
        else:
            self.job = None
            self._note("")

    def _note(self, kind: str) -> None:
        self._desk.state.job = kind
        self._desk.save()

    def _run(self, job: Job, work: Callable[[], object]) -> None:
        try:
            job.result = work()
        except Stopped:
            job.state, job.text = "stopped", "What was done so far is kept."
        except Exception as error:
            if not isinstance(error, InputError | OSError):
                logger.exception(f"{job.kind} failed")
            job.state, job.text = "failed", cause(error)
        else:
            job.state, job.text = "done", str(job.result)
        with self._starting:
            if self.job is job:
                self._note("")

    def emit(self, record: logging.LogRecord) -> None:
        job = self.job
        if not (
            job and self._thread is threading.current_thread() and record.levelno < logging.ERROR
        ):
            return
        job.url = getattr(record, "url", "" if hasattr(record, "progress") else job.url)
        share = getattr(record, "progress", ("", None))[1]
        if share != 1:
            job.text, job.share = "The console is open." if job.url else record.getMessage(), share
        if job.stopping and share != 1 and hasattr(record, "progress"):
            raise Stopped
