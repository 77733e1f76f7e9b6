"""A dataset from its folder alone."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from natsort import natsorted

from roomsight_core.datasets import coco, labelme, voc, yolo
from roomsight_core.datasets.checks import checked
from roomsight_core.datasets.class_map import ClassMap
from roomsight_core.datasets.dataset import SPLITS, Dataset
from roomsight_core.datasets.folder import Folder, key
from roomsight_core.datasets.labels import Label, class_name
from roomsight_core.datasets.nyu_mat import unpacked
from roomsight_core.types.errors import InputError

# Where an image is labelled in several formats, the first of these is used.
READERS = {"coco": coco.read, "voc": voc.read, "labelme": labelme.read, "yolo": yolo.read}


def load_dataset(
    root: Path, splits: Collection[str] = SPLITS, class_map: ClassMap | None = None
) -> Dataset:
    """Read and check `splits`. The images of any other split are not opened."""
    folder = Folder(unpacked(root))
    dataset = Dataset(root, [], [], {})
    labels: list[Label] = []
    for name, read in READERS.items():
        reading = read(folder, splits)
        dataset.problems += reading.problems
        if reading.labels or reading.collected:
            dataset.formats.append(name)
            dataset.classes += reading.classes
            labels += reading.labels
    if not dataset.formats:
        scope = "" if set(splits) == set(SPLITS) else f" for {' or '.join(splits)}"
        reason = f"{root}: no COCO JSON, VOC XML, labelme JSON or YOLO labels found{scope}"
        raise InputError(dataset.problems[0] if dataset.problems else reason)
    labels = _one_for_each_image(labels, dataset.problems)
    labels += _unlabelled(folder, labels, dataset.problems)
    labels = [label for label in labels if label.split in splits]
    bare = Counter(label.source.parent for label in labels if label.source == label.image)
    for home, count in bare.items():
        dataset.problems.append(f"{home}: {count} without a label file, taken to show no object")
    if class_map:
        _map_classes(labels, class_map, dataset)
    for label in labels:
        try:
            label.depth = label.depth or (label.image and folder.depth_beside(label.image))
        except InputError as error:
            dataset.problems.append(f"{error} as its depth; the image is used without depth")
    labels = natsorted(labels, key=lambda label: str(label.image or label.image_name))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for label, (sample, faults) in zip(labels, pool.map(checked, labels), strict=True):
            dataset.splits.setdefault(label.split, []).append(sample)
            dataset.problems += faults
    dataset.splits = {name: dataset.splits[name] for name in SPLITS if name in dataset.splits}
    dataset.classes = list(dict.fromkeys(class_name(name) for name in dataset.classes if name))
    return dataset


def _map_classes(labels: list[Label], class_map: ClassMap, dataset: Dataset) -> None:
    """Before the checks, so that a bad box of a class that is left out costs nothing."""
    names = set(dataset.classes)
    present = set(map(class_map.find, names))
    if present <= {None}:
        raise InputError(f"{dataset.root}: it has none of {', '.join(class_map.groups)}")
    dataset.problems += [
        f"{dataset.root}: it has no class {name!r}"
        for name in class_map.groups
        if name not in present
    ]
    dataset.classes = [name for name in class_map.groups if name in present]
    for label in labels:
        kept = [
            (row, annotation._replace(name=mapped))
            for row, annotation in enumerate(label.rows)
            if (mapped := class_map.find(annotation.name))
        ]
        label.rows = [entry for _, entry in kept]
        if label.exhaustive is not None:
            label.exhaustive = list(class_map.exhaustive(label.exhaustive, names))
        label.segmentations = {
            new: label.segmentations.get(old) for new, (old, _) in enumerate(kept)
        }


def _one_for_each_image(labels: list[Label], problems: list[str]) -> list[Label]:
    """An image that two splits list stays in the later one, so that it is not trained on."""
    kept: dict[object, Label] = {}
    for label in sorted(labels, key=lambda label: -SPLITS.index(label.split)):
        identity = label.image or (label.split, key(label.image_name).partition(".")[0])
        first = kept.setdefault(identity, label)
        if first is label or label.source == label.image:
            continue
        if first.split != label.split:
            problems.append(
                f"{label.image}: in both {label.split} and {first.split}; kept in {first.split}"
            )
        elif first.source == label.source:
            first.rows += [row for row in label.rows if row not in first.rows]
        elif sorted(row.name for row in first.rows) != sorted(row.name for row in label.rows):
            problems.append(f"{label.source}: disagrees with {first.source}, which is used")
    return list(kept.values())


def _unlabelled(folder: Folder, labels: list[Label], problems: list[str]) -> list[Label]:
    """LabelImg saves no XML for a picture with no object, and none for one not yet labelled: a few
    such pictures are taken as the first case, a majority as the second."""
    taken = {path for label in labels for path in (label.image, label.depth)}
    taken_stems = {key(path.stem) for path in folder.with_suffix(".xml", ".json")}
    neighbours: dict[Path, list[Label]] = defaultdict(list)
    for label in labels:
        if label.image and label.own_file:
            neighbours[label.image.parent].append(label)
    bare: dict[Path, list[Path]] = defaultdict(list)
    for image in folder.images:
        if image not in taken and key(image.stem) not in taken_stems and image.parent in neighbours:
            bare[image.parent].append(image)
    empty = []
    for home, images in bare.items():
        splits = {label.split for label in neighbours[home]}
        if len(splits) == 1 and len(images) <= len(neighbours[home]):
            empty += [Label(image, image, image.name, min(splits)) for image in images]
        else:
            problems.append(f"{images[0]} and {len(images) - 1} more: not labelled; left out")
    return empty
