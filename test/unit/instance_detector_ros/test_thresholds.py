import numpy as np
import pytest

from instance_detector_ros.search import Found
from instance_detector_ros.teaching.thresholds import class_thresholds


def judged(label, score, right):
    return Found(np.zeros(4), score, label, np.ones((1, 1))), right


def test_each_class_has_its_own_above_its_false_detections():
    seen = [judged(0, 0.6, True), judged(1, 0.6, True), judged(1, 0.45, False)]
    first, second = class_thresholds(seen, [0, 0])
    assert first < 0.45 < second < 0.6


def test_rejections_raise_only_their_own_class_and_only_so_far():
    seen = [judged(label, 0.6, True) for label in range(3)]
    none, one, many = class_thresholds(seen, [0, 1, 100])
    assert none < one < many == pytest.approx(1.12 * none, abs=1e-3)
