"""A collected dataset, opened for editing by one process at a time."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from drone_collector_ros.store.coco_file import CocoFile, Entry
from drone_collector_ros.store.transaction import Transaction, finish_commit
from drone_collector_ros.store.trash import discard
from roomsight_core.datasets.collected import SPARE
from roomsight_core.datasets.dataset import SPLITS
from roomsight_core.datasets.folder import list_files
from roomsight_core.io.locks import locked
from roomsight_core.types.errors import InputError

ANNOTATIONS = "annotations"
FILES = (*SPLITS, SPARE)


def _file(name: str) -> str:
    return f"{ANNOTATIONS}/{name}.json"


def is_collection(root: Path) -> bool:
    """Whether it looks like one. A COCO dataset from elsewhere may have a train.json too."""
    return (root / _file(SPARE)).exists()


def create(root: Path) -> None:
    """Make `root` a collected dataset, unless it is one. A folder of anything else is refused."""
    if not root.is_file():
        root.mkdir(parents=True, exist_ok=True)
    with editing(root, new=True):
        pass


@contextmanager
def dataset_lock(root: Path, new: bool = False) -> Iterator[None]:
    """It also finishes what a killed command had committed."""
    with locked(root, wait=True) if root.is_dir() else nullcontext():
        finish_commit(root)
        if not any((root / _file(name)).exists() for name in FILES):
            if not new:
                raise InputError(f"{root}: not a dataset that `collect` or `label` made")
            if root.is_file() or list_files(root):
                raise InputError(
                    f"{root}: holds something else; choose a new folder for the dataset"
                )
        yield


@contextmanager
def editing(root: Path, new: bool = False) -> Iterator[Collection]:
    """All changes are made together on leaving, or none is."""
    with dataset_lock(root, new):
        collection = Collection(root)
        before, used = collection.texts(), collection.used_classes()
        yield collection
        # A class goes when its last label does, as after a corrected name.
        for name in used - collection.used_classes():
            del collection.classes[name]
        for name, text in collection.texts().items():
            if text != before[name] or not (root / _file(name)).exists():
                collection.changes.write(_file(name), text.encode())
        collection.changes.commit()


class Collection:
    def __init__(self, root: Path) -> None:
        self.root, self.changes = root, Transaction(root)
        self._files = {name: CocoFile(root / _file(name)) for name in FILES}
        self.classes: dict[str, Any] = {}
        """Each name, with its id in the first file that has it."""
        for file in self._files.values():
            self.classes = self.classes | file.classes | self.classes

    @property
    def entries(self) -> list[Entry]:
        return [entry for file in self._files.values() for entry in file.entries]

    def used_classes(self) -> set[str]:
        return {name for entry in self.entries for name in entry.names}

    def class_named(self, name: str) -> str:
        """The dataset's spelling of a name, which is added if it is new. `Mug` is `mug`."""
        same = next((each for each in self.classes if each.casefold() == name.casefold()), name)
        self.classes.setdefault(same, None)
        return same

    def history(self, name: str) -> dict[str, Counter[str]]:
        """For each capture of an object, its frames in each split."""
        captures: dict[str, Counter[str]] = defaultdict(Counter)
        for entry in self.entries:
            if entry.split != SPARE and name in entry.names:
                captures[entry.image.get("capture", "")][entry.split] += 1
        return captures

    def add(self, entry: Entry) -> None:
        self._files[entry.split].entries.append(entry)

    def move(self, entry: Entry, split: str) -> None:
        self._files[entry.split].entries.remove(entry)
        entry.split = split
        self.add(entry)

    def remove(self, entry: Entry, reason: str) -> None:
        """Its pictures and labels go to the trash."""
        self._files[entry.split].entries.remove(entry)
        labels = [each.fields | {"name": each.name} for each in entry.objects]
        discard(self.changes, entry.image | {"split": entry.split}, reason, labels)

    def texts(self) -> dict[str, str]:
        files = self._files.values()
        new_ids: dict[str, Iterator[int]] = {
            part: itertools.count(
                1 + max((n for file in files for n in file.numbers(part)), default=0)
            )
            for part in ("images", "annotations")
        }
        return {name: file.text(self.classes, new_ids) for name, file in self._files.items()}
