import json
from dataclasses import replace

import numpy as np
import pytest

from roomsight_core.datasets.examples import Example
from roomsight_core.types.detections import Detections
from roomsight_core.types.frame import Frame
from roomsight_core.types.ground_truth import GroundTruth


def test_indexing_keeps_every_column_in_step():
    masks = [np.ones((2, 2), bool), np.zeros((3, 3), bool)]
    found = Detections(
        [[0, 0, 1, 1], [2, 2, 3, 3]], [0.9, 0.4], ["a", "b"], np.eye(2, 6), np.array([7, 8]), masks
    )
    second = found[found.scores < 0.5]
    assert list(second.names) == ["b"] and second.track_ids.tolist() == [8]
    assert second.masks[0] is masks[1] and second.boxes_3d[0, 1] == 1
    with pytest.raises(ValueError, match="1 track_ids"):
        replace(found, track_ids=np.array([7]))


def test_a_picture_known_to_be_empty_keeps_its_partial_labels():
    truth = GroundTruth(exhaustive=frozenset(["mug"]))
    assert Example(Frame(np.zeros((4, 4, 3), np.uint8), truth=truth)).truth.exhaustive == {"mug"}


def test_a_name_stays_text_in_a_notebook():
    page = Detections([0, 0, 1, 1], [0.5], ["<b>mug"])._repr_html_()
    assert "&lt;b&gt;mug" in page and "<b>" not in page


def test_names_compare_with_a_name_as_a_mask_and_are_still_a_list():
    found = Detections(np.eye(3, 4), [0.9, 0.8, 0.7], ["mug", "jar", "mug"])
    assert found[found.names == "mug"].names == ["mug", "mug"]
    assert found[(found.names != "mug") & (found.scores > 0.5)].names == ["jar"]
    assert (
        json.dumps(found.names) == '["mug", "jar", "mug"]'
        and not Detections()[Detections().names == "mug"]
    )
