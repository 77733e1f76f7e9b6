"""Labels as CVAT, labelme, Label Studio and Ultralytics' tracker write them."""

import json

import numpy as np
import pytest

from layouts import MUG, PEN, coco, voc, write, yolo
from roomsight_core.datasets.load import load_dataset


def boxes(root, files):
    dataset = load_dataset(write(root, files))
    assert all("without a label file" in problem for problem in dataset.problems)
    return {
        split: [
            (name, np.round(box).tolist()) for sample in samples for box, name, _ in sample.truth
        ]
        for split, samples in dataset.splits.items()
    }


def labelme(*shapes, image="..\\images\\old.jpg"):
    keys = "label", "shape_type", "points", "group_id"
    shapes = [dict(zip(keys, shape, strict=False)) for shape in shapes]
    return json.dumps(
        {
            "version": "5.4.1",
            "shapes": shapes,
            "imagePath": image,
            "imageHeight": 40,
            "imageWidth": 80,
        }
    )


ROTATION = (
    "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes>"
)
LYING = ("mug", [16, -4, 32, 28])
FILES = {
    "CVAT's COCO, rotated": {
        "a.jpg": None,
        "all.json": coco({"a.jpg": [LYING]}).replace(
            '"bbox', '"attributes": {"rotation": 270.0}, "bbox'
        ),
    },
    "CVAT's VOC, rotated": {
        "a.jpg": None,
        "a.xml": voc(LYING).replace("</object>", f"{ROTATION}</object>"),
    },
    "labelme's rectangle": {
        "a.jpg": None,
        "a.json": labelme(("mug", "rectangle", [[40, 4], [8, 20]]), ("tip", "point", [[1, 1]])),
    },
    "labelme's grouped polygons": {
        "images/old.jpg": None,
        "labels/a.json": labelme(
            ("mug", "polygon", [[8, 4], [9, 20], [12, 9]], 1),
            ("mug", "polygon", [[30, 9], [40, 9], [35, 12]], 1),
        ),
    },
    "a track id": {"a.jpg": None, "a.txt": yolo(MUG).strip() + " 7", "classes.txt": "mug"},
    "percent-encoded label": {
        "images/café 1.jpg": None,
        "labels/caf%C3%A9%201.txt": yolo(MUG),
        "classes.txt": "mug",
    },
    "percent-encoded path": {
        "café 1.jpg": None,
        "all.json": coco({"/data/caf%C3%A9%201.jpg": [MUG]}),
    },
}


@pytest.mark.parametrize("kind", FILES)
def test_each_gives_the_same_box(tmp_path, kind):
    assert boxes(tmp_path, FILES[kind]) == {"train": [MUG]}


@pytest.mark.parametrize(
    ("first", "second", "splits"),
    [
        ("test_tube", "toy_train", ["train"]),
        ("pregnancy_test", "mug", ["train"]),
        ("train/test_tube", "val/toy_train", ["train", "val"]),
        ("mugs_train", "mugs_val", ["train", "val"]),
        ("train", "mugs_val", ["train", "val"]),
        ("photos", "test_images", ["train", "test"]),
    ],
)
def test_a_folder_is_a_split_only_if_it_is_named_as_one(tmp_path, first, second, splits):
    files = {
        f"{first}/a.jpg": None,
        f"{first}/a.xml": voc(MUG),
        f"{second}/b.jpg": None,
        f"{second}/b.xml": voc(PEN),
    }
    assert list(boxes(tmp_path, files)) == splits
