"""Choosing the score above which a detection is reported."""

from __future__ import annotations

import numpy as np

from roomsight_core.scoring.scores import Scores

CANDIDATES = np.arange(10, 96) / 100
BLUR = 0.04  # of a score
FALSE_POSITIVE_COST = 2  # misses: on video, the next frame makes up for a miss


def choose_threshold(scores: Scores) -> float:
    """The best F-measure, with every score blurred a little.

    On a small validation set it is flat between the best false alarm and the worst hit, and has
    chance peaks; the blur picks the middle of the widest good stretch.
    """

    def passing(values: list[np.ndarray]) -> np.ndarray:
        margins = (np.concatenate(values)[:, None] - CANDIDATES) / BLUR
        return (1 / (1 + np.exp(-margins))).sum(0)

    classes = scores.classes.values()
    true_positives = passing([each.true_positives for each in classes])
    false_positives = passing([each.false_positives for each in classes])
    merit = true_positives / (
        FALSE_POSITIVE_COST * (true_positives + false_positives)
        + sum(each.objects for each in classes)
    )
    return float(CANDIDATES[merit.argmax()]) if merit.any() else 0.5
