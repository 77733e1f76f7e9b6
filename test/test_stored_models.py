"""Models that users stored must open in every later release. Never regenerate these folders."""

from pathlib import Path

import numpy as np

import roomsight
from roomsight_core.images import read_image

DATA = Path(__file__).parent / "data"
BOXES = {
    "tea tin": [390, 227, 440, 278],
    "cereal box": [326, 126, 368, 183],
    "tool case": [508, 123, 557, 150],
}


def test_format_1():
    found = roomsight.Detector(DATA / "format-1", device="cpu")(read_image(DATA / "room.jpg"))
    assert sorted(found.names) == sorted(BOXES)
    np.testing.assert_allclose(found.boxes, [BOXES[name] for name in found.names], atol=3)
