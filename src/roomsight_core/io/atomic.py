"""Outputs that appear whole or not at all."""

from __future__ import annotations

import itertools
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path

from roomsight_core.io.locks import locked
from roomsight_core.types.errors import InputError, cause

STAGING = ".staging-"
NEW, OLD = "new", "old"  # in a staging folder: what is being written, and what it replaces


def clear_abandoned(parent: Path) -> None:
    """Remove the staging folders of killed runs. A live run holds the lock of its own."""
    for folder in parent.glob(f"{STAGING}*"):
        with suppress(OSError), locked(folder):
            if folder.is_symlink() or not {each.name for each in folder.iterdir()} <= {NEW, OLD}:
                continue
            for replaced in (folder / OLD).glob("*") if (folder / OLD).is_dir() else ():
                if not (parent / replaced.name).exists():
                    replaced.rename(parent / replaced.name)
            shutil.rmtree(folder)


# Once for each folder, since listing a large one before each write would be slow.
_clear_once = cache(clear_abandoned)


@contextmanager
def scratch(parent: Path) -> Iterator[Path]:
    """An empty folder under `parent`. It is removed on leaving, or after a kill by a later run."""
    _clear_once(parent)
    folder = parent / f"{STAGING}{secrets.token_hex(6)}"
    with locked(folder, partial(folder.mkdir, 0o700, exist_ok=True), wait=True):
        try:
            (folder / NEW).mkdir()
            yield folder / NEW
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def staged(target: Path, may_replace: Callable[[], object] = bool) -> Iterator[Path]:
    """Yield a path to write a file or folder at; on success it takes `target`'s place.

    At the last moment, `may_replace` can raise `InputError` to protect what is there by then. The
    output is then kept under another name.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with scratch(target.parent) as folder:
        fresh = folder / target.name
        yield fresh
        for path in [fresh, *fresh.rglob("*")]:
            if path.is_file():
                with path.open("rb") as file:
                    os.fsync(file.fileno())
        try:
            may_replace()
        except InputError as error:
            kept = fresh.rename(unused(target))
            raise InputError(f"{error}. The result is at {kept} instead") from error
        if fresh.is_dir() and target.is_dir():
            folder.with_name(OLD).mkdir()
            target.rename(folder.with_name(OLD) / target.name)
        fresh.replace(target)


def unused(path: Path) -> Path:
    """`path` with a number before its ending, such that nothing has that name."""
    numbered = (
        path.with_name(f"{path.stem}.{number}{path.suffix}") for number in itertools.count(2)
    )
    return next(each for each in numbered if not os.path.lexists(each))


def write_atomic(target: Path, content: bytes) -> None:
    with staged(target) as fresh:
        fresh.write_bytes(content)


@contextmanager
def claimed(target: Path) -> Iterator[None]:
    """For long work on one output: refuse at once if it cannot be written, or is being written."""
    place = target.resolve()
    marker = place.with_name(f".{place.name}.lock")
    with ExitStack() as held:
        try:
            place.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(locked(marker, marker.touch))
        except BlockingIOError:
            raise InputError(f"{target}: another roomsight is writing it") from None
        except OSError as error:
            raise InputError(f"{target}: cannot be written: {cause(error)}") from error
        held.callback(marker.unlink, missing_ok=True)
        clear_abandoned(place.parent)
        if place.exists() and not os.access(place, os.W_OK):
            raise InputError(f"{target}: cannot be written: it is read-only")
        yield


def require_space(target: Path, size: int) -> None:
    """`size` is in bytes."""
    if (free := shutil.disk_usage(target.resolve().parent).free) < size:
        raise InputError(
            f"{target}: the disk has {free // 10**6} MB free, and needs {size // 10**6} MB"
        )
