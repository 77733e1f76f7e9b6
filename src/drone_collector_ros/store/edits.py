"""What a user changes in a collected dataset. Each call is one step for `undo`."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from drone_collector_ros.store.coco_file import Entry, Instance
from drone_collector_ros.store.collection import Collection
from drone_collector_ros.store.drawn import checked_box, checked_name
from drone_collector_ros.store.history import undoable
from drone_collector_ros.store.journal import PendingSample, read_pending
from drone_collector_ros.store.review import capture_of, dropped, pending, picture_path, samples
from drone_collector_ros.store.splits import GAP
from drone_collector_ros.store.trash import discard, restore
from roomsight_core.datasets.collected import SPARE
from roomsight_core.datasets.labels import class_name
from roomsight_core.datasets.rejections import renamed_rejections
from roomsight_core.datasets.writing import annotation_fields
from roomsight_core.io.images import read_image
from roomsight_core.types.boxes import iou, mask_box
from roomsight_core.types.errors import InputError
from roomsight_core.types.ground_truth import Annotation

REMOVED = "removed by the user"


def _chosen(root: Path, which: str) -> Callable[[str, str], bool]:
    """A test of a label's name and capture. `which` is a name, a capture, or `CAPTURE/NAME`."""
    labels = {(each.name, each.capture) for sample in samples(root) for each in sample.labels}
    wanted, (capture, _, name) = class_name(which).casefold(), which.partition("/")
    tests: list[Callable[[str, str], bool]] = [
        lambda mine, _: mine.casefold() == wanted,
        lambda _, mine: which in (mine, mine.partition("-")[0]),
        lambda my_name, mine: (my_name, mine) == (name, capture),
    ]
    if test := next((test for test in tests if any(itertools.starmap(test, labels))), None):
        return test
    names = ", ".join(sorted({name for name, _ in labels})) or "none"
    raise InputError(f"{root}: no object or capture is called {which!r}; its objects are {names}")


@contextmanager
def _waiting(
    collection: Collection, records: Iterable[Path | None]
) -> Iterator[list[tuple[str, PendingSample]]]:
    """The records of frames that wait. One that is changed is written, and an emptied one goes."""
    root, changes = collection.root, collection.changes
    loaded = [
        (each.relative_to(root).as_posix(), read_pending(each)) for each in filter(None, records)
    ]
    before = [sample.model_copy(deep=True) for _, sample in loaded]
    yield loaded
    for (file, sample), old in zip(loaded, before, strict=True):
        if not sample.objects:
            changes.delete(file)
            same = (
                e.image
                for e in collection.entries
                if "filter" not in e.image
                and (e.image.get("capture"), e.image.get("frame"))
                == (old.image["capture"], old.index)
            )
            if (kept := next(same, None)) is None or kept["file_name"] != old.image["file_name"]:
                discard(
                    changes, old.image, REMOVED, [each.model_dump() for each in old.objects], kept
                )
        elif sample != old:
            changes.write(file, sample.model_dump_json().encode())


def rename(root: Path, old: str, new: str) -> int:
    """To a name that another object has, it merges the two. Returns the number of labels."""
    chosen, new, count = _chosen(root, old), checked_name(new), 0
    with undoable(root, f"rename {old} to {new}") as collection:
        labels = [(entry, each) for entry in collection.entries for each in entry.objects]
        mine = [
            (entry, each) for entry, each in labels if chosen(each.name, capture_of(entry, each))
        ]
        staying = {
            each.name for entry, each in labels if not chosen(each.name, capture_of(entry, each))
        }
        gone = {each.name for _, each in mine} - staying
        new = next((each for each in staying if each.casefold() == new.casefold()), new)
        collection.classes.setdefault(new, None)
        for entry, instance in mine:
            if entry.exhaustive is not None and instance.name in entry.exhaustive:
                entry.exhaustive = entry.exhaustive | {new}
            before, instance.name = instance.name, new
            if entry.exhaustive and before not in entry.names:
                entry.exhaustive = entry.exhaustive - {before}
            count += "filter" not in entry.image
        with _waiting(collection, (each.record for each in pending(root))) as waiting:
            for file, sample in waiting:
                for track in (
                    each for each in sample.objects if chosen(each.name, Path(file).parent.name)
                ):
                    track.name, count = new, count + 1
        for file, content in renamed_rejections(root, gone, new):
            collection.changes.write(file, content)
    return count


