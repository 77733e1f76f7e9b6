from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from roomsight_core.scoring.expected import count_expected
from roomsight_core.scoring.scores import Counts, score
from roomsight_core.scoring.threshold import choose_threshold
from roomsight_core.types.detections import Detections
from roomsight_core.types.ground_truth import Annotation, GroundTruth

HERE, THERE, ELSEWHERE = [0, 0, 10, 10], [20, 20, 30, 30], [50, 50, 60, 60]


def mugs(*rows):
    return Detections.of([(box, confidence, "mug") for box, confidence in rows])


def true_mugs(*boxes, difficult=()):
    return GroundTruth.of(Annotation(box, "mug", box in difficult) for box in boxes)


def random_images(seed):
    rng = np.random.default_rng(seed)
    truths, found = [], []
    for count in [3, *rng.integers(0, 5, 7)]:
        corners = rng.uniform(0, 200, (count, 2))
        boxes = np.hstack([corners, corners + rng.uniform(30, 120, (count, 2))])
        names = rng.choice(["a", "b"], count).tolist()
        truths.append(GroundTruth(boxes, names))
        near = np.vstack([boxes, boxes]) + rng.uniform(-12, 12, (2 * count, 4))
        found.append(Detections(near, rng.uniform(0.1, 1, 2 * count), names + names[::-1]))
    return truths, found


@given(st.integers(0, 10**6))
def test_map_is_what_pycocotools_prints(seed):
    def rows(images):
        return [
            {"image_id": index, "category_id": ord(name), "bbox": [x, y, r - x, b - y], "score": s}
            for index, image in enumerate(images)
            for (x, y, r, b), s, name in image
        ]

    truths, found = random_images(seed)
    coco = COCO()
    coco.dataset = {
        "images": [{"id": index} for index in range(len(truths))],
        "categories": [{"id": ord(name)} for name in "ab"],
        "annotations": [
            row | {"id": index, "iscrowd": 0, "area": 1}
            for index, row in enumerate(
                rows([[(box, 1, name) for box, name, _ in truth] for truth in truths]), 1
            )
        ],
    }
    coco.createIndex()
    reference = COCOeval(coco, coco.loadRes(rows(found)), "bbox")
    reference.evaluate()
    reference.accumulate()
    reference.summarize()
    averages = score(truths, found).averages()
    assert [averages["map50_95"], averages["map50"]] == pytest.approx(reference.stats[:2])


@given(st.integers(0, 10**6), st.floats(0, 1))
def test_every_object_and_detection_is_counted_once(seed, threshold):
    truths, found = random_images(seed)
    counts = score(truths, found).counts(threshold)
    assert counts.tp + counts.fn == sum(len(truth.names) for truth in truths)
    assert counts.tp + counts.fp == sum(len(image.above(threshold)) for image in found)


def test_voc07_takes_eleven_points():
    truth = true_mugs(HERE, THERE)
    found = mugs((HERE, 0.9), (ELSEWHERE, 0.8), (THERE, 0.7))
    assert score([truth], [found]).averages()["map50_voc07"] == pytest.approx((6 + 5 * 2 / 3) / 11)


@pytest.mark.parametrize("found", [mugs((HERE, 0.8)), mugs((HERE, 0.8), (THERE, 0.9))])
def test_a_difficult_object_is_neither_required_nor_wrong(found):
    scores = score([true_mugs(HERE, THERE, difficult=[THERE])], [found])
    assert scores.counts(0.5) == Counts(1, 0, 0)
    assert scores.averages()["map50"] == pytest.approx(1)


def test_nothing_found_and_nothing_to_find():
    assert score([true_mugs(HERE)], [Detections()]).summary(0.5)["map50"] == 0
    assert score([GroundTruth()], [mugs((HERE, 0.9))]).summary(0.5)["map50"] is None
    assert score([GroundTruth()], [Detections()]).counts(0.5) == Counts()


@pytest.mark.parametrize(("alarm", "hit"), [(0.1, 0.4), (0.6, 0.9)])
def test_the_threshold_lies_well_between_alarms_and_hits(alarm, hit):
    scores = score([true_mugs(HERE)] * 9, [mugs((HERE, hit), (THERE, alarm))] * 9)
    assert choose_threshold(scores) == pytest.approx((alarm + hit) / 2, abs=0.03)


def test_expected_class():
    found = [mugs((HERE, 1), (THERE, 1)), Detections(), Detections([HERE], [1], ["pen"])]
    assert count_expected("mug", found) == {"mug": Counts(1, 1, 2), "pen": Counts(0, 1, 0)}


def test_an_object_that_may_stand_unlabelled_is_no_false_alarm():
    truth = GroundTruth([0, 0, 10, 10], ["mug"], exhaustive=frozenset(["mug"]))
    boxes = [[50, 50, 60, 60], [0, 0, 10, 10], [70, 70, 80, 80]]
    found = Detections(boxes, [0.9] * 3, ["jar", "jar", "mug"])
    assert score([truth], [found]).counts(0.5).fp == 2
    assert score([replace(truth, exhaustive=None)], [found]).counts(0.5).fp == 3
