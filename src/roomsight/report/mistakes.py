"""Which objects a frame's detections miss, and which of them are false."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from roomsight_core.scoring.scores import judged
from roomsight_core.types.boxes import box_iou
from roomsight_core.types.detections import Detections
from roomsight_core.types.ground_truth import GroundTruth


class Mistakes(NamedTuple):
    missed: GroundTruth
    false: Detections
    right: Detections

    @property
    def total(self) -> int:
        return len(self.missed.names) + len(self.false)


def mistakes(truth: GroundTruth, found: Detections) -> Mistakes:
    """By the scorer's rule: best first, each takes the free object that it overlaps most."""
    found, free, false = judged(truth, found), np.ones(len(truth.names), bool), []
    for row, (overlaps, name) in enumerate(
        zip(box_iou(found.boxes, truth.boxes), found.names, strict=True)
    ):
        fits = free & (overlaps >= 0.5) & np.array([each == name for each in truth.names], bool)
        if fits.any():
            free[(fits * (overlaps + ~truth.difficult)).argmax()] = False
        else:
            false.append(row)
    missed = GroundTruth.of(
        each for each, is_free in zip(truth, free, strict=True) if is_free
    ).required
    return Mistakes(
        missed, found[np.array(false, int)], found[np.delete(np.arange(len(found)), false)]
    )


def label_mistakes(expected: str, found: Detections) -> Mistakes:
    """With no true boxes. A miss has an empty one."""
    right = np.cumsum(found.names == expected) * (found.names == expected) == 1
    missed = GroundTruth() if right.any() else GroundTruth(np.zeros(4), [expected])
    return Mistakes(missed, found[~right], found[right])
