import io

import numpy as np
import pytest
from PIL import Image

from layouts import MUG, NAMES, PEN, coco, voc, write, yolo
from roomsight_core.datasets.load import load_dataset
from roomsight_core.io.images import read_image
from roomsight_core.types.errors import InputError


def pictures(*names):
    return dict.fromkeys(names)


def contents(dataset):
    return {
        split: {
            sample.image.stem: [(name, np.round(box).tolist()) for box, name, _ in sample.truth]
            for sample in samples
            if sample.usable
        }
        for split, samples in dataset.splits.items()
    }


# In each, train has `a` with both objects and `b` with none, and val has `c`.
LAYOUTS = {
    "coco 2017": {
        **pictures("train2017/a.jpg", "train2017/b.jpg", "val2017/c.jpg"),
        "annotations/instances_train2017.json": coco({"a.jpg": [MUG, PEN], "b.jpg": []}),
        "annotations/instances_val2017.json": coco({"c.jpg": [PEN]}),
    },
    "coco from Windows": {
        **pictures("train/a.jpg", "train/b.JPG", "valid/c.jpg", "valid/a.jpg"),
        "train/_annotations.coco.json": "\ufeff"
        + coco({"D:\\set\\train\\A.JPG": [MUG, PEN], "D:\\set\\train\\b.jpg": []}),
        "valid/_annotations.coco.json": coco({"/home/me/c.jpg": [PEN]}),
    },
    "labelimg": {
        **pictures("train/a.JPG", "train/b.jpg", "val/c.png"),
        "train/a.xml": voc(MUG, PEN),
        "val/other.xml": voc(PEN, file="c.png"),
        "__MACOSX/train/._a.xml": b"\0\5",
    },
    "devkit": {
        **pictures(*(f"VOC2007/JPEGImages/{name}.jpg" for name in "abc")),
        "VOC2007/SegmentationClass/a.png": None,
        "VOC2007/Annotations/a.xml": voc(MUG, PEN),
        "VOC2007/Annotations/b.xml": voc(),
        "VOC2007/Annotations/c.xml": voc(PEN),
        "VOC2007/ImageSets/Main/trainval.txt": "a\nb\nc\n",
        "VOC2007/ImageSets/Main/val.txt": "c\r\n",
        "VOC2007/ImageSets/Main/mug_val.txt": "a 1\n",
    },
    "ultralytics": {
        **pictures("images/first/a.jpg", "images/first/b.jpg", "images/second/c.jpg"),
        "labels/first/a.txt": yolo(MUG, PEN),
        "labels/second/c.txt": "1 0.25 0.25 0.75 0.25 0.75 0.75 0.25 0.75",
        "set.yaml": "path: /content/set\ntrain: images/first\nval: images/second\ntest:\n"
        "names:\n  0: mug\n  1: blue pén\n",
    },
    "roboflow": {
        **pictures("train/images/a.jpg", "train/images/b.jpg", "valid/images/c.jpg"),
        "train/labels/a.txt": yolo(MUG, PEN).replace("\n", "\r\n\r\n"),
        "train/labels/b.txt": "",
        "valid/labels/c.txt": yolo(PEN).replace(".", ","),
        "data.yaml": f"train: ../train/images\nval: ../valid/images\nnames: {NAMES}",
        "README.roboflow.txt": "An export",
    },
    "darknet": {
        **pictures("obj/a.jpg", "obj/b.jpg", "obj/c.jpg"),
        "obj/a.txt": yolo(MUG, PEN),
        "obj/c.txt": yolo(PEN),
        "obj.names": "\n".join(NAMES),
        "obj.data": "classes = 2\ntrain = data/train.txt\nvalid = data/test.txt\n",
        "train.txt": "/home/me/darknet/data/obj/a.jpg\ndata/obj/b.jpg\n",
        "test.txt": "data\\obj\\c.jpg",
    },
    "labelimg switched to yolo halfway": {
        **pictures("train/a.jpg", "train/b.jpg", "val/c.jpg"),
        "train/a.xml": voc(MUG, PEN),
        "val/c.txt": yolo(PEN),
        "val/classes.txt": "\n".join(NAMES),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_dataset(tmp_path, layout):
    dataset = load_dataset(write(tmp_path, LAYOUTS[layout]))
    assert contents(dataset) == {"train": {"a": [MUG, PEN], "b": []}, "val": {"c": [PEN]}}
    assert sorted(dataset.classes) == sorted(NAMES)
    assert all("without a label file" in problem for problem in dataset.problems)


def jpeg(pixels, orientation=1):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    Image.fromarray(pixels).save(file, "JPEG", exif=exif, quality=95)
    return file.getvalue()


NOISE = jpeg(np.random.default_rng(0).integers(0, 255, (40, 80, 3), np.uint8))
FAULTS = [
    ("bad.txt", "0 0.5 0.5 0.2", "line 1: 4 values"),
    ("bad.txt", "0 0.5 0.5 0.2 0.2\n5 0.5 0.5 0.2 0.2", "line 2: class 5"),
    ("bad.txt", "0 40 20 10 10", "not a fraction"),
    ("bad.txt", "0 0.5 nan 0.2 0.2", "empty, inside out or outside"),
    ("bad.txt", "0 0.5 0.5 0.2 0.2".encode("utf-16"), "not UTF-8"),
    ("bad.xml", voc(MUG)[:-20], "not valid VOC XML"),
    ("bad.xml", voc(("mug", [40, 4, 8, 20])), "inside out"),
    ("bad.xml", voc(("mug", [90, 4, 99, 20])), "outside the image"),
    ("bad.xml", voc(("mug", ["eight", 4, 40, 20])), "'eight', not a number"),
    ("bad.xml", voc(("", MUG[1])), "no class name"),
    ("bad.xml", voc(MUG, size=(80, 80)), "drawn on a 80x80 picture"),
    ("bad.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>', "entities"),
    ("bad.json", coco({"bad.jpg": [MUG]}).replace('y_id": 7', 'y_id": 3'), "no category has"),
    ("bad.json", coco({"bad.jpg": [MUG]}).replace("[8, 4,", "["), "bbox"),
    ("bad.jpg", NOISE[: len(NOISE) // 2], "truncated"),
    ("bad.jpg", "a web page", "not a readable image"),
]


@pytest.mark.parametrize(("file", "content", "cause"), FAULTS, ids=[row[2] for row in FAULTS])
def test_a_fault_is_named_and_costs_only_its_image(tmp_path, file, content, cause):
    files = {**pictures("good.jpg", "bad.jpg"), "good.txt": yolo(MUG), "classes.txt": "mug"}
    dataset = load_dataset(write(tmp_path, files | {file: content}))
    assert contents(dataset) == {"train": {"good": [MUG]}}
    assert any(file in problem and cause in problem for problem in dataset.problems)


def test_labels_whose_image_is_missing_are_counted_and_named(tmp_path):
    dataset = load_dataset(write(tmp_path, {"a.xml": voc(MUG, PEN, file="gone.jpg")}))
    assert len(dataset.splits["train"][0].truth.names) == 2
    with pytest.raises(InputError, match=r"gone\.jpg is missing"):
        dataset.usable("train")


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("tool_honours_exif", [True, False])
def test_boxes_follow_exif_rotation(tmp_path, orientation, tool_honours_exif):
    stored = np.zeros((40, 80, 3), np.uint8)
    stored[4:20, 8:40] = 255
    write(tmp_path, {"a.jpg": jpeg(stored, orientation)})
    bright = list(Image.fromarray(read_image(tmp_path / "a.jpg")[..., 0] > 128).getbbox())
    label = voc(("mug", bright), size=(40, 80)) if tool_honours_exif else voc(MUG)
    dataset = load_dataset(write(tmp_path, {"a.xml": label}))
    assert contents(dataset) == {"train": {"a": [("mug", bright)]}}
    assert (dataset.splits["train"][0].width, dataset.splits["train"][0].height) == (40, 80)


def test_boxes_follow_an_image_that_was_resized_after_labelling(tmp_path):
    files = {"a.jpg": None, "a.xml": voc(("mug", [16, 8, 80, 40]), size=(160, 80))}
    assert contents(load_dataset(write(tmp_path, files))) == {"train": {"a": [MUG]}}


def test_difficult_objects_are_flagged(tmp_path):
    files = {"a.jpg": None, "a.xml": voc(MUG, PEN, difficult=["mug"])}
    assert load_dataset(write(tmp_path, files)).splits["train"][0].truth.difficult.tolist() == [
        True,
        False,
    ]


def test_a_half_labelled_folder_is_not_taught_as_background(tmp_path):
    dataset = load_dataset(
        write(tmp_path, {**pictures("a.jpg", "b.jpg", "c.jpg"), "a.xml": voc(MUG)})
    )
    assert contents(dataset) == {"train": {"a": [MUG]}}
    assert "b.jpg and 1 more: not labelled" in dataset.problems[0]


def test_names_that_look_the_same_are_one_class(tmp_path):
    typed = ("blue\u00a0pe\u0301n ", PEN[1])
    assert load_dataset(write(tmp_path, {"a.jpg": None, "a.xml": voc(PEN, typed)})).classes == [
        PEN[0]
    ]


def test_yaml_class_names_stay_text(tmp_path):
    files = {"a.jpg": None, "a.txt": yolo(MUG), "data.yaml": "names: [no, 007, 1.10]"}
    assert load_dataset(write(tmp_path, files)).classes == ["no", "007", "1.10"]


def test_the_test_split_is_not_read_for_training(tmp_path):
    files = LAYOUTS["labelimg"] | {"test/d.jpg": "broken", "test/d.xml": voc(("secret", MUG[1]))}
    dataset = load_dataset(write(tmp_path, files), ("train", "val"))
    assert "secret" not in dataset.classes
    assert not any("d.jpg" in problem for problem in dataset.problems)


def test_an_image_in_both_train_and_test_is_not_trained_on(tmp_path):
    files = {
        **pictures("images/a.jpg", "images/b.jpg"),
        "train.json": coco({"a.jpg": [MUG], "b.jpg": [MUG]}),
        "test.json": coco({"b.jpg": [MUG]}),
    }
    dataset = load_dataset(write(tmp_path, files))
    assert contents(dataset) == {"train": {"a": [MUG]}, "test": {"b": [MUG]}}
    assert "in both train and test" in dataset.problems[0]
