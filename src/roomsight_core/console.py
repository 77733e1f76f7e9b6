"""Progress and warnings. They go to standard error, which leaves standard output to results."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")

# Markup is off so that a class or file called `[red]` stays text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str) -> None:
    console.print(text)


def warn(problems: Iterable[str]) -> None:
    for problem in problems:
        console.print(f"warning: {problem}", style="yellow")


def tracked(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    return track(
        items, doing, total, console=console, transient=True, disable=not console.is_terminal
    )
