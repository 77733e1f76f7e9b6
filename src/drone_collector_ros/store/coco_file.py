"""One of a collected dataset's COCO files, with classes by name and not by number."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from roomsight_core.datasets.collected import (
    FORMAT_VERSION,
    VERSION_KEY,
    exhaustive_names,
    fields_from_name,
    is_collected,
)
from roomsight_core.datasets.folder import read_text
from roomsight_core.types.errors import InputError, cause

Fields = dict[str, Any]


@dataclass(eq=False)
class Instance:
    """An annotation. Its ids are settled when its file is written."""

    name: str
    fields: Fields

    @property
    def box(self) -> np.ndarray:
        x, y, width, height = self.fields["bbox"]
        return np.array([x, y, x + width, y + height], float)


@dataclass(eq=False)
class Entry:
    """An image and its objects. Fields that we do not know, such as a user's own, are kept."""

    split: str
    image: Fields
    objects: list[Instance] = field(default_factory=list)
    exhaustive: set[str] | None = None
    """The classes whose every object in it is labelled; None for all."""

    @property
    def file(self) -> str:
        return self.image["file_name"]

    @property
    def names(self) -> set[str]:
        return {each.name for each in self.objects}


class CocoFile:
    """Another tool may have renumbered it, or turned its ids into text, so no id is trusted to
    mean the same in another file."""

    def __init__(self, path: Path) -> None:
        self.path, self.content = path, _read(path)
        try:
            self.entries, self._orphans = self._entries()
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path}: not valid COCO JSON: an entry lacks, or misuses, {error}"
            ) from error

    @property
    def classes(self) -> dict[str, Any]:
        return {each["name"]: each["id"] for each in self.content["categories"]}

    def _entries(self) -> tuple[list[Entry], list[Fields]]:
        names = {str(each["id"]): each["name"] for each in self.content["categories"]}
        entries = {}
        for image in self.content["images"]:
            known = fields_from_name(image["file_name"], self.path.parents[1])
            moved = known and not (self.path.parents[1] / image["file_name"]).is_file()
            paths = {key: known[key] for key in known if moved and key.endswith("file_name")}
            entries[str(image["id"])] = Entry(
                self.path.stem, image | {k: v for k, v in known.items() if k not in image} | paths
            )
        if len(entries) < len(self.content["images"]) or len(names) < len(
            self.content["categories"]
        ):
            raise InputError(f"{self.path}: two images, or two categories, have the same id")
        orphans = []
        for annotation in self.content["annotations"]:
            entry, name = (
                entries.get(str(annotation["image_id"])),
                names.get(str(annotation["category_id"])),
            )
            if not name:
                raise InputError(f"{self.path}: no category has the id {annotation['category_id']}")
            if entry:
                entry.objects.append(Instance(name, annotation))
            else:
                orphans.append(annotation)
        for entry in entries.values():
            ids = entry.image.get("exhaustive_category_ids")
            if ids is not None or "capture" in entry.image:
                entry.exhaustive = exhaustive_names(ids, names, entry.names)
        return list(entries.values()), orphans

    def numbers(self, part: str) -> list[int]:
        return [int(id) for each in self.content[part] if (id := str(each.get("id"))).isdecimal()]

    def text(self, classes: dict[str, Any], new_ids: dict[str, Iterator[int]]) -> str:
        """With exactly these classes. One that is new here gets the given id, if that is free."""
        categories = [each for each in self.content["categories"] if each["name"] in classes]
        for name in (name for name in classes if name not in self.classes):
            taken = {str(each["id"]) for each in categories}
            free = next(
                id
                for id in chain([classes[name]], itertools.count(1))
                if id is not None and str(id) not in taken
            )
            categories.append({"id": free, "name": name})
        ids = {each["name"]: each["id"] for each in categories}
        images, annotations = [], []
        for entry in self.entries:
            image = (
                entry.image
                if "id" in entry.image
                else {"id": next(new_ids["images"]), **entry.image}
            )
            if entry.exhaustive is not None:
                image = image | {
                    "exhaustive_category_ids": [
                        ids[name] for name in ids if name in entry.exhaustive
                    ]
                }
            images.append(image)
            for each in entry.objects:
                fields = (
                    each.fields
                    if "id" in each.fields
                    else {"id": next(new_ids["annotations"]), **each.fields}
                )
                annotations.append(
                    fields | {"image_id": image["id"], "category_id": ids[each.name]}
                )
        info = self.content["info"] if isinstance(self.content["info"], dict) else {}
        return json.dumps(
            self.content
            | {
                "info": info | {VERSION_KEY: FORMAT_VERSION},
                "images": images,
                "annotations": annotations + self._orphans,
                "categories": categories,
            }
        )


def _read(path: Path) -> Fields:
    empty: Fields = {"info": {}, "images": [], "annotations": [], "categories": []}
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
