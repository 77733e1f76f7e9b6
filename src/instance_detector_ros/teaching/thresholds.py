"""Each class's threshold, from how it scores in its own photos."""

from __future__ import annotations

import numpy as np

from instance_detector_ros.search import Found

OWN_SHARE = 0.55  # of an object's score in its own photos: what it may fall to elsewhere
USUAL = (0.28, 0.38)  # the range of that, as raw scores
HEADROOM, HIGHEST = 0.02, 0.55  # over a class's worst false detection; and the limit of that
RISE, MAX_RISES = 0.03, 4  # for each rejected detection, which shows that there are more like it


def class_thresholds(judged: list[tuple[Found, bool]], rejections: list[int]) -> list[float]:
    """From detections that are known to be right or false. A small, plain object scores less than
    a large, printed one, and so do the things that are taken for it. `rejections` has a count for
    each class."""
    thresholds = []
    for label, count in enumerate(rejections):
        right, false = (
            [each.score for each, verdict in judged if (each.label, verdict) == (label, wanted)]
            for wanted in (True, False)
        )
        usual = np.clip(OWN_SHARE * np.median(right or [0]), *USUAL)
        usual *= 1 + RISE * min(count, MAX_RISES)
        thresholds.append(round(float(np.clip(max([0, *false]) + HEADROOM, usual, HIGHEST)), 3))
    return thresholds
