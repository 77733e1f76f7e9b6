"""One object's masks through a capture's frames.

The segmentation model remembers what the object looks like. The live tracker only says where to
look: how far its box has moved since the object was last seen.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np

from drone_collector_ros.labelling.instance_mask import InstanceMask, crop, window_around
from drone_collector_ros.tracking.colours import similarity
from roomsight_core.pretrained.sam import MEMORIES, ImageEmbedding, MaskPrediction, Memory, Sam
from roomsight_core.types.boxes import centres, iou, share_inside, sizes

CONTEXT, WIDE_CONTEXT = 2.0, 6.0  # box sizes
DRAWN_CONTEXTS = (1.4, CONTEXT)  # tried in turn on a drawn box
DRAWN_FIT = 0.5  # the least IoU of the first mask's box with the drawn one
HISTORY = 5  # recent labels that a new one is held to
MIN_QUALITY, CONFIDENT_QUALITY, DISTRACTOR_QUALITY = 0.7, 0.78, 0.88  # IoU that SAM predicts
WHOLE_QUALITY = 0.9  # with this much, a small mask is of the object seen edge-on
RIVAL_QUALITY = 0.5  # below this, a wide look is not followed up if the near one found something
MIN_SIMILARITY, MIN_SIMILARITY_AFTER_GAP = 0.55, 0.7  # of colours
AREA_RANGE = (0.5, 2.0)  # of the recent areas
REAPPEARED = 0.75  # of them, after a partial view: memory would take a half for the whole
MIN_SHARPNESS = 0.3  # of the recent ones
IN_PLACE, SAME_PLACE = 0.3, 0.55  # IoU with the expected box: with no gap, and after a short one
SHORT_GAP = 3  # frames
MIN_IN_VIEW = 0.25  # of the expected box


@dataclass(frozen=True)
class _Candidate:
    instance: InstanceMask
    view: ImageEmbedding
    prediction: MaskPrediction


@dataclass
class _Step:
    """A frame in which the object was found, and the tracker's box in it."""

    instance: InstanceMask
    hint: np.ndarray
    partial: bool = False
    """Whether so little of the object shows that the rest must be hidden."""
    distractor: bool | None = None
    """Whether it shows a look-alike, if that has been asked."""


def mask_in_box(sam: Sam, rgb: np.ndarray, box: np.ndarray, enough: float = 1) -> InstanceMask:
    """Of SAM's suggestions, the one that best fills the box. No other context is tried once both
    its fit and its quality are above `enough`."""
    options = []
    for context in DRAWN_CONTEXTS:
        view = sam.embed(rgb, window_around(box, context, rgb.shape))
        for prediction in sam.from_box(view, box):
            instance = InstanceMask.from_logits(rgb, view.window, prediction.logits)
            fill = instance.area / max(1, np.prod(instance.box[2:] - instance.box[:2]))
            fit, quality = iou(instance.box, box), prediction.quality
            options.append((2 * fit + quality + fill / 2, min(fit, quality), instance))
        _, sureness, best = max(options, key=lambda option: option[0])
        if sureness > enough:
            break
    return best


