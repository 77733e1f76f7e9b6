"""One picture's detections, moved through later frames by their appearance."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import cv2
import numpy as np

from roomsight_core.motion.patch import INNER, SIDE, Pyramid
from roomsight_core.motion.scene_motion import scene_shift
from roomsight_core.types.boxes import areas, as_boxes, box_iou, clip
from roomsight_core.types.detections import Detections

MARGIN = 2  # half-size patch pixels around a box: a plain object is known by its outline
MIN_CORRELATION = 0.6
MAX_CHANGE, NOISE = 0.75, 10  # of the object's own contrast, and grey levels more
ADAPTATION = 0.08  # of the template, taken from each frame in which it is found
MIN_COLOUR_SHARE = 0.55  # of the box's first colours that must still be in it
SAME_THING, OLDER_WORTH = 0.2, 0.8  # IoU; of its score, beside a newer box of its name
MAX_CARRIED = 24  # of a pass's detections, best first: each costs about 0.2 ms a frame
_EDGE, _BOX = (SIDE - INNER) // 4 - MARGIN, INNER // 2
_INSIDE = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]


def _patch(frame: Pyramid, centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    return cv2.resize(frame.patch(centre, size), None, fx=0.5, fy=0.5)


def _colours(inside: np.ndarray) -> np.ndarray:
    """A coarse histogram that sums to 1."""
    counts = cv2.calcHist([inside], [0, 1, 2], None, [4] * 3, [0, 256] * 3)
    return counts / counts.sum()


class _CarriedBox:
    """Its template follows the object as it turns. Its colours are never updated, so it cannot
    drift onto whatever comes to hide the object."""

    def __init__(self, frame: Pyramid, box: np.ndarray) -> None:
        self.centre, self.size = (box[:2] + box[2:]) / 2, np.maximum(box[2:] - box[:2], 1)
        self.visible, self._speed = True, np.zeros(2)
        self._template = _patch(frame, self.centre, self.size)[_EDGE:-_EDGE, _EDGE:-_EDGE].copy()
        self._colours = _colours(self._template[_INSIDE])
        contrast = self._template[_INSIDE].std((0, 1)).mean()
        self._tolerance = MAX_CHANGE * contrast + NOISE

    def _find(self, frame: Pyramid, near: np.ndarray) -> np.ndarray | None:
        patch = _patch(frame, near, self.size)
        response = cv2.matchTemplate(patch, self._template, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(response)
        # Correlation alone would pass the surroundings of an object that has gone.
        inside = patch[y + MARGIN :, x + MARGIN :][:_BOX, :_BOX]
        change = cv2.absdiff(inside, self._template[_INSIDE]).mean()
        if best < MIN_CORRELATION or change > self._tolerance:
            return None
        if np.minimum(_colours(inside), self._colours).sum() < MIN_COLOUR_SHARE:
            return None
        latest = patch[y:, x:][: len(self._template), : len(self._template)]
        self._template = cv2.addWeighted(self._template, 1 - ADAPTATION, latest, ADAPTATION, 0)
        return near + (np.array([x, y]) - _EDGE) / _BOX * self.size

    def update(self, frame: Pyramid, shift: Callable[[], np.ndarray]) -> None:
        centre = self._find(frame, self.centre + self._speed)
        if centre is None:
            centre = self._find(frame, self.centre + shift())
        self.visible = centre is not None
        self._speed = shift() if centre is None else centre - self.centre
        self.centre = self.centre + self._speed


class CarriedBoxes:
    """An object that no longer looks as it did is left out, until it does again."""

    def __init__(self, frame: Pyramid, found: Detections) -> None:
        self._frame, self._found = frame, found[:MAX_CARRIED]
        self._boxes = [_CarriedBox(frame, box) for box in self._found.boxes]

    def _corners(self) -> np.ndarray:
        return as_boxes([np.r_[b.centre - b.size / 2, b.centre + b.size / 2] for b in self._boxes])

    def merge(self, newer: CarriedBoxes) -> None:
        """Of two boxes on one thing, the better stays. Both sets must be on the same frame."""
        mine, theirs = self._found, newer._found
        clash = box_iou(newer._corners(), self._corners()) > SAME_THING
        same_name = np.array(theirs.names, object)[:, None] == np.array(mine.names, object)
        worth = mine.scores * [each.visible for each in self._boxes]
        beaten = theirs.scores[:, None] < worth * np.where(same_name, OLDER_WORTH, 1)
        added = np.flatnonzero(~(clash & beaten).any(1))
        kept = np.flatnonzero(~clash[added].any(0))
        found = mine[kept] + theirs[added]
        boxes = [self._boxes[row] for row in kept] + [newer._boxes[row] for row in added]
        order = np.argsort(-found.scores, kind="stable")[:MAX_CARRIED]
        self._found, self._boxes = found[order], [boxes[row] for row in order]

    def update(self, frame: Pyramid) -> Detections:
        if (frame.size != self._frame.size).any():
            self._found, self._boxes = Detections(), []
        shift, self._frame = cache(partial(scene_shift, self._frame, frame)), frame
        for each in self._boxes:
            each.update(frame, shift)
        visible = np.array([each.visible for each in self._boxes], bool)
        inside = clip(self._corners(), *frame.size)
        return self._found.with_boxes(inside)[visible & (areas(inside) > 0)]
