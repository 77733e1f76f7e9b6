"""Frames saved as a COCO dataset."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from roomsight_core.datasets.collected import depth_file
from roomsight_core.datasets.masks import encode_mask
from roomsight_core.io.images import write_image
from roomsight_core.types.boxes import as_boxes, to_xywh
from roomsight_core.types.depth import as_millimetres
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth


def image_fields(frame: Frame, file_name: str) -> dict[str, Any]:
    """A frame's entry in `images`, but for its id."""
    width, height = frame.size
    fields: dict[str, Any] = {"file_name": file_name, "width": width, "height": height}
    if frame.depth is not None:
        fields["depth_file_name"] = depth_file(file_name)
    if frame.camera is not None:
        fields["camera_matrix"] = frame.camera.matrix.ravel().tolist()
    return fields


def write_pictures(frame: Frame, root: Path, file_name: str) -> dict[str, Any]:
    """Any depth and then the picture, each whole or not at all. Returns their `image_fields`."""
    if frame.depth is not None:
        write_image(root / depth_file(file_name), as_millimetres(frame.depth))
    write_image(root / file_name, frame.rgb)
    return image_fields(frame, file_name)


def annotation_fields(box: Any, difficult: bool, mask: np.ndarray | None) -> dict[str, Any]:
    """All but its ids."""
    x, y, width, height = to_xywh(as_boxes(box))[0].tolist()
    fields = {"bbox": [x, y, width, height], "area": width * height, "iscrowd": int(difficult)}
    return fields if mask is None else fields | {"segmentation": encode_mask(mask)}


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
        if frame.truth and frame.truth.exhaustive is not None:
            images[-1]["exhaustive_category_ids"] = sorted(
                ids[name] for name in frame.truth.exhaustive
            )
        for row, (box, name, difficult) in enumerate(frame.truth or GroundTruth()):
            links = {"id": len(annotations) + 1, "image_id": index, "category_id": ids[name]}
            annotations.append(
                links | annotation_fields(box, difficult, frame.masks[row] if frame.masks else None)
            )
    categories = [{"id": index, "name": name} for name, index in ids.items()]
    content = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "annotations.json").write_text(json.dumps(content))
