""" "Not this one": a false detection, kept in a dataset as a picture that shows no such object."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path

import numpy as np

from roomsight_core.datasets.writing import write_pictures
from roomsight_core.io.atomic import write_atomic
from roomsight_core.types.boxes import clip, to_xywh
from roomsight_core.types.frame import Frame

FOLDER = "rejected"
CONTEXT = 0.25  # of the box, kept on each side; the rest may hold the real object, so is blanked


def write_rejection(root: Path, rgb: np.ndarray, box: np.ndarray, name: str) -> Path:
    """As a COCO file of its own, which a dataset of any format can hold. Returns the picture."""
    height, width = rgb.shape[:2]
    reach = CONTEXT * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])
    x1, y1, x2, y2 = clip(box + reach, width, height).round().astype(int)
    picture = np.full_like(rgb, np.median(rgb[y1:y2, x1:x2], (0, 1)))
    picture[y1:y2, x1:x2] = rgb[y1:y2, x1:x2]
    stem = "rejected-" + hashlib.sha256(picture.tobytes() + name.encode()).hexdigest()[:16]
    image = {"id": 1} | write_pictures(Frame(picture), root / FOLDER, f"{stem}.jpg")
    image |= {"exhaustive_category_ids": [1], "rejected_bbox": to_xywh(box[None])[0].tolist()}
    content = {"images": [image], "annotations": [], "categories": [{"id": 1, "name": name}]}
    write_atomic(root / FOLDER / f"{stem}.json", json.dumps(content).encode())
    return root / FOLDER / f"{stem}.jpg"
