"""Looking through a collected dataset's samples, with labels or not yet, and removing bad ones."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from natsort import natsorted

from drone_collector_ros.store.coco_file import Fields
from drone_collector_ros.store.collection import Collection, editing
from drone_collector_ros.store.journal import PendingSample, read_pending
from drone_collector_ros.store.trash import discard
from roomsight_core.datasets.collected import PENDING, PENDING_SUFFIX
from roomsight_core.types.errors import InputError

REMOVED = "removed by the user"


@dataclass(frozen=True)
class Listed:
    file: str
    """The untouched picture, from the dataset's folder."""
    size: tuple[int, int]
    boxes: list[tuple[str, list[float]]]
    split: str
    record: Path | None = None


def samples(root: Path) -> list[Listed]:
    """The newest first."""
    with editing(root) as collection:
        return _listed(collection)[::-1]


def _listed(collection: Collection) -> list[Listed]:
    entries, listed = collection.entries, []
    splits = {entry.image.get("untouched_file_name"): entry.split for entry in entries}
    by_age = [
        Path(each.file).parent
        for each in natsorted(entries, key=lambda each: str(each.image["id"]))
    ]
    ages = {folder: age for age, folder in enumerate(dict.fromkeys(by_age))}
    for entry in sorted(entries, key=lambda each: (ages[Path(each.file).parent], each.file)):
        if "filter" not in entry.image:
            boxes = [(each.name, each.box.tolist()) for each in entry.objects]
            size = entry.image.get("width", 1), entry.image.get("height", 1)
            listed.append(Listed(entry.file, size, boxes, splits.get(entry.file, entry.split)))
    for record in sorted((collection.root / PENDING).glob(f"[!.]*/*{PENDING_SUFFIX}")):
        pending = read_pending(record)
        boxes = [(each.name, each.box) for each in pending.objects if each.sure]
        size = pending.image["width"], pending.image["height"]
        if (collection.root / pending.image["file_name"]).exists():
            listed.append(Listed(pending.image["file_name"], size, boxes, "not refined", record))
    return listed


def picture_path(root: Path, file: str) -> Path:
    path = (root / file).resolve()
    if not path.is_relative_to((root / "images").resolve()) or not path.is_file():
        raise InputError(f"there is no sample {file!r}")
    return path


def delete(root: Path, file: str) -> None:
    """To the trash, with its filtered picture and its depth."""
    with editing(root) as collection:
        entries = [
            each
            for each in collection.entries
            if file in (each.file, each.image.get("untouched_file_name"))
        ]
        records = [each.record for each in _listed(collection) if each.file == file and each.record]
        if not entries and not records:
            raise InputError(f"there is no sample {file!r}")
        for entry in entries:
            collection.remove(entry, REMOVED)
        for record in records:
            pending = read_pending(record)
            collection.changes.delete(record.relative_to(root).as_posix())
            if not entries:
                discard(
                    collection.changes,
                    pending.image,
                    REMOVED,
                    [each.model_dump() for each in pending.objects],
                    _copy_in_use(collection, pending),
                )


def _copy_in_use(collection: Collection, pending: PendingSample) -> Fields | None:
    """The same frame, from another capture of its recording."""
    place = pending.image["capture"], pending.index
    images = (entry.image for entry in collection.entries if "filter" not in entry.image)
    return next(
        (each for each in images if (each.get("capture"), each.get("frame")) == place), None
    )
