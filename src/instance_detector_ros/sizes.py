"""Each object's size in metres, which rules out things of the wrong size."""

from __future__ import annotations

import statistics
from collections import defaultdict

import numpy as np

from roomsight_core.types.detections import Detections

SIZE_RANGE = (0.25, 2.0)  # of the known size: most of an object may be hidden, but it never grows
SIGHTINGS = 5  # from which a size is learnt, if it was not taught
MIN_SCORE = 0.6  # of those


def diagonals(boxes_3d: np.ndarray) -> np.ndarray:
    """Across the picture, which turning an object in it does not change much."""
    return np.hypot(boxes_3d[:, 3], boxes_3d[:, 4])


class SizeFilter:
    def __init__(self, taught: dict[str, float]) -> None:
        self._known = dict(taught)
        self._seen: dict[str, list[float]] = defaultdict(list)

    def plausible(self, found: Detections, boxes_3d: np.ndarray) -> np.ndarray:
        """A mask of the detections, best first. One with no depth passes."""
        sizes = diagonals(boxes_3d)
        for name in set(found.names) - self._known.keys():
            best = found.names.index(name)
            if found.scores[best] >= MIN_SCORE and np.isfinite(sizes[best]):
                self._seen[name].append(float(sizes[best]))
            if len(self._seen[name]) == SIGHTINGS:
                self._known[name] = statistics.median(self._seen.pop(name))
        ratios = sizes / [self._known.get(name, np.nan) for name in found.names]
        return ~((ratios < SIZE_RANGE[0]) | (ratios > SIZE_RANGE[1]))