def remove(root: Path, which: str) -> int:
    """A frame that has no other label goes to the trash. Returns the number of labels."""
    chosen, count = _chosen(root, which), 0
    with undoable(root, f"remove {which}") as collection:
        for entry in collection.entries:
            gone = [each for each in entry.objects if chosen(each.name, capture_of(entry, each))]
            count += len(gone) * ("filter" not in entry.image)
            _take_off(collection, entry, gone)
        with _waiting(collection, (each.record for each in pending(root))) as waiting:
            for file, sample in waiting:
                kept = [
                    each for each in sample.objects if not chosen(each.name, Path(file).parent.name)
                ]
                count, sample.objects = count + len(sample.objects) - len(kept), kept
    return count


def _take_off(collection: Collection, entry: Entry, gone: list[Instance]) -> None:
    """The object may still be in the picture, so its class is no longer fully labelled there."""
    if gone and len(gone) == len(entry.objects):
        collection.remove(entry, REMOVED)
    elif gone:
        entry.objects = [each for each in entry.objects if each not in gone]
        entry.exhaustive = entry.exhaustive and entry.exhaustive - {each.name for each in gone}


def remove_samples(root: Path, files: Sequence[str], name: str | None = None) -> int:
    """Whole frames, or only their labels of one `name`. Returns the number of frames."""
    wanted = set(files)
    what = f"{len(wanted)} frame{'s' * (len(wanted) != 1)}"
    with undoable(root, f"remove {name} from {what}" if name else f"remove {what}") as collection:
        entries = [
            each
            for each in collection.entries
            if wanted & {each.file, each.image.get("untouched_file_name")}
        ]
        listed = [each for each in pending(root) if each.file in wanted]
        if missing := wanted - {each.file for each in entries} - {each.file for each in listed}:
            raise InputError(f"there is no sample {min(missing)!r}")
        for entry in entries:
            if name:
                _take_off(collection, entry, [each for each in entry.objects if each.name == name])
            else:
                collection.remove(entry, REMOVED)
        with _waiting(collection, (each.record for each in listed)) as waiting:
            for _, sample in waiting:
                sample.objects = [each for each in sample.objects if name and each.name != name]
    return len(wanted)


def relabel(
    root: Path,
    file: str,
    labels: Sequence[Annotation],
    segment: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> None:
    """Make these a frame's labels, which brings a dropped frame back. A new box gets a mask."""
    if not labels:
        remove_samples(root, [file])
        return
    rgb = read_image(picture_path(root, file))
    known = [each.box for sample in samples(root) if sample.file == file for each in sample.labels]
    boxes = [np.array(each.box, float) for each in labels]
    masks = [
        None
        if any(np.allclose(box, old, atol=0.5) for old in known)
        else segment(rgb, checked_box(box, rgb.shape[1::-1]))
        for box in boxes
    ]
    with undoable(root, f"relabel {Path(file).name}") as collection:
        entry = _editable(collection, file)
        old, entry.objects = entry.objects, []
        for box, (_, name, _), mask in zip(boxes, labels, masks, strict=True):
            nearest = max(old, key=lambda each: iou(each.box, box), default=None)
            fields = nearest.fields if nearest and iou(nearest.box, box) else {}
            old = [each for each in old if each.fields is not fields]
            if mask is not None:
                fields = fields | annotation_fields(mask_box(mask), False, mask)
            elif not fields:
                raise InputError("the same box is there twice")
            entry.objects.append(Instance(collection.class_named(checked_name(name)), fields))
        entry.exhaustive = None if entry.exhaustive is None else entry.names


def _editable(collection: Collection, file: str) -> Entry:
    """The frame's entry, in place of any filtered picture, which would keep the old labels."""
    if sample := next((each for each in dropped(collection.root) if each.file == file), None):
        assert sample.record
        image = json.loads(sample.record.read_bytes())["image"]
        same = [
            each for each in collection.entries if each.image.get("capture") == image["capture"]
        ]
        if any(each.image.get("frame") == image["frame"] for each in same):
            raise InputError("that frame has been labelled since; change it among the others")
        # Beside frames that are kept for scoring, it must not be trained on.
        near = {
            each.split
            for each in same
            if abs(each.image.get("seconds", 0) - image.get("seconds", 0)) < GAP
        }
        restore(collection.changes, image["file_name"], file)
        collection.add(
            new := Entry(SPARE if near - {"train", SPARE} else "train", image, exhaustive=set())
        )
        return new
    if not (entry := next((each for each in collection.entries if each.file == file), None)):
        raise InputError(f"{file} has no labels to change: refine the dataset first")
    for stand_in in (
        each for each in collection.entries if each.image.get("untouched_file_name") == file
    ):
        collection.remove(stand_in, "its frame's labels were changed")
        collection.move(entry, stand_in.split)
    return entry


def add_rejection(root: Path, files: dict[str, bytes], name: str) -> None:
    with undoable(root, f"say that something is not {name}") as collection:
        for file, content in files.items():
            collection.changes.write(file, content)
