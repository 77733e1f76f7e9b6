"""A collected dataset's COCO files. Whatever else they hold, such as a user's edits, is kept."""

from __future__ import annotations

import fcntl
import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from roomsight_core.datasets.collected import FORMAT_VERSION, SPARE, VERSION_KEY, is_collected
from roomsight_core.datasets.dataset import SPLITS
from roomsight_core.datasets.folder import key, read_text
from roomsight_core.io.atomic import write_atomic
from roomsight_core.types.errors import InputError, cause

ANNOTATIONS = "annotations"
FILES = (*SPLITS, SPARE)
Entry = dict[str, Any]


def _path(root: Path, name: str) -> Path:
    return root / ANNOTATIONS / f"{name}.json"


def _read(path: Path) -> Entry:
    empty = {
        "info": {VERSION_KEY: FORMAT_VERSION},
        "images": [],
        "annotations": [],
        "categories": [],
    }
    if not path.exists():
        return empty
    text = read_text(path)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid COCO JSON: {cause(error)}") from error
    if not isinstance(content, dict) or not is_collected(content, path):
        raise InputError(f"{path}: not from roomsight's collector; choose another folder")
    return empty | content


def create(root: Path) -> None:
    """Make `root` a collected dataset, unless it is one. A folder of anything else is refused."""
    if not _path(root, "train").exists():
        if root.is_file() or any(
            path.is_file() and "/." not in f"/{path.relative_to(root)}" for path in root.rglob("*")
        ):
            raise InputError(f"{root}: holds something else; choose a new folder for the dataset")
        root.mkdir(parents=True, exist_ok=True)
    with editing(root, new=True):
        pass


@contextmanager
def editing(root: Path, new: bool = False) -> Iterator[Collection]:
    """One process at a time. The files that changed are written on leaving, each whole."""
    if not new and not _path(root, "train").exists():
        raise InputError(f"{root}: not a dataset that `collect` or `label` made")
    lock = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        collection = Collection(root)
        before = {name: json.dumps(content) for name, content in collection.files.items()}
        yield collection
        for name, content in collection.files.items():
            if (text := json.dumps(content)) != before[name] or not _path(root, name).exists():
                write_atomic(_path(root, name), text.encode())
    finally:
        os.close(lock)


class Collection:
    def __init__(self, root: Path) -> None:
        self.files = {name: _read(_path(root, name)) for name in FILES}
        self._categories = {each["id"]: each for each in self._all("categories")}
        self._last_ids = {
            part: max((each["id"] for each in self._all(part)), default=0)
            for part in ("images", "annotations")
        }

    def _all(self, part: str) -> list[Entry]:
        return [each for content in self.files.values() for each in content[part]]

    def samples(self) -> Iterator[tuple[str, Entry, list[Entry]]]:
        """Each image with its file's name and its annotations."""
        for name, content in self.files.items():
            objects: dict[int, list[Entry]] = {}
            for annotation in content["annotations"]:
                objects.setdefault(annotation["image_id"], []).append(annotation)
            for image in content["images"]:
                yield name, image, objects.get(image["id"], [])

    def name_of(self, annotation: Entry) -> str:
        return self._categories[annotation["category_id"]]["name"]

    def category(self, name: str) -> int:
        """`Mug` and `mug` are one object."""
        same = (id for id, each in self._categories.items() if key(each["name"]) == key(name))
        id = next(same, max(self._categories, default=0) + 1)
        self._categories.setdefault(id, {"id": id, "name": name})
        for content in self.files.values():
            content["categories"] = list(self._categories.values())
        return id

    def history(self, category: int) -> dict[str, Counter[str]]:
        """For each capture of an object, its frames in each split."""
        captures: dict[str, Counter[str]] = {}
        for split, image, objects in self.samples():
            if split != SPARE and any(each["category_id"] == category for each in objects):
                captures.setdefault(image.get("capture", ""), Counter())[split] += 1
        return captures

    def add(self, split: str, image: Entry, objects: list[Entry]) -> None:
        self.files[split]["images"].append(image := self._numbered("images", image))
        for each in objects:
            annotation = self._numbered("annotations", each | {"image_id": image["id"]})
            self.files[split]["annotations"].append(annotation)

    def _numbered(self, part: str, entry: Entry) -> Entry:
        self._last_ids[part] += 1
        return {"id": self._last_ids[part], **entry}

    def remove(self, unwanted: Callable[[Entry], bool]) -> None:
        """These images' entries, and their annotations."""
        for content in self.files.values():
            gone = {image["id"] for image in content["images"] if unwanted(image)}
            for part, field in (("images", "id"), ("annotations", "image_id")):
                content[part] = [each for each in content[part] if each[field] not in gone]
