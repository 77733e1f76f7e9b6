"""The labelme program's JSON: one file an image."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from roomsight_core.datasets.folder import Folder, read_text
from roomsight_core.datasets.labels import Label, Reading
from roomsight_core.types.errors import InputError, cause
from roomsight_core.types.ground_truth import Annotation

OPENING = re.compile(rb'"(shapes|imagePath|imageData)"\s*:')
HEAD_BYTES = 4096
NO_AREA = ("point", "points", "line", "linestrip")


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    label: str
    points: list[tuple[float, float]] = Field(min_length=1)
    shape_type: str | None = "polygon"
    group_id: int | None = None
    difficult: bool | None = False

    def corners(self) -> np.ndarray:
        points = np.array(self.points)
        if self.shape_type == "circle":
            return points[0] + np.array([[-1], [1]]) * np.linalg.norm(points[-1] - points[0])
        return points


class _File(BaseModel):
    shapes: list[_Shape]
    image: str = Field(default="", alias="imagePath")
    width: int | None = Field(default=None, alias="imageWidth")
    height: int | None = Field(default=None, alias="imageHeight")


def is_labelme(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(OPENING.search(file.read(HEAD_BYTES)))


def read(folder: Folder, wanted: Collection[str]) -> Reading:
    reading = Reading()
    for path in filter(is_labelme, folder.with_suffix(".json")):
        split = folder.split_of(path)
        if split and split not in wanted:
            continue
        label = Label(path, None, path.stem, "train", own_file=True)
        try:
            label.image = folder.image_beside(path)
            file = _File.model_validate_json(read_text(path))
            label.image_name = file.image or path.stem
            label.image = label.image or folder.image_at(label.image_name, path, split)
            label.size = (file.width, file.height) if file.width and file.height else None
            label.rows = _objects(file.shapes)
        except InputError as error:
            label.faults.append(str(error))
        except ValidationError as error:
            label.faults.append(f"{path}: not valid labelme JSON: {cause(error)}")
        label.split = split or folder.split_of(label.image) or "train"
        reading.labels.append(label)
    reading.classes = sorted({row.name for label in reading.labels for row in label.rows})
    return reading


def _objects(shapes: list[_Shape]) -> list[Annotation]:
    """Shapes with one label and one group id are parts of one object."""
    groups: dict[object, list[_Shape]] = defaultdict(list)
    for position, shape in enumerate(shapes):
        if shape.shape_type not in NO_AREA:
            groups[position if shape.group_id is None else (shape.label, shape.group_id)].append(
                shape
            )
    objects = []
    for parts in groups.values():
        points = np.concatenate([part.corners() for part in parts])
        box = [*points.min(0).tolist(), *points.max(0).tolist()]
        objects.append(Annotation(box, parts[0].label, bool(parts[0].difficult)))
    return objects
