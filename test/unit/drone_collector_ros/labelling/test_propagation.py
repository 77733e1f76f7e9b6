"""Following a mask while something passes in front, with a segmenter that goes by colour."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from drone_collector_ros.labelling.instance_mask import crop
from drone_collector_ros.labelling.propagation import MaskPropagator
from drone_collector_ros.labelling.refining import _Labeller
from roomsight_core.pretrained.sam import ImageEmbedding, MaskPrediction
from roomsight_core.types.detections import Detections

BOX = np.array([280, 180, 360, 300])


class WhatIsRed:
    """In place of SAM. Like it, this needs some background around an object to tell its outline."""

    def __init__(self, quality=0.8):
        self.quality = quality

    def embed(self, rgb, window):
        return ImageEmbedding(window, {"red": crop(rgb, window)[..., 0] > 128})

    def from_box(self, view, _):
        red = view.maps["red"]
        logits = cv2.resize(np.where(red, 1, -1).astype(np.float32), (320, 320))
        return [MaskPrediction(logits, self.quality, 1 if red.mean() < 0.6 else -1, None)]

    from_memory = from_box

    def encode_memory(self, view, mask, prediction):
        return mask.shape


def picture(in_sight=np.s_[:, :]):
    rgb = np.zeros((480, 640, 3), np.uint8)
    crop(rgb, BOX)[..., 0][in_sight] = 255
    return rgb


def followed(*pictures, quality=0.8):
    """The labels' boxes, after some clear views."""
    propagator = MaskPropagator(WhatIsRed(quality))
    propagator.prompt(picture(), BOX)
    found = [propagator.propagate(rgb, BOX) for rgb in (*[picture()] * 4, *pictures)][4:]
    return [each if isinstance(each, str) else each.box.tolist() for each in found]


def test_an_object_is_found_whole_after_only_a_patch_of_it_showed():
    assert followed(picture(np.s_[55:65, 35:45]), picture()) == ["doubtful", BOX.tolist()]


def test_an_object_that_has_half_come_out_of_hiding_is_not_yet_a_label():
    labels = followed(picture(np.s_[:30]), picture(np.s_[:72]), picture())
    assert labels == ["doubtful", "doubtful", BOX.tolist()]


def test_a_narrow_view_that_the_segmenter_is_sure_of_is_a_label():
    labels = followed(picture(np.s_[:30]), picture(np.s_[:72]), quality=0.95)
    assert labels == ["doubtful", [280, 180, 360, 252]]


def test_an_object_that_stays_small_becomes_a_label_again():
    assert followed(*[picture(np.s_[:40])] * 5)[-1] == [280, 180, 360, 220]


@pytest.mark.parametrize(
    ("story", "learns"),
    [
        ("ooo-----ooo", False),
        ("ooo---------", True),
        ("oo-oo-oo", True),
        ("o" * 20 + "-o-o", False),
    ],
)
def test_its_looks_are_learnt_only_if_it_is_lost_often_or_for_long(story, learns):
    lessons = []

    def learn(views):
        lessons.append(views)
        return lambda rgb: Detections()

    labeller = _Labeller(WhatIsRed(), learn)
    for index, mark in enumerate(story):
        track = SimpleNamespace(box=BOX, status="tracking" if index else "drawn")
        found = labeller.label(picture() * (mark == "o"), track)
        assert isinstance(found, str) == (mark == "-")
    assert bool(lessons) == learns
