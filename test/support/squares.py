"""A short video of a red and a green square, and a segmenter that goes by colour."""

import json
from fractions import Fraction

import cv2
import numpy as np

from drone_collector_ros.labelling.instance_mask import InstanceMask
from roomsight_core.datasets.load import load_dataset
from roomsight_core.io.images import read_image
from roomsight_core.io.video import write_video

BOXES = {"red": np.array([10, 20, 24, 24]), "green": np.array([90, 50, 24, 24])}
FRAMES = 12
HIDDEN = 5
"""The frame in which the red square cannot be seen."""


def write_squares(path, seed=0):
    def frame(index):
        rgb = np.random.default_rng([seed, index]).integers(0, 90, (96, 128, 3), np.uint8)
        for channel, (x, y, width, height) in enumerate(BOXES.values()):
            if (channel, index) != (0, HIDDEN):
                rgb[y + index : y + index + height, x : x + width, channel] = 250
        return rgb

    write_video(map(frame, range(FRAMES)), path, Fraction(2))
    return path


class ByColour:
    """In place of `MaskPropagator`."""

    def __init__(self, sam):
        self.missed, self.channel = 0, None

    @property
    def initialized(self):
        return self.channel is not None

    def prompt(self, rgb, box):
        self.adopt(InstanceMask(rgb, None), box)
        return self.propagate(rgb, box)

    def adopt(self, instance, box):
        self.channel = int(box[0] > 64)

    def propagate(self, rgb, hint):
        if not self.initialized:
            return "doubtful"
        mask = cv2.medianBlur((rgb[..., self.channel] > 170).view(np.uint8), 3)
        return InstanceMask(rgb, mask) if mask.any() else "lost"


def labels(root):
    """For each picture in a split, its recording, its frame, and the name on each colour."""
    rows = []
    for sample in (sample for split in load_dataset(root).splits.values() for sample in split):
        assert sample.usable
        rgb, named = read_image(sample.image), []
        for x1, y1, x2, y2 in sample.truth.boxes.astype(int):
            named.append(list(BOXES)[rgb[y1:y2, x1:x2, :2].mean((0, 1)).argmax()])
        recording, _, frame = sample.image.stem.split("-")[:3]
        rows.append((recording, int(frame), sorted(zip(named, sample.truth.names, strict=True))))
    return sorted(rows)


def edit_files(root, change, names=("train", "val", "test", "spare")):
    for path in (root / f"annotations/{name}.json" for name in names):
        if path.exists():
            content = json.loads(path.read_text())
            change(content)
            path.write_text(json.dumps(content))


def renumber(content):
    ids = [category["id"] for category in content["categories"]]
    new = dict(zip(ids, [*ids[1:], *ids[:1]] if len(ids) > 1 else [0], strict=False))
    for part, key in (("categories", "id"), ("annotations", "category_id")):
        for each in content[part]:
            each[key] = new[each[key]]


def strip(content):
    known = {"id", "file_name", "width", "height", "image_id", "category_id", "bbox", "area"}
    content["info"] = {"description": "exported"}
    for part in ("images", "annotations"):
        content[part] = [{key: each[key] for key in each.keys() & known} for each in content[part]]


def stringify(content):
    for each in (*content["images"], *content["annotations"], *content["categories"]):
        each |= {key: str(each[key]) for key in each.keys() & {"id", "image_id", "category_id"}}
