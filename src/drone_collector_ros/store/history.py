"""A user's edits, each with the record that undoes it. The records go when the trash is emptied."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from drone_collector_ros.store.coco_file import Entry, Fields, Instance
from drone_collector_ros.store.collection import Collection, editing
from drone_collector_ros.store.journal import PendingSample
from drone_collector_ros.store.transaction import TRASH, Transaction
from drone_collector_ros.store.trash import restore
from roomsight_core.datasets.collected import PENDING_SUFFIX
from roomsight_core.datasets.folder import read_text
from roomsight_core.types.errors import InputError, cause

UNDO_FOLDER = f"{TRASH}/.undo"
DROP_AGAIN = "lost"  # the reason, for a dropped frame whose drawn label is undone


class _State(BaseModel):
    """Of one entry."""

    split: str
    image: dict[str, Any]
    objects: list[tuple[str, dict[str, Any]]]
    exhaustive: list[str] | None

    @classmethod
    def of(cls, entry: Entry) -> _State:
        exhaustive = None if entry.exhaustive is None else sorted(entry.exhaustive)
        objects = [(each.name, each.fields) for each in entry.objects]
        return cls.model_construct(
            split=entry.split, image=entry.image, objects=objects, exhaustive=exhaustive
        )


class _Edit(BaseModel):
    description: str
    entries: dict[str, tuple[_State | None, _State | None]]
    """By file: before and after."""
    records: dict[str, str | None]
    """The earlier text of other files, such as those of frames that wait; None if one is new."""
    trashed: dict[str, str]


@contextmanager
def undoable(root: Path, description: str) -> Iterator[Collection]:
    """As `editing`. Fields must be replaced and not changed in place."""
    with editing(root) as collection:
        before = {each.file: _State.of(each) for each in collection.entries}
        yield collection
        after, changes = (
            {each.file: _State.of(each) for each in collection.entries},
            collection.changes,
        )
        pairs = {file: (before.get(file), after.get(file)) for file in before | after}
        edit = _Edit(
            description=description,
            entries={file: pair for file, pair in pairs.items() if pair[0] != pair[1]},
            records={
                file: read_text(root / file) if (root / file).exists() else None
                for file in changes.files
                if file.endswith((".json", PENDING_SUFFIX))
                and ((root / file).exists() or not file.startswith(TRASH))
            },
            trashed=changes.trashed,
        )
        if edit.entries or edit.records:
            number = 1 + max((int(each.stem) for each in _records(root)), default=0)
            changes.write(f"{UNDO_FOLDER}/{number:08}.json", edit.model_dump_json().encode())


def _records(root: Path) -> list[Path]:
    return sorted((root / UNDO_FOLDER).glob("[0-9]" * 8 + ".json"))


def _read(path: Path) -> _Edit:
    try:
        return _Edit.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path}: damaged ({cause(error)}); delete it to go on") from error


def last_edit(root: Path) -> str | None:
    """What `undo` would undo."""
    return _read(records[-1]).description if (records := _records(root)) else None


def undo(root: Path) -> str:
    """Labels that were added to the same frames since then stay. Returns what was undone."""
    with editing(root) as collection:
        if not (records := _records(root)):
            raise InputError(f"{root}: there is no edit to undo")
        edit, changes = _read(records[-1]), collection.changes
        present = {each.file: each for each in collection.entries}
        frames = {_frame(each.image): each for each in collection.entries}
        for file, (before, after) in edit.entries.items():
            entry = present.get(file) or (frames.get(_frame(before.image)) if before else None)
            if before and not entry and restore(changes, file, edit.trashed.get(file)):
                collection.add(
                    entry := Entry(before.split, _without_id(before.image), exhaustive=set())
                )
            if entry:
                _revert(collection, entry, before, after)
        for file, text in edit.records.items():
            _revert_record(changes, file, text, edit.trashed)
        changes.delete(records[-1].relative_to(root).as_posix())
    return edit.description


def _frame(image: Fields) -> tuple[object, ...]:
    return image.get("capture", image["file_name"]), image.get("frame"), "filter" in image


def _without_id(fields: Fields) -> Fields:
    """Another sample may have its id by now."""
    return {key: value for key, value in fields.items() if key != "id"}


def _revert(
    collection: Collection, entry: Entry, before: _State | None, after: _State | None
) -> None:
    """A label is known by its box, since another tool may have renumbered it."""
    ours = [fields["bbox"] for state in (before, after) if state for _, fields in state.objects]
    later = [each for each in entry.objects if each.fields["bbox"] not in ours]
    earlier = [
        Instance(collection.class_named(name), _without_id(fields))
        for name, fields in (before.objects if before else ())
    ]
    entry.objects = earlier + later
    if not entry.objects and not before:
        collection.remove(entry, DROP_AGAIN)
        return
    if before:
        kept = (entry.exhaustive or set()) & {each.name for each in later}
        entry.exhaustive = None if before.exhaustive is None else {*before.exhaustive, *kept}
        if after and entry.split == after.split != before.split:
            collection.move(entry, before.split)


def _revert_record(
    changes: Transaction, file: str, text: str | None, trashed: dict[str, str]
) -> None:
    if text is None:
        picture = str(Path(file).with_suffix(".jpg"))
        changes.move(picture, f"{TRASH}/{picture}")
        changes.move(file, f"{TRASH}/{file}")
    elif not file.endswith(PENDING_SUFFIX):
        changes.write(file, text.encode())
    else:
        picture = PendingSample.model_validate_json(text).image["file_name"]
        if restore(changes, picture, trashed.get(picture)):
            changes.write(file, text.encode())
