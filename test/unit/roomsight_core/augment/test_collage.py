import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roomsight_core.augment.collage import Collages
from roomsight_core.datasets.examples import Example
from roomsight_core.types.frame import Frame
from synthetic import white_box_data


@pytest.fixture(scope="module")
def collages():
    collages = Collages(white_box_data(), long_side=320, seed=0)
    collages.clutter = [Example(Frame(np.zeros((300, 300, 3), np.uint8)))]
    collages.decoys = [np.zeros((96, 96, 3), np.uint8)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("roomsight_core.augment.collage.shade", lambda *_: None)  # It moves no box.
        yield collages


@given(st.integers(0, 10**6))
def test_collage_boxes_stay_on_their_objects(collages, seed):
    canvas = np.empty((192, 192, 3), np.uint8)
    rng, again = np.random.default_rng(seed), np.empty_like(canvas)
    rows = collages.draw(rng, canvas, 90)
    for picture, labels in ((canvas, rows), (again, collages.vary(rng, canvas, rows, again))):
        for x1, y1, x2, y2, _ in labels[labels[:, 4] >= 0].round().astype(int):
            assert (picture[y1:y2, x1:x2, 1] > picture[..., 1].max() / 2).mean() > 0.85
