"""Progress and warnings. They go to standard error, which leaves standard output to results."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")
LOG_SECONDS = 10

# Markup is off so that a class or file called `[red]` stays text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str) -> None:
    console.print(text)


def warn(problems: Iterable[str]) -> None:
    for problem in problems:
        console.print(f"warning: {problem}", style="yellow")


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    """A bar on a terminal; in a log, a line now and then."""
    if console.is_terminal:
        return track(items, doing, total, console=console, transient=True)
    return _logged(items, doing, total or length_hint(items))


def _logged(items: Iterable[T], doing: str, total: int) -> Iterator[T]:
    last = time.monotonic()
    for count, item in enumerate(items):
        if time.monotonic() - last > LOG_SECONDS:
            say(f"{doing} {count} of {total}" if total else f"{doing} {count}")
            last = time.monotonic()
        yield item
