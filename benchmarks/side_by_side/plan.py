"""Who is trained on what, at which size and for how long."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from contenders import CONTENDERS, Task
from roomsight_core.datasets.load import load_dataset
from roomsight_core.io.atomic import staged
from roomsight_core.types.boxes import sizes
from roomsight_core.types.errors import InputError
from side_by_side.data import copy_dataset, copy_taught, paste_views, render_small_objects

PEERS = [name for name, contender in CONTENDERS.items() if not contender.ours]
TRAINED_PEERS = ["YOLO26n", "YOLO11n", "SSDLite", "Faster R-CNN"]
OBJECT_SIZE, SMALL_OBJECT_SIZE = 320, 640
QUICK_SHARE = 0.1  # of the peers' minutes, for DUNet's second entry
PASTED_OBJECT, STRIDE = 110, 32  # pixels: about the middle size of a pasted object; YOLO's grid


@dataclass(frozen=True)
class Contest:
    name: str
    kind: str
    """`objects`, `small`, `rooms` or `elsewhere`."""
    tasks: list[Task]
    """The first is ours, at the peers' minutes."""


@dataclass(frozen=True)
class Planner:
    """Each contest's data is written under `out`, unless it is there."""

    out: Path
    minutes: float
    cores: int
    peers: list[str]

    def contests(
        self, objects: list[Path], rooms: list[Path], elsewhere: list[Path], small: bool
    ) -> list[Contest]:
        names = [path.resolve().name for path in objects + rooms + elsewhere]
        if len({*names, "small objects"}) <= len(names):
            raise InputError("each dataset needs a folder name of its own")
        return [
            *map(self._objects, objects),
            *([self._small()] if small else []),
            *map(self._rooms, rooms),
            *map(self._elsewhere, elsewhere),
        ]

    def _data(self, name: str, write: Callable[[Path], None], folder: str = "data") -> Path:
        data = self.out / name / folder
        if not data.exists():
            with staged(data) as fresh:
                write(fresh)
        return data

    def _tasks(self, names: list[str], data: Path, size: int, share: float = 1) -> list[Task]:
        length = self.minutes * share
        return [
            Task(
                name,
                data,
                data.parent / f"{name}, {length:g} min, {self.cores} cores",
                length,
                size,
            )
            for name in names
            if name in self.peers or CONTENDERS[name].ours
        ]

    def _objects(self, source: Path) -> Contest:
        data = self._data(name := source.resolve().name, partial(copy_dataset, source))
        ours, *peers = self._tasks(["DUNet", *TRAINED_PEERS], data, OBJECT_SIZE)
        quick = self._tasks(["DUNet"], data, OBJECT_SIZE, QUICK_SHARE)
        return Contest(name, "objects", [ours, *quick, *peers])

    def _small(self) -> Contest:
        data = self._data(name := "small objects", render_small_objects)
        tasks = self._tasks(["DUNet", *TRAINED_PEERS], data, SMALL_OBJECT_SIZE, 0.5)
        return Contest(name, "small", tasks)

    def _rooms(self, source: Path) -> Contest:
        data = self._data(name := source.resolve().name, partial(copy_dataset, source))
        size = max(max(each.width, each.height) for each in load_dataset(data).usable("train"))
        return Contest(name, "rooms", self._tasks(["GP-Faster", "Faster R-CNN"], data, size))

    def _elsewhere(self, source: Path) -> Contest:
        data = self._data(name := source.resolve().name, partial(copy_taught, source))
        pasted = self._data(name, partial(paste_views, data), "pasted")
        # YOLO's input is sized so that the taught objects are about as large as the pasted ones.
        shares = [
            sizes(each.truth.boxes).max(1) / max(each.width, each.height)
            for each in load_dataset(data).usable("train")
        ]
        wanted = PASTED_OBJECT / np.median(np.concatenate(shares))
        size = STRIDE * round(np.clip(wanted, OBJECT_SIZE, SMALL_OBJECT_SIZE) / STRIDE)
        tasks = self._tasks(["taught", "SIFT"], data, size, 0)
        tasks += self._tasks(["SAM + DINOv2"], data, size)
        return Contest(name, "elsewhere", tasks + self._tasks(["YOLO26n"], pasted, size))
