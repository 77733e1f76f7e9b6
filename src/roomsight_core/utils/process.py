"""Settings of the whole process. A library call borrows them; only a program may keep them."""

from __future__ import annotations

import atexit
import ctypes
import gc
import logging
import os
import platform
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ContextDecorator, contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # glibc's names for `mallopt`
NO_TELEMETRY = dict.fromkeys(
    ["OPENVINO_TELEMETRY_OPTOUT", "HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"], "1"
)
SET_BY_TORCH = ("TORCHINDUCTOR_CACHE_DIR",)  # on import
YOUNG_OBJECTS = 100_000  # between collections: importing torch makes a million that last for good


def tune_process() -> None:
    """For a command or a node, whose process is its own."""
    os.environ.update(NO_TELEMETRY)
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # Otherwise the last collections walk all of torch, for a second.
    # No kernel is compiled. Once imported by torch, triton would report what is frozen as leaked.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
    logging.getLogger("torch.utils.flop_counter").disabled = True  # It remarks on the absence.
    warnings.filterwarnings("ignore", "Image size", module="PIL")  # such sizes are refused anyway
    keep_memory()


def keep_memory() -> None:
    """Otherwise glibc returns each frame or activation to the kernel, and faults in the next."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_TRIM_THRESHOLD, 2**30)
        libc.mallopt(M_MMAP_THRESHOLD, 2**30)


class _NoTelemetry(ContextDecorator):
    """The libraries read their opt-outs from the environment, which is put back when the last
    of any overlapping uses ends."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._before: dict[str, str | None] = {}

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._before = {
                    name: os.environ.get(name) for name in [*NO_TELEMETRY, *SET_BY_TORCH]
                }
                os.environ.update(NO_TELEMETRY)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            for name, value in () if self._users else self._before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value


no_telemetry = _NoTelemetry()


@contextmanager
def quiet_loggers(*names: str) -> Iterator[None]:
    """Only their errors get through meanwhile."""
    levels = {logger: logger.level for logger in map(logging.getLogger, names)}
    for logger in levels:
        logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
