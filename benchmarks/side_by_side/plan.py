"""Who is trained on what, at which size and for how long."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from contenders import CONTENDERS, Task
from roomsight_core.datasets.load import load_dataset
from roomsight_core.io.atomic import staged
from roomsight_core.types.errors import InputError
from side_by_side.data import copy_dataset, render_small_objects

PEERS = [name for name, contender in CONTENDERS.items() if not contender.ours]
OBJECT_SIZE, SMALL_OBJECT_SIZE = 320, 640
QUICK_SHARE = 0.1  # of the peers' minutes, for DUNet's second entry


@dataclass(frozen=True)
class Contest:
    name: str
    kind: str
    """`objects`, `small` or `rooms`."""
    tasks: list[Task]
    """The first is ours, at the peers' minutes."""


def contests(
    out: Path, objects: list[Path], rooms: list[Path], minutes: float, cores: int
) -> list[Contest]:
    """Writes each contest's data under `out`, unless it is there."""
    names = [path.resolve().name for path in objects + rooms]
    if len({*names, "small objects"}) <= len(names):
        raise InputError("each dataset needs a folder name of its own")

    def data_of(name: str, source: Path | None) -> Path:
        data = out / name / "data"
        if not data.exists():
            with staged(data) as fresh:
                copy_dataset(source, fresh) if source else render_small_objects(fresh)
        return data

    def contest(kind: str, data: Path, size: int, entries: list[tuple[str, float]]) -> Contest:
        tasks = [
            Task(name, data, data.parent / f"{name}, {length:g} min, {cores} cores", length, size)
            for name, length in entries
        ]
        return Contest(data.parent.name, kind, tasks)

    planned = []
    for name, source in zip(names, objects, strict=False):
        entries = [("DUNet", minutes), ("DUNet", minutes * QUICK_SHARE)]
        entries += [(peer, minutes) for peer in PEERS]
        planned.append(contest("objects", data_of(name, source), OBJECT_SIZE, entries))
    entries = [(name, minutes / 2) for name in ("DUNet", *PEERS)]
    planned.append(contest("small", data_of("small objects", None), SMALL_OBJECT_SIZE, entries))
    for name, source in zip(names[len(objects) :], rooms, strict=True):
        data = data_of(name, source)
        size = max(max(each.width, each.height) for each in load_dataset(data).usable("train"))
        entries = [("GP-Faster", minutes), ("Faster R-CNN", minutes)]
        planned.append(contest("rooms", data, size, entries))
    return planned
