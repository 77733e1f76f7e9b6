"""Looking through a collected dataset's frames: with labels, waiting for them, or dropped."""

from __future__ import annotations

import json
import math
import statistics
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from natsort import natsorted

from drone_collector_ros.store.coco_file import Entry, Fields, Instance
from drone_collector_ros.store.collection import Collection, dataset_lock
from drone_collector_ros.store.journal import read_pending
from drone_collector_ros.store.transaction import TRASH
from roomsight_core.datasets.collected import IMAGES, PENDING, PENDING_SUFFIX
from roomsight_core.types.errors import InputError

NOT_REFINED, DROPPED = "not refined", "dropped"
"""In place of a split."""
DROP_REASONS = {"lost", "doubtful", "blurred", "ambiguous"}
NEIGHBOURS, AREA_JUMP = 2, 1.6  # on each side; times their middle area: a label to look at


class Label(NamedTuple):
    name: str
    box: list[float]
    capture: str = ""
    segmentation: Any = None


@dataclass
class Listed:
    file: str
    """The untouched picture, from the dataset's folder."""
    size: tuple[int, int]
    labels: list[Label]
    split: str
    record: Path | None = None
    heading: float | None = None
    """The drone's, in degrees."""
    doubt: str = ""
    """Why it is worth a look."""


def capture_of(entry: Entry, instance: Instance) -> str:
    """Its name, as `label` gives it."""
    return str(instance.fields.get("track") or Path(entry.file).parent.name).partition(":")[0]


def samples(root: Path) -> list[Listed]:
    """The newest first."""
    with dataset_lock(root):
        return (_labelled(Collection(root)) + pending(root))[::-1]


def _listed(image: Fields, labels: list[Label], split: str, record: Path | None = None) -> Listed:
    size = image.get("width", 1), image.get("height", 1)
    return Listed(image["file_name"], size, labels, split, record, image.get("heading"))


def _labelled(collection: Collection) -> list[Listed]:
    entries, listed = collection.entries, []
    splits = {entry.image.get("untouched_file_name"): entry.split for entry in entries}
    folders = [
        each.file.rpartition("/")[0]
        for each in natsorted(entries, key=lambda each: str(each.image["id"]))
    ]
    ages = {folder: age for age, folder in enumerate(dict.fromkeys(folders))}
    for entry in sorted(entries, key=lambda each: (ages[each.file.rpartition("/")[0]], each.file)):
        if "filter" not in entry.image:
            labels = [
                Label(
                    each.name,
                    each.box.tolist(),
                    capture_of(entry, each),
                    each.fields.get("segmentation"),
                )
                for each in entry.objects
            ]
            listed.append(_listed(entry.image, labels, splits.get(entry.file, entry.split)))
    _mark_doubts(listed)
    return listed


def _mark_doubts(listed: list[Listed]) -> None:
    tracks = defaultdict(list)
    for sample in listed:
        for name, (x1, y1, x2, y2), capture, _ in sample.labels:
            tracks[capture, name].append((sample, (x2 - x1) * (y2 - y1) / math.prod(sample.size)))
    for track in (each for each in tracks.values() if len(each) > 2 * NEIGHBOURS):
        for place, (sample, area) in enumerate(track):
            usual = statistics.median(
                each for _, each in track[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1]
            )
            if not usual / AREA_JUMP <= area <= usual * AREA_JUMP:
                sample.doubt = f"{'larger' if area > usual else 'smaller'} than its neighbours"


def pending(root: Path) -> list[Listed]:
    listed = []
    for record in sorted((root / PENDING).glob(f"[!.]*/*{PENDING_SUFFIX}")):
        sample = read_pending(record)
        labels = [
            Label(each.name, each.box, record.parent.name) for each in sample.objects if each.sure
        ]
        if (root / sample.image["file_name"]).exists():
            listed.append(_listed(sample.image, labels, NOT_REFINED, record))
    return listed


def dropped(root: Path) -> list[Listed]:
    """The frames in the trash that labelling gave no label. A user may still draw one."""
    listed = []
    for record in sorted((root / TRASH).glob("*/*.json")):
        with suppress(OSError, ValueError, KeyError, TypeError):
            content, picture = json.loads(record.read_bytes()), record.with_suffix(".jpg")
            if {*content["reason"].split(", ")} <= DROP_REASONS and picture.is_file():
                sample = _listed(
                    content["image"] | {"file_name": picture.relative_to(root).as_posix()},
                    [],
                    DROPPED,
                    record,
                )
                listed.append(replace(sample, doubt=content["reason"]))
    return listed


def picture_path(root: Path, file: str) -> Path:
    path = (root / file).resolve()
    if (
        not any(path.is_relative_to((root / each).resolve()) for each in (IMAGES, TRASH))
        or not path.is_file()
    ):
        raise InputError(f"there is no sample {file!r}")
    return path
