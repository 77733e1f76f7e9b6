"""Frames saved as a COCO dataset."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from roomsight_core.datasets.masks import encode_mask
from roomsight_core.io.images import write_image
from roomsight_core.types.boxes import to_xywh
from roomsight_core.types.depth import as_millimetres
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth


def write_pictures(frame: Frame, root: Path, file_name: str) -> dict[str, Any]:
    """The picture and any depth, each whole or not at all. Returns their entry in `images`."""
    height, width = frame.rgb.shape[:2]
    entry: dict[str, Any] = {"file_name": file_name, "width": width, "height": height}
    pictures = {file_name: frame.rgb}
    if frame.depth is not None:
        entry["depth_file_name"] = f"{file_name.rpartition('.')[0]}_depth.png"
        pictures[entry["depth_file_name"]] = as_millimetres(frame.depth)
    if frame.camera is not None:
        entry["camera_matrix"] = frame.camera.matrix.ravel().tolist()
    for name, pixels in pictures.items():
        write_image(root / name, pixels)
    return entry


def annotations_of(
    truth: GroundTruth, masks: list[np.ndarray] | None, ids: dict[str, int]
) -> list[dict[str, Any]]:
    """So far with no `id` or `image_id`."""
    return [
        {"category_id": ids[name], "bbox": box, "area": box[2] * box[3], "iscrowd": int(difficult)}
        | ({"segmentation": encode_mask(masks[row])} if masks else {})
        for row, (box, name, difficult) in enumerate(truth.with_boxes(to_xywh(truth.boxes)))
    ]


def write_split(
    frames: Iterable[Frame], classes: list[str], folder: Path, suffix: str = ".jpg"
) -> None:
    """Images, any depth, and `annotations.json`, side by side in a new `folder`."""
    folder.mkdir(parents=True)
    ids = {name: index for index, name in enumerate(classes, 1)}
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for index, frame in enumerate(frames, 1):
        images.append({"id": index} | write_pictures(frame, folder, f"{index:06}{suffix}"))
        for each in annotations_of(frame.truth or GroundTruth(), frame.masks, ids):
            annotations.append({"id": len(annotations) + 1, "image_id": index} | each)
    categories = [{"id": index, "name": name} for name, index in ids.items()]
    content = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "annotations.json").write_text(json.dumps(content))
