"""Even samples of sequences and streams."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most `most` items, evenly spaced, in order."""
    count = min(most, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def thinned(stream: Iterable[T], most: int, load: Callable[[T], U]) -> list[U]:
    """Evenly spaced items of a stream of unknown length, never holding more than `most`."""
    kept: list[U] = []
    stride = 1
    for index, item in enumerate(stream):
        if index % stride == 0 and len(kept) == most:
            kept, stride = kept[::2], stride * 2
        if index % stride == 0:
            kept.append(load(item))
    return kept
