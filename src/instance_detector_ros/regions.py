"""From a class's presence in each patch to the regions that may be objects."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from roomsight_core.types.boxes import mask_box

CELLS = 4  # a side of a patch, after upsampling
MIN_PEAK = 0.01  # real objects score far lower than pasted ones, so even weak peaks get a look
EXTENT = 0.4  # of its peak: where a region ends
GAP = 5  # cells: parts that are nearer than this belong to one object
SURE_AREA = 3.0  # patches: a smaller region is trusted less
MAX_REGIONS = 12  # of one class


class Region(NamedTuple):
    box: np.ndarray
    """In fractions of the picture."""
    score: float
    label: int
    mask: np.ndarray
    """Over the box, in cells."""


def regions(presence: np.ndarray) -> Iterator[Region]:
    """For rows x columns x classes. A region takes all of its box, so one object gives one."""
    rows, columns, _ = presence.shape
    size = CELLS * columns, CELLS * rows
    for label in np.flatnonzero(presence.max((0, 1)) > MIN_PEAK).tolist():
        fine = cv2.resize(presence[..., label], size, interpolation=cv2.INTER_CUBIC).clip(0, 1)
        smooth, taken = cv2.GaussianBlur(fine, (0, 0), CELLS / 2), np.zeros_like(fine)
        for _ in range(MAX_REGIONS):
            _, peak, _, (x, y) = cv2.minMaxLoc(smooth)
            if peak < MIN_PEAK:
                break
            above = fine > EXTENT * peak
            above[y, x] = True
            _, parts = cv2.connectedComponents(
                cv2.dilate(above.view(np.uint8), np.ones((GAP, GAP), np.uint8))
            )
            inside = above & (parts == parts[y, x])
            box, values = mask_box(inside.view(np.uint8)), fine[inside]
            trust = 1 - math.exp(-math.sqrt(values.sum() / CELLS**2 / SURE_AREA))
            x1, y1, x2, y2 = box
            # What is far weaker than a region that it touches is only that one's halo.
            if peak > EXTENT * taken[max(0, y1 - 1) : y2 + 1, max(0, x1 - 1) : x2 + 1].max():
                score = float(values.mean() * trust)
                yield Region(box / (size * 2), score, label, inside[y1:y2, x1:x2])
            x1, y1, x2, y2 = np.maximum(box + np.array([-1, -1, 1, 1]) * (CELLS - 1), 0)
            fine[y1:y2, x1:x2] = smooth[y1:y2, x1:x2] = 0
            np.maximum(taken[y1:y2, x1:x2], peak, out=taken[y1:y2, x1:x2])
