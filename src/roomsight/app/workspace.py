"""The dataset, models and map that the app works on."""

from __future__ import annotations

import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import roomsight
from drone_collector_ros.store.collection import ANNOTATIONS
from drone_collector_ros.store.history import UNDO_FOLDER
from drone_collector_ros.store.review import Listed
from roomsight.api.detector import Detector
from roomsight.api.editing import Catalogue
from roomsight_core.datasets.collected import PENDING
from roomsight_core.inference.card import CARD_FILE
from roomsight_core.types.errors import InputError


class Workspace:
    def __init__(
        self, root: Path, model: Path | None, object_map: Path | None, device: str
    ) -> None:
        self.root, self.device, whole = root, device, root.resolve()
        taught = model or whole.with_name(f"{whole.name}-model")
        self.models = {"teach": taught, "train": taught.with_name(f"{taught.name}-dunet")}
        self.map = object_map or whole.with_name(f"{whole.name}-map.json")
        self._lock = threading.Lock()
        self._catalogue = lru_cache(1)(self._read)
        self._detector = lru_cache(1)(lambda path, _: roomsight.Detector(path, device=device))

    def _read(self, _: object) -> tuple[Catalogue, dict[str, Listed]]:
        catalogue = roomsight.dataset_catalogue(self.root)
        return catalogue, {each.file: each for each in catalogue.frames}

    def _current(self) -> tuple[Catalogue, dict[str, Listed]]:
        """It is read again when a file has changed, by whatever program."""
        with self._lock:
            watched = [
                *self.root.glob(f"{ANNOTATIONS}/*"),
                *self.root.glob(f"{PENDING}/*"),
                self.root / UNDO_FOLDER,
                self.root,
            ]
            return self._catalogue(tuple(map(_version, watched)))

    @property
    def catalogue(self) -> Catalogue:
        return self._current()[0]

    def frame(self, file: str) -> Listed:
        """Only what the catalogue lists is ever served."""
        if not (frame := self._current()[1].get(file)):
            raise InputError(f"there is no frame {file!r}")
        return frame

    def detector(self, kind: str) -> Detector:
        path = self.models[kind]
        if not (version := _version(path / CARD_FILE)):
            raise InputError(f"there is no such model yet: press {kind.title()} first")
        return self._detector(path, version)


def _version(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0
