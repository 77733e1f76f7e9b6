"""The detectors that are compared, each behind one interface and in a process of its own.

Only `ours` imports roomsight: the others run in the peers' environment.
"""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools.mask import decode

Row = tuple[list[float], float, str]
"""A box as x1, y1, x2, y2, its score and its class."""
ANSWER = "timed: "
RESULT_FILE = "result.json"
DEVICE_VARIABLE = "PEERS_DEVICE"


def peers_device() -> str:
    """Where YOLO is trained and SAM's proposals are scored. Calls are always timed on the CPU."""
    return os.environ.get(DEVICE_VARIABLE, "cpu")


@dataclass(frozen=True)
class Contender:
    module: str
    weights: str | None = None
    """What it starts from, unless from scratch."""
    runtime: str = "OpenVINO int8"
    slow: bool = False
    """It spends its minutes on the test pictures, in a random order, and may not finish them."""

    @property
    def ours(self) -> bool:
        return self.module == "ours"


CONTENDERS = {
    "DUNet": Contender("ours"),
    "GP-Faster": Contender("ours", "DINOv2 backbone"),
    "taught": Contender("ours", "DINOv2-S", "OpenVINO float"),
    "SIFT": Contender("sift", "nothing", "OpenCV"),
    "SAM + DINOv2": Contender("proposals", "SAM 2.1, DINOv2-S", "torch", slow=True),
    "YOLO26n": Contender("yolo"),
    "YOLO11n": Contender("yolo"),
    "SSDLite": Contender("stock", "ImageNet backbone", "torch float32"),
    "Faster R-CNN": Contender("stock", "ImageNet backbone", "torch float32"),
}


@dataclass(frozen=True)
class Picture:
    path: Path
    width: int
    height: int
    boxes: np.ndarray
    labels: np.ndarray
    """From 0."""
    required: np.ndarray
    """False for an object that is neither a miss nor an error to find."""
    segmentations: list[Any]

    def masks(self) -> list[np.ndarray]:
        return [np.ascontiguousarray(decode(each)) for each in self.segmentations]


@dataclass(frozen=True)
class Task:
    name: str
    data: Path
    """Holds `train`, `test` and, for those that need it, `val`, each as `write_split` writes it."""
    folder: Path
    minutes: float
    size: int
    """The long side of the network's input."""

    def _coco(self, split: str) -> dict[str, Any]:
        return json.loads((self.data / split / "annotations.json").read_text())

    def classes(self) -> list[str]:
        return [category["name"] for category in self._coco("train")["categories"]]

    def pictures(self, split: str) -> list[Picture]:
        coco, rows, masks = self._coco(split), defaultdict(list), defaultdict(list)
        for each in coco["annotations"]:
            x, y, width, height = each["bbox"]
            box = [x, y, x + width, y + height]
            rows[each["image_id"]].append([*box, each["category_id"] - 1, each["iscrowd"]])
            masks[each["image_id"]].append(each.get("segmentation"))
        pictures = []
        for image in coco["images"]:
            table = np.array(rows[image["id"]], np.float32).reshape(-1, 6)
            path, size = self.data / split / image["file_name"], (image["width"], image["height"])
            labels, required = table[:, 4].astype(int), table[:, 5] == 0
            pictures.append(
                Picture(path, *size, table[:, :4], labels, required, masks[image["id"]])
            )
        return pictures


@dataclass(frozen=True)
class Deployed:
    read: Callable[[Path], Any]
    """A file as the call takes it. This is not timed."""
    call: Callable[[Any], Any]
    rows: Callable[[Any], list[Row]]
    """From what the call returns. This is not timed."""
