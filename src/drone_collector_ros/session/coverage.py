"""From where each object has been photographed."""

from __future__ import annotations

import numpy as np

SECTORS = 12  # of 30 degrees
RINGS = (0.3, 0.15)  # the box's share of the picture that parts near, middle and far


class Coverage:
    """Counts by ring and sector. Sector 0 is the first view, and they go round clockwise."""

    def __init__(self) -> None:
        self._counts: dict[str, np.ndarray] = {}
        self._first: dict[str, float] = {}

    def add(self, name: str, heading: float | None, fill: float) -> None:
        """A camera that does not know its `heading` has one sector."""
        sectors = 1 if heading is None else SECTORS
        counts = self._counts.setdefault(name, np.zeros((len(RINGS) + 1, sectors), int))
        sectors = counts.shape[1]
        turned = (heading or 0) - self._first.setdefault(name, heading or 0)
        counts[sum(fill < ring for ring in RINGS), round(turned / 360 * sectors) % sectors] += 1

    def counts(self) -> dict[str, list[list[int]]]:
        return {name: each.tolist() for name, each in self._counts.items()}
