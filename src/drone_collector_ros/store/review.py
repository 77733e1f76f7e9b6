"""Looking through a collected dataset's samples, with labels or not yet, and deleting bad ones."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from drone_collector_ros.store.collection import editing
from drone_collector_ros.store.journal import read_pending
from roomsight_core.datasets.collected import PENDING, PENDING_SUFFIX
from roomsight_core.types.errors import InputError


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
    listed = []
    with editing(root) as collection:
        everything = list(collection.samples())
    splits = {image.get("untouched_file_name"): split for split, image, _ in everything}
    for split, image, objects in sorted(everything, key=lambda sample: sample[1]["id"]):
        if "filter" not in image:
            boxes = [(collection.name_of(each), _corners(*each["bbox"])) for each in objects]
            file, size = image["file_name"], (image["width"], image["height"])
            listed.append(Listed(file, size, boxes, splits.get(file, split)))
    for record in sorted((root / PENDING).glob(f"[!.]*/*{PENDING_SUFFIX}")):
        with suppress(FileNotFoundError):
            pending = read_pending(record)
            boxes = [(s.name, s.box) for s in pending.objects if s.sure]
            size = pending.image["width"], pending.image["height"]
            listed.append(Listed(pending.image["file_name"], size, boxes, "not refined", record))
    return listed[::-1]


def _corners(x: float, y: float, width: float, height: float) -> list[float]:
    return [x, y, x + width, y + height]


def picture_path(root: Path, file: str) -> Path:
    path = (root / file).resolve()
    if not path.is_relative_to((root / "images").resolve()) or not path.is_file():
        raise InputError(f"there is no sample {file!r}")
    return path


def delete(root: Path, file: str) -> None:
    """With its filtered picture and its depth."""
    sample = next((each for each in samples(root) if each.file == file), None)
    if not sample:
        raise InputError(f"there is no sample {file!r}")
    path = picture_path(root, file)
    if sample.record:
        sample.record.unlink()
    with editing(root) as collection:
        collection.remove(
            lambda image: file in (image["file_name"], image.get("untouched_file_name"))
        )
    for each in path.parent.iterdir():
        if each == path or each.name.startswith((f"{path.stem}-", f"{path.stem}_depth")):
            each.unlink()
