"""Frames saved as a COCO dataset."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from PIL import Image

from roomsight_core.boxes import to_xywh
from roomsight_core.datasets.masks import encode_mask
from roomsight_core.detections import Detections
from roomsight_core.frame import Frame
from roomsight_core.geometry import as_millimetres


def write_split(
    frames: Iterable[Frame], classes: list[str], folder: Path, suffix: str = ".jpg"
) -> None:
    """Images, any depth, and `annotations.json`, side by side in a new `folder`."""
    folder.mkdir(parents=True)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for index, frame in enumerate(frames, 1):
        file_name, (height, width) = f"{index:06}{suffix}", frame.rgb.shape[:2]
        Image.fromarray(frame.rgb).save(folder / file_name, quality=90, compress_level=1)
        images.append({"id": index, "file_name": file_name, "width": width, "height": height})
        if frame.depth is not None:
            images[-1]["depth_file_name"] = depth_name = f"{index:06}_depth.png"
            Image.fromarray(as_millimetres(frame.depth)).save(folder / depth_name, compress_level=1)
        if frame.camera is not None:
            images[-1]["camera_matrix"] = frame.camera.ravel().tolist()
        truth = frame.truth or Detections()
        for row, (box, score, name) in enumerate(truth.with_boxes(to_xywh(truth.boxes))):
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
            if frame.masks:
                annotations[-1]["segmentation"] = encode_mask(frame.masks[row])
    categories = [{"id": index, "name": name} for index, name in enumerate(classes, 1)]
    content = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "annotations.json").write_text(json.dumps(content))
