"""Scoring by label alone, for a recording with one known object in every frame and no boxes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from roomsight_core.scoring.scores import Counts
from roomsight_core.types.detections import Detections


def count_expected(name: str, found: Sequence[Detections]) -> dict[str, Counts]:
    """A frame's first detection of `name` is right; every other detection is a false positive."""
    true_positives = sum(name in frame.names for frame in found)
    totals = Counter(other for frame in found for other in frame.names)
    counts = {other: Counts(fp=total) for other, total in sorted(totals.items())}
    return counts | {
        name: Counts(true_positives, totals[name] - true_positives, len(found) - true_positives)
    }
