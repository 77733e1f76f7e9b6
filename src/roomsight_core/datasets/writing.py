"""Frames saved as a COCO dataset."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from roomsight_core.boxes import to_xywh
from roomsight_core.detections import Detections
from roomsight_core.frame import Frame
from roomsight_core.images import encode_jpeg


def write_split(frames: Iterable[Frame], classes: list[str], folder: Path) -> None:
    """Images and `annotations.json`, side by side in a new `folder`."""
    folder.mkdir(parents=True)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for index, frame in enumerate(frames, 1):
        file_name, (height, width) = f"{index:06}.jpg", frame.rgb.shape[:2]
        (folder / file_name).write_bytes(encode_jpeg(frame.rgb))
        images.append({"id": index, "file_name": file_name, "width": width, "height": height})
        truth = frame.truth or Detections()
        for box, score, name in truth.with_boxes(to_xywh(truth.boxes)):
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": index,
                    "category_id": classes.index(name) + 1,
                    "bbox": box,
                    "area": box[2] * box[3],
                    "iscrowd": int(not score),
                }
            )
    categories = [{"id": index, "name": name} for index, name in enumerate(classes, 1)]
    content = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "annotations.json").write_text(json.dumps(content))
