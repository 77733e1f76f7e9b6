"""From where each object has been photographed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from drone_collector_ros.store.review import Listed

SECTORS = 12  # of 30 degrees
RINGS = (0.3, 0.15)  # the box's share of the picture that parts near, middle and far


def coverage(listed: Iterable[Listed]) -> dict[str, list[list[int]]]:
    """Each object's counts by ring and sector. Sector 0 is its first view, and they go round
    clockwise. An object that no drone has seen has one sector."""
    views, spelling = defaultdict(list), dict[str, str]()
    for sample in listed:
        for name, (x1, y1, x2, y2), *_ in sample.labels:
            fill = max((x2 - x1) / sample.size[0], (y2 - y1) / sample.size[1])
            views[spelling.setdefault(name.casefold(), name)].append(
                (sum(fill < ring for ring in RINGS), sample.heading)
            )
    dials = {}
    for name, seen in views.items():
        first = next((heading for _, heading in seen if heading is not None), None)
        sectors = 1 if first is None else SECTORS
        dials[name] = [[0] * sectors for _ in range(len(RINGS) + 1)]
        for ring, heading in seen:
            turned = 0 if heading is None or first is None else heading - first
            dials[name][ring][round(turned / 360 * sectors) % sectors] += 1
    return dials
