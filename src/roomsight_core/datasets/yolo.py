"""YOLO text labels, in the Ultralytics, Roboflow and Darknet layouts."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from roomsight_core.datasets.folder import Folder, key, read_text
from roomsight_core.datasets.labels import Label, Reading
from roomsight_core.datasets.yolo_config import YoloConfig, read_config
from roomsight_core.types.errors import InputError
from roomsight_core.types.ground_truth import Annotation

STARTS_WITH_A_ROW = re.compile(rb"\W*\d\S*([ \t]+[-+.\d]\S*){4}")


def read(folder: Folder, wanted: Collection[str]) -> Reading:
    reading = Reading()
    paths = [path for path in folder.with_suffix(".txt") if _is_label(path, folder)]
    if not paths:
        return reading
    config = read_config(folder)
    reading.problems += config.problems
    labelled = set()
    for path in paths:
        label = Label(path, None, path.stem, "train", normalised=True)
        try:
            label.image = folder.image_beside(path)
        except InputError as error:
            label.faults.append(str(error))
        labelled.add(label.image)
        label.split = config.split_of(label.image) or folder.split_of(path, label.image) or "train"
        if label.split in wanted:
            _read_rows(label, config)
            reading.labels.append(label)
    # In YOLO's convention, an image without a label file shows no object.
    homes = {image.parent for image in labelled if image}
    bare = [
        Label(image, image, image.name, split)
        for image in folder.images
        if image not in labelled and (image.parent in homes or config.split_of(image))
        if (split := config.split_of(image) or folder.split_of(image) or "train") in wanted
    ]
    reading.labels += bare
    reading.classes = list(config.names.values())
    if not config.names:
        reading.classes = sorted(
            {row.name for label in reading.labels for row in label.rows}, key=int
        )
        reading.problems.append(
            f"{folder.root}: no data.yaml, *.names or classes.txt; classes are named by number"
        )
    return reading


def _is_label(path: Path, folder: Folder) -> bool:
    if "imagesets" in map(key, path.parts[-3:]):
        return False
    if folder.has_image(path.stem):
        return True
    with path.open("rb") as file:
        return bool(STARTS_WITH_A_ROW.match(file.read(200)))


def _read_rows(label: Label, config: YoloConfig) -> None:
    try:
        lines = read_text(label.source).splitlines()
    except InputError as error:
        label.faults.append(str(error))
        return
    for number, line in enumerate(lines, 1):
        if fields := line.partition("#")[0].split():
            try:
                label.rows.append(_row(fields, config))
            except ValueError as error:
                label.faults.append(f"{label.source}: line {number}: {error}")


def _row(fields: list[str], config: YoloConfig) -> Annotation:
    try:
        index, *values = (float(field.rstrip(",").replace(",", ".")) for field in fields)
    except ValueError:
        raise ValueError(f"{' '.join(fields)[:60]!r} is not numbers between spaces") from None
    # A fifth value is a tracker's id, or a prediction's confidence.
    has_extra = len(values) == 5 and (values[4].is_integer() or 0 <= values[4] <= 1)
    if len(values) == 4 or has_extra or (config.has_keypoints and len(values) > 4):
        x, y, width, height = values = values[:4]
        box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    elif len(values) >= 6 and len(values) % 2 == 0:
        box = [min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])]
    else:
        raise ValueError(f"{len(fields)} values, not `class x y width height` or a polygon")
    if max(values) > 1.5:
        raise ValueError(f"{max(values):g} is not a fraction of the image's size")
    if not index.is_integer() or index < 0 or (config.names and index not in config.names):
        raise ValueError(f"class {fields[0]} is not one of the {len(config.names)} named")
    return Annotation(box, config.names.get(int(index), str(int(index))))
