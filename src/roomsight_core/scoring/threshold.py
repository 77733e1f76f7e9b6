"""Choosing the score above which a detection is reported."""

from __future__ import annotations

import numpy as np

from roomsight_core.scoring.scores import Scores

CANDIDATES = np.arange(10, 96) / 100
BLUR = 0.04


def choose_threshold(scores: Scores) -> float:
    """The best F1, with every score blurred a little.

    On a small validation set F1 is flat between the best false alarm and the worst hit, and has
    chance peaks; the blur picks the middle of the widest good stretch.
    """

    def passing(values: list[np.ndarray]) -> np.ndarray:
        margins = (np.concatenate(values)[:, None] - CANDIDATES) / BLUR
        return (1 / (1 + np.exp(-margins))).sum(0)

    classes = scores.classes.values()
    hits = passing([each.hits for each in classes])
    false_alarms = passing([each.false_alarms for each in classes])
    f1 = 2 * hits / (hits + false_alarms + sum(each.objects for each in classes))
    return float(CANDIDATES[f1.argmax()]) if f1.any() else 0.5
