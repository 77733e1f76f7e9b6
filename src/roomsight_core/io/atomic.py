"""Outputs that appear whole or not at all."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; on success it takes `target`'s place."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=target.parent) as scratch:
        fresh = Path(scratch, "new", target.name)
        fresh.parent.mkdir()
        yield fresh
        for path in [fresh, *fresh.rglob("*")]:
            if path.is_file():
                with path.open("rb") as file:
                    os.fsync(file.fileno())
        if fresh.is_dir() and target.is_dir():
            target.rename(Path(scratch, "old"))
        fresh.replace(target)


def write_atomic(target: Path, content: bytes) -> None:
    with staged(target) as fresh:
        fresh.write_bytes(content)
