"""Look-alikes near a tracked object."""

from __future__ import annotations

import cv2
import numpy as np

from drone_collector_ros.tracking import colours
from roomsight_core.motion.patch import INNER, SIDE, Pyramid

ZOOM = 2.5  # the patch then reaches three box sizes each way
BOX_SIDE = round(INNER / ZOOM)
MIN_SALIENCE, MIN_SIMILARITY = 0.6, 0.75  # against the object itself
APART, TOUCHING = 1.4, 1.2  # box sizes between the two middles
MIN_EVIDENCE, MAX_EVIDENCE = 4, 30  # looks that found one apart, less those that found none


class DistractorMonitor:
    def __init__(self) -> None:
        self._evidence = 0
        self.touching = False

    @property
    def near(self) -> bool:
        return self._evidence >= MIN_EVIDENCE

    def update(
        self, frame: Pyramid, centre: np.ndarray, size: np.ndarray, model: colours.ColourModel
    ) -> None:
        distance = _distractor_distance(frame, centre, size, model)
        # Only one first seen apart counts: a part of the object may stick out of its box.
        self.touching = self.near and distance is not None and distance < TOUCHING
        if distance is None or distance > APART:
            self._evidence += -1 if distance is None else 2 if self.near else 1
        self._evidence = min(max(self._evidence, 0), MAX_EVIDENCE)


def _distractor_distance(
    frame: Pyramid, centre: np.ndarray, size: np.ndarray, model: colours.ColourModel
) -> float | None:
    """To a patch of the object's colours and about its size, in box sizes."""
    bins = colours.binned(frame.patch(centre, size * ZOOM))
    foreground = model.foreground(bins)
    inner, outer = (cv2.blur(foreground, (n, n)) for n in (BOX_SIDE * 3 // 4, 2 * BOX_SIDE))
    salience = inner - outer
    own = np.s_[SIDE // 2 - BOX_SIDE : SIDE // 2 + BOX_SIDE]
    mine = salience[own, own].max()
    salience[own, own] = 0
    # Beyond the frame's edge the patch is a smear, perhaps of the object itself.
    places = (np.arange(SIDE)[:, None] - SIDE / 2) / BOX_SIDE * size + centre
    within = (places > size / 2) & (places < frame.size - size / 2)
    _, best, _, place = cv2.minMaxLoc(salience * (within[:, 0] & within[:, 1:]))
    reach = BOX_SIDE * 3 // 8
    theirs, ours = (
        colours.histogram(bins[max(0, y - reach) : y + reach, max(0, x - reach) : x + reach])
        for x, y in (place, (SIDE // 2, SIDE // 2))
    )
    if best <= MIN_SALIENCE * mine or colours.similarity(theirs, ours) < MIN_SIMILARITY:
        return None
    return float(np.abs(np.subtract(place, SIDE / 2)).max() / BOX_SIDE)
