"""A false detection, kept in a dataset as a picture that shows no such object."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from roomsight_core.datasets.folder import read_text
from roomsight_core.datasets.writing import image_fields
from roomsight_core.io.images import encode_jpeg
from roomsight_core.types.boxes import clip, to_xywh
from roomsight_core.types.frame import Frame

FOLDER = "rejected"
CONTEXT = 0.25  # of the box, kept on each side; the rest may hold the real object, so is blanked


def rejection_files(rgb: np.ndarray, box: np.ndarray, name: str) -> dict[str, bytes]:
    """A picture, and then a COCO file of its own, which a dataset of any format can hold."""
    height, width = rgb.shape[:2]
    reach = CONTEXT * (box[2:] - box[:2]).max() * np.array([-1, -1, 1, 1])
    x1, y1, x2, y2 = clip(box + reach, width, height).round().astype(int)
    picture = np.full_like(rgb, np.median(rgb[y1:y2, x1:x2], (0, 1)))
    picture[y1:y2, x1:x2] = rgb[y1:y2, x1:x2]
    stem = "rejected-" + hashlib.sha256(picture.tobytes() + name.encode()).hexdigest()[:16]
    image = {"id": 1} | image_fields(Frame(picture), f"{stem}.jpg")
    image |= {"exhaustive_category_ids": [1], "rejected_bbox": to_xywh(box[None])[0].tolist()}
    content = {"images": [image], "annotations": [], "categories": [{"id": 1, "name": name}]}
    return {
        f"{FOLDER}/{stem}.jpg": encode_jpeg(picture, 95),
        f"{FOLDER}/{stem}.json": json.dumps(content).encode(),
    }


def renamed_rejections(root: Path, old: Collection[str], new: str) -> Iterator[tuple[str, bytes]]:
    for path in (root / FOLDER).glob("rejected-*.json"):
        with suppress(ValueError, LookupError, TypeError):  # Reading the dataset names a bad one.
            content = json.loads(read_text(path))
            if content["categories"][0]["name"] in old:
                content["categories"][0]["name"] = new
                yield f"{FOLDER}/{path.name}", json.dumps(content).encode()
