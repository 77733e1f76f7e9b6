"""Reading many pictures on every core."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
MAX_THREADS, ITEMS_A_THREAD = 8, 4


def parallel_map(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """`map`, a few items at a time. No thread runs while the caller does, so its timings hold."""
    threads, rest = min(MAX_THREADS, os.cpu_count() or 1), iter(items)
    with ThreadPoolExecutor(threads) as pool:
        while batch := list(pool.map(work, islice(rest, ITEMS_A_THREAD * threads))):
            yield from batch
