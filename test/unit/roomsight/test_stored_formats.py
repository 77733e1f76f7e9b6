"""What users stored must open in every later release. Never regenerate these folders."""

import shutil
from pathlib import Path

import numpy as np

import roomsight
from drone_collector_ros.labelling.refining import refine
from roomsight_core.datasets.load import load_dataset
from roomsight_core.io.images import read_image

DATA = Path(__file__).parents[2] / "data"
BOXES = {
    "tea tin": [390, 227, 440, 278],
    "cereal box": [326, 126, 368, 183],
    "tool case": [508, 123, 557, 150],
}


def test_format_1():
    found = roomsight.Detector(DATA / "format-1", device="cpu")(read_image(DATA / "room.jpg"))
    assert sorted(found.names) == sorted(BOXES)
    np.testing.assert_allclose(found.boxes, [BOXES[name] for name in found.names], atol=3)


def test_a_collected_dataset_of_format_1_opens_and_its_waiting_frames_join_it(tmp_path):
    root = shutil.copytree(DATA / "collected-1", tmp_path / "objects")
    assert refine(root, None)["kept"] == 2
    dataset = load_dataset(root)
    assert dataset.classes == ["red mug", "jar"] and not dataset.problems
    assert [len(samples) for samples in dataset.splits.values()] == [7, 1, 1]
    assert list(dataset.splits["test"][0].truth) == [([20, 30, 44, 60], "red mug", False)]
