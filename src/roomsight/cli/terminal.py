"""Results on standard output; log records and progress bars on standard error."""

from __future__ import annotations

import json
import logging
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

    from roomsight.api.results import Result


def show(result: Result | Sequence[Result], as_json: bool) -> None:
    if as_json:
        print(json.dumps(result, default=lambda each: each.to_json(), allow_nan=False))
    else:
        print(*(result if isinstance(result, list) else [result]), sep="\n")


class TerminalHandler(logging.Handler):
    """On a terminal, progress records are drawn as a bar. In a log, those at INFO are lines."""

    _bar: Progress | None = None

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        if hasattr(record, "progress") and os.isatty(2):
            self._draw(text, record.progress[1])
        elif record.levelno >= logging.INFO:
            # While a bar is drawn, standard error is its own, and prints above it.
            print(
                f"warning: {text}" if record.levelno == logging.WARNING else text,
                file=sys.stderr,
                flush=True,
            )

    def _draw(self, text: str, share: float | None) -> None:
        if share == 1:
            self.close()
            return
        if not self._bar:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn

            columns = BarColumn(), TextColumn("{task.description}", markup=False)
            self._bar = Progress(
                *columns,
                console=Console(stderr=True, soft_wrap=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task(text, total=None if share is None else 1)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=share, description=text, refresh=True)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None