class MaskPropagator:
    """Begin with `prompt`, or with `adopt` for labels made earlier."""

    def __init__(self, sam: Sam) -> None:
        self._sam = sam
        self._drawn: Memory | None = None
        self._memories: deque[Memory] = deque(maxlen=MEMORIES)
        self._colours: list[np.ndarray] = []
        self._steps: deque[_Step] = deque(maxlen=HISTORY)
        self.missed = 0

    @property
    def initialized(self) -> bool:
        return self._drawn is not None

    def prompt(self, rgb: np.ndarray, box: np.ndarray) -> InstanceMask | str:
        """The mask that best fills the user's box, or why there is none."""
        best = mask_in_box(self._sam, rgb, box)
        if iou(best.box, box) < DRAWN_FIT:
            return "doubtful"
        self.adopt(best, box)
        return best

    def adopt(self, instance: InstanceMask, hint: np.ndarray) -> None:
        view = self._sam.embed(
            instance.rgb, window_around(instance.box, CONTEXT, instance.rgb.shape)
        )
        prediction = max(
            self._sam.from_box(view, instance.box), key=lambda prediction: prediction.quality
        )
        self._follow(instance, hint)
        self._learn(_Candidate(instance, view, prediction))

    def could_be(self, instance: InstanceMask) -> bool:
        """Unless it has been away a while, a mask that has grown much takes in a hand."""
        return self.missed > SHORT_GAP or not self._overgrown(instance)

    def _overgrown(self, instance: InstanceMask) -> bool:
        largest = max((step.instance.area for step in self._steps), default=np.inf)
        return instance.area >= AREA_RANGE[1] * largest

    def _follow(self, instance: InstanceMask, hint: np.ndarray, partial: bool = False) -> None:
        self._steps.append(_Step(instance, hint, partial))
        self.missed = 0

    def _learn(self, found: _Candidate) -> None:
        mask = crop(found.instance.mask, found.view.window)
        memory = self._sam.encode_memory(found.view, mask, found.prediction)
        if self._drawn is None:
            self._drawn = memory
        else:
            self._memories.appendleft(memory)
        self._colours = [
            *self._colours[:1],
            *self._colours[1:][1 - HISTORY :],
            found.instance.colours,
        ]

    def propagate(self, rgb: np.ndarray, hint: np.ndarray) -> InstanceMask | str:
        """The label, or why there is none."""
        found = self._locate(rgb, hint) if self._drawn else "doubtful"
        if isinstance(found, str):
            self.missed += 1
            return found
        instance = found.instance
        area, sharpness = np.median(
            [(s.instance.area, s.instance.sharpness) for s in self._steps], 0
        )
        emerging = self._steps[-1].partial and found.prediction.quality < WHOLE_QUALITY
        least = REAPPEARED if emerging else AREA_RANGE[0]
        partial = instance.area < least * area
        self._follow(instance, hint, partial)
        if partial or found.prediction.quality < MIN_QUALITY:
            return "doubtful"
        if instance.sharpness < MIN_SHARPNESS * sharpness:
            return "blurred"
        self._learn(found)
        return instance

    def _locate(self, rgb: np.ndarray, hint: np.ndarray) -> _Candidate | str:
        last = self._steps[-1]
        shift = np.diff(centres(np.array([last.hint, hint])), axis=0)
        expected = last.instance.box + np.tile(shift[0], 2)
        if share_inside(expected[None], *rgb.shape[1::-1])[0] < MIN_IN_VIEW:
            return "lost"
        near = self._at_usual_size(expected) if last.partial else expected
        found = self._segment(rgb, near, CONTEXT)
        if not found or found.prediction.quality < CONFIDENT_QUALITY:
            # The tracker may have gone astray, and left only something like the object in view.
            other = self._segment(rgb, near, WIDE_CONTEXT, RIVAL_QUALITY if found else 0)
            # A leap to another place takes confidence: memory would hold on to a wrong one.
            if other and other.prediction.quality < CONFIDENT_QUALITY:
                other = other if iou(other.instance.box, expected) > IN_PLACE else None
            found = max(
                filter(None, [found, other]), key=lambda each: each.prediction.quality, default=None
            )
        # A lost tracker moves with the background, which an orbit leaves behind.
        places = [expected, last.instance.box] if iou(expected, last.instance.box) else [expected]
        fit = max(iou(found.instance.box, place) for place in places) if found else 0
        if not found or (
            found.prediction.quality < MIN_QUALITY
            and not iou(found.instance.box, last.instance.box)
        ):
            return "lost"
        if fit > IN_PLACE and not self.missed:
            return found
        if self._similarity(found.instance) < MIN_SIMILARITY_AFTER_GAP:
            return "lost"
        if self.missed <= SHORT_GAP and fit > SAME_PLACE:
            return found
        # Only appearance identifies it now, and what hid it may have hidden a look-alike first.
        known = [step for step in self._steps if step.distractor is not None]
        steps = [*(known or [self._steps[0]]), last, _Step(found.instance, hint)]
        return "ambiguous" if any(map(self._has_distractor, steps)) else found

    def _has_distractor(self, step: _Step) -> bool:
        """Whether, without the object, something near it would be taken for it."""
        if step.distractor is None:
            mine = step.instance
            other = self._segment(mine.painted_out(), mine.box, WIDE_CONTEXT, MIN_QUALITY)
            step.distractor = bool(
                other
                and other.prediction.quality >= DISTRACTOR_QUALITY
                and other.instance.area > mine.area / 4
                and iou(other.instance.box, mine.box) < IN_PLACE
                and self._similarity(other.instance) >= MIN_SIMILARITY_AFTER_GAP
            )
        return step.distractor

    def _usual_size(self) -> np.ndarray:
        return np.median([sizes(step.instance.box[None])[0] for step in self._steps], 0)

    def _at_usual_size(self, box: np.ndarray) -> np.ndarray:
        """Grown about its middle, where it is smaller."""
        middle, half = centres(box[None])[0], np.maximum(self._usual_size(), box[2:] - box[:2]) / 2
        return np.concatenate([middle - half, middle + half])

    def _similarity(self, instance: InstanceMask) -> float:
        return max(similarity(instance.colours, known) for known in self._colours)

    def _segment(
        self, rgb: np.ndarray, near: np.ndarray, context: float, min_quality: float = 0
    ) -> _Candidate | None:
        """It looks again around what it found, if that was small in the window or cut by it."""
        for _ in range(2):
            found = self._recall(rgb, window_around(near, context, rgb.shape))
            if (
                not found
                or found.prediction.quality < min_quality
                or self._similarity(found.instance) < MIN_SIMILARITY
            ):
                return None
            instance, window = found.instance, found.view.window
            cut = (instance.box == window) & (window != [0, 0, *rgb.shape[1::-1]])
            if context == CONTEXT and not cut.any():
                return None if self._overgrown(instance) else found
            near, context = self._at_usual_size(instance.box), CONTEXT
        return None

    def _recall(self, rgb: np.ndarray, window: np.ndarray) -> _Candidate | None:
        """A good guess of the usual size: the model's others add a hand or a shelf."""
        assert self._drawn
        view, usual = self._sam.embed(rgb, window), self._usual_size()
        options = [
            _Candidate(InstanceMask.from_logits(rgb, window, prediction.logits), view, prediction)
            for prediction in self._sam.from_memory(view, [self._drawn, *self._memories])
            if prediction.presence > 0
        ]

        def merit(found: _Candidate) -> float:
            growth = np.log(sizes(found.instance.box[None])[0] / usual)
            return found.prediction.quality - np.abs(growth).mean()

        return max((each for each in options if each.instance.area), key=merit, default=None)
