"""Scoring by label alone, for a recording with one known object in every frame and no boxes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from roomsight_core.detections import Detections
from roomsight_core.scoring.scores import Counts


def count_expected(name: str, found: Sequence[Detections]) -> dict[str, Counts]:
    """A frame's first detection of `name` is right; every other detection is a false positive."""
    hits = sum(name in frame.names for frame in found)
    totals = Counter(other for frame in found for other in frame.names)
    counts = {other: Counts(fp=total) for other, total in sorted(totals.items())}
    return counts | {name: Counts(hits, totals[name] - hits, len(found) - hits)}
