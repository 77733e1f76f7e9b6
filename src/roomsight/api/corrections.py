"""`reject`: telling a dataset what a model got wrong."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np

from drone_collector_ros.store.collection import is_collection
from drone_collector_ros.store.edits import add_rejection
from roomsight.api.calls import StrPath, as_path, library_call
from roomsight.api.detection import Detection
from roomsight_core.datasets.rejections import rejection_files
from roomsight_core.io.atomic import write_atomic
from roomsight_core.io.images import read_image
from roomsight_core.types.boxes import as_boxes, clip, sizes
from roomsight_core.types.detections import Detections
from roomsight_core.types.errors import InputError
from roomsight_core.types.frame import checked_rgb


@library_call
def reject(
    dataset: StrPath, image: np.ndarray | StrPath, detection: Detections | Detection
) -> Path:
    """Say "not this one" of a false detection in a picture. It is kept in the dataset, and holds
    for every model that is taught or trained from it afterwards. Returns the file that was added.
    """
    root = as_path(dataset)
    rgb = read_image(as_path(image)) if isinstance(image, str | os.PathLike) else checked_rgb(image)
    if isinstance(detection, Detections) and len(detection) != 1:
        raise InputError(f"`detection` must be one, such as found[0], not {len(detection)}")
    box, _, name = (
        next(iter(detection))
        if isinstance(detection, Detections)
        else (detection.box, 0, detection.name)
    )
    if not root.is_dir():
        raise InputError(f"{root}: no such folder")
    inside = clip(as_boxes(box), rgb.shape[1], len(rgb))
    if not (sizes(inside) >= 1).all():
        raise InputError(f"the box {box} is not in this {rgb.shape[1]}x{len(rgb)} picture")
    files = rejection_files(rgb, inside[0], name)
    if is_collection(root):
        add_rejection(root, files, name)
    else:
        for file, content in files.items():
            write_atomic(root / file, content)
    return root / next(iter(files))
