"""COCO JSON."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from itertools import filterfalse
from pathlib import Path
from typing import Any

from pydantic import AliasPath, BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import from_json

from roomsight_core.datasets.collected import (
    PENDING_SUFFIX,
    SPARE,
    exhaustive_names,
    fields_from_name,
    is_collected,
)
from roomsight_core.datasets.folder import Folder, key, read_text
from roomsight_core.datasets.labelme import is_labelme
from roomsight_core.datasets.labels import Label, Reading
from roomsight_core.types.boxes import around_rotated
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.ground_truth import Annotation


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class _Image(_Entry):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None
    depth_file_name: str | None = None
    camera_matrix: list[float] | None = Field(default=None, min_length=9, max_length=9)
    exhaustive_category_ids: list[str] | None = None
    rejected_bbox: tuple[float, float, float, float] | None = None
    capture: str | None = None
    filter: str | None = None


class _Category(_Entry):
    id: str
    name: str


class _Annotation(_Entry):
    category_id: str
    bbox: tuple[float, float, float, float]
    iscrowd: bool | None = False
    rotation: float | None = Field(default=0, validation_alias=AliasPath("attributes", "rotation"))
    """CVAT's, in degrees: its `bbox` is the box before turning."""


class _File(_Entry):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[dict[str, Any]] = []


def read(folder: Folder, wanted: Collection[str]) -> Reading:
    reading = Reading()
    for path in filterfalse(is_labelme, folder.with_suffix(".json")):
        split = folder.split_of(path) or folder.split_named([key(path.stem)])
        if split and split not in wanted:
            continue
        try:
            content = from_json(read_text(path))
            if isinstance(content, dict) and {"images", "annotations"} <= content.keys():
                collected = is_collected(content, path)
                reading.collected |= collected
                if not (collected and path.stem == SPARE):
                    file = _File.model_validate(content)
                    if collected:
                        _restore(file, path, reading.problems)
                    _read_file(file, path, split, folder, reading)
        except InputError as error:
            reading.problems.append(str(error))
        except ValueError as error:
            reading.problems.append(f"{path}: not valid COCO JSON: {cause(error)}")
    if reading.collected and (waiting := len(folder.with_suffix(PENDING_SUFFIX))):
        reading.problems.append(f"{folder.root}: {waiting} frames wait for `roomsight refine`")
    return reading


def _restore(file: _File, path: Path, problems: list[str]) -> None:
    """Put back what another tool dropped from a collected file, and say what cannot be."""
    names, annotated = {each.id: each.name for each in file.categories}, defaultdict(set)
    for each in file.annotations:
        annotated[str(each.get("image_id"))].add(names.get(str(each.get("category_id")), ""))
    stripped = 0
    for position, image in enumerate(file.images):
        known = fields_from_name(image.file_name, path.parents[1]) if image.capture is None else {}
        if known or image.exhaustive_category_ids is not None:
            exhaustive = exhaustive_names(image.exhaustive_category_ids, names, annotated[image.id])
            known["exhaustive_category_ids"] = [id for id in names if names[id] in exhaustive]
            stripped += image.capture is None
            file.images[position] = image.model_copy(update=known)
    if stripped:
        masks = (
            "" if any("segmentation" in each for each in file.annotations) else ", and their masks"
        )
        problems.append(
            f"{path}: another tool dropped roomsight's fields of {stripped} images. Their captures "
            f"and depth were found again; lost are their times, any calibration{masks}"
        )


def _read_file(file: _File, path: Path, split: str | None, folder: Folder, into: Reading) -> None:
    names = {category.id: category.name for category in file.categories}
    if len(names) < len({(entry.id, entry.name) for entry in file.categories}):
        raise InputError(f"{path}: two categories have the same id")
    labels: dict[str, Label] = {}
    for entry in file.images:
        if entry.id in labels:
            raise InputError(f"{path}: two images have the id {entry.id}")
        label = labels[entry.id] = Label(path, None, entry.file_name, "train")
        try:
            label.image = folder.image_at(entry.file_name, path, split)
            if entry.depth_file_name:
                label.depth = folder.depth_at(entry.depth_file_name, path, split)
        except InputError as error:
            label.faults.append(str(error))
        label.split = split or folder.split_of(label.image) or "train"
        label.camera, label.capture = entry.camera_matrix, entry.capture
        label.rejected = entry.rejected_bbox
        label.mirrored = entry.filter == "flip"
        if entry.exhaustive_category_ids is not None:
            label.exhaustive = [names[id] for id in entry.exhaustive_category_ids if id in names]
        if entry.width and entry.height:
            label.size = entry.width, entry.height
    for position, content in enumerate(file.annotations):
        where = f"{path}: annotation {content.get('id', position)}"
        owner = labels.get(str(content.get("image_id")))
        if owner is None:
            into.problems.append(f"{where}: no image has the id {content.get('image_id')}")
            continue
        try:
            annotation = _Annotation.model_validate(content)
            x, y, width, height = annotation.bbox
            box = around_rotated([x, y, x + width, y + height], annotation.rotation or 0)
            name = names[annotation.category_id]
            owner.rows.append(Annotation(box, name, bool(annotation.iscrowd)))
            if content.get("segmentation"):
                owner.segmentations[len(owner.rows) - 1] = content["segmentation"]
        except ValidationError as error:
            owner.faults.append(f"{where}: {cause(error)}")
        except KeyError as error:
            owner.faults.append(f"{where}: no category has the id {error.args[0]}")
    into.labels += labels.values()
    into.classes += names.values()
