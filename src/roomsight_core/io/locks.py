"""Locks that the kernel releases when their process ends, however it ends."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


def lock(path: Path, create: Callable[[], object] | None = None, wait: bool = False) -> int:
    """The descriptor of a locked file or folder. Closing it releases the lock.

    Raises `BlockingIOError` if another holds it. Its holder may remove it; `create` makes it again.
    """
    while True:
        if create:
            create()
        try:
            descriptor = os.open(path, os.O_RDONLY)
        except FileNotFoundError:
            if create:
                continue
            raise
        with ExitStack() as failed:
            failed.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), path.stat()):
                    failed.pop_all()
                    return descriptor


@contextmanager
def locked(
    path: Path, create: Callable[[], object] | None = None, wait: bool = False
) -> Iterator[None]:
    descriptor = lock(path, create, wait)
    try:
        yield
    finally:
        os.close(descriptor)
