"""Features that are kept in the model's folder, so that teaching again redoes only what changed."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from instance_detector_ros.teaching.backbone import VERSION
from roomsight_core.io.atomic import staged

FOLDER = "features"
Arrays = dict[str, np.ndarray]


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii((VERSION, *parts)).encode()).hexdigest()[:24]


def picture_digest(rgb: np.ndarray, *more: object) -> str:
    return digest(hashlib.sha256(rgb.tobytes()).hexdigest(), *more)


@cache
def _content_digest(path: Path, modified: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def file_digest(path: Path) -> str:
    return _content_digest(path, path.stat().st_mtime_ns)


class FeatureStore:
    """What is not asked for is left behind in the old model."""

    def __init__(self, old: Path, new: Path) -> None:
        self._old, self._new = old / FOLDER, new / FOLDER
        self._new.mkdir(parents=True, exist_ok=True)

    def get(self, key: str, make: Callable[[], Arrays]) -> Arrays:
        """`key` is a digest of everything that `make` depends on."""
        path = self._new / f"{key}.npz"
        for source in (path, self._old / path.name):
            with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(source) as stored:
                arrays = dict(stored)
                if source != path:
                    shutil.copyfile(source, path)
                return arrays
        arrays = {
            name: each.astype(np.float16) if each.dtype.kind == "f" else each
            for name, each in make().items()
        }
        with staged(path) as fresh, fresh.open("wb") as file:
            np.savez(file, **arrays)
        return arrays
