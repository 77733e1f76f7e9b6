"""Importing torch and its like in less time."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def heavy_imports() -> Iterator[None]:
    """They make a million objects that last for good, which the collector need never walk."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
