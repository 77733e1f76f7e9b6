"""Finding an object by its appearance alone: in another photo, or after it has been lost."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from drone_collector_ros.labelling.instance_mask import InstanceMask
from drone_collector_ros.labelling.propagation import mask_in_box
from roomsight_core.pretrained.sam import Sam
from roomsight_core.types.boxes import iou
from roomsight_core.types.detections import Detections

Search = Callable[[np.ndarray], Detections]
"""From a picture to where the object may be, best first. A score of 0.5 is a detection."""
Learner = Callable[[Sequence[tuple[np.ndarray, np.ndarray]]], Search]
"""It is given pictures, each with the object's mask."""

MAX_VIEWS = 16  # that are kept to learn from
MIN_SCORE = 0.5
RIVAL = 0.85  # of the best score: another thing that scores this much may be the object
MIN_FIT = 0.5  # IoU of the mask's box with the detection


class Refinder:
    """It learns only when it is first asked, and again as its views multiply."""

    def __init__(self, sam: Sam, learn: Learner | None) -> None:
        self._sam, self._learn = sam, learn
        self._views: list[InstanceMask] = []
        self._count = self._learnt = 0
        self._search: Search | None = None

    @property
    def has_learnt(self) -> bool:
        return self._search is not None

    def remember(self, instance: InstanceMask) -> None:
        self._count += 1
        kept = self._views if len(self._views) < MAX_VIEWS else self._views[::2]
        self._views = [*kept, instance]

    def find(self, rgb: np.ndarray) -> InstanceMask | None:
        if not (self._views and self._learn):
            return None
        growth = 2 if self._learnt < MAX_VIEWS // 2 else 4
        if not self._search or self._count > growth * self._learnt:
            self._search = self._learn([(each.rgb, each.mask) for each in self._views])
            self._learnt = self._count
        found = self._search(rgb).above(MIN_SCORE)
        if not found or (found.scores[1:] > RIVAL * found.scores[0]).any():
            return None
        instance = mask_in_box(self._sam, rgb, found.boxes[0])
        return instance if iou(instance.box, found.boxes[0]) >= MIN_FIT else None
