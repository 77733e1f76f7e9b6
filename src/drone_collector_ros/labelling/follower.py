"""One object's masks through a capture's frames.

The segmentation model remembers what the object looks like. The live tracker only says where to
look: how far its box has moved since the object was last seen.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from drone_collector_ros.labelling.outline import Outline, part, window_around
from drone_collector_ros.tracking.colours import likeness
from roomsight_core.boxes import centres, overlap, share_inside, sizes

if TYPE_CHECKING:
    from drone_collector_ros.labelling.sam import Guess, Memory, Sam, View

CONTEXT, WIDE_CONTEXT = 2.0, 6.0  # box sizes
DRAWN_CONTEXTS = (1.4, CONTEXT)
DRAWN_FIT = 0.5  # the least IoU of the first mask's box with the drawn one
MEMORIES, HISTORY = 2, 5  # recent labels that the model attends to, and that a new one is held to
LEAST_QUALITY, SURE_QUALITY, TWIN_QUALITY = 0.7, 0.78, 0.88
LEAST_LIKENESS, LEAST_LIKENESS_AFTER_A_GAP = 0.55, 0.7  # of colours
AREA_RANGE = (0.5, 2.0)  # of the recent areas
LEAST_SHARPNESS = 0.3  # of the recent ones
IN_PLACE, SAME_PLACE = 0.3, 0.55  # IoU with the expected box: with no gap, and after a short one
SHORT_GAP = 3  # frames
LEAST_IN_VIEW = 0.25  # of the expected box


@dataclass(frozen=True)
class _Found:
    outline: Outline
    view: View
    guess: Guess


@dataclass
class _Step:
    """A frame in which the object was found, and the tracker's box in it."""

    outline: Outline
    hint: np.ndarray
    twin: bool | None = None
    """Whether it shows a look-alike, if that has been asked."""


class Follower:
    """Begin with `draw`, or with `adopt` for labels made earlier."""

    def __init__(self, sam: Sam) -> None:
        self._sam = sam
        self._drawn: Memory | None = None
        self._memories: deque[Memory] = deque(maxlen=MEMORIES)
        self._colours: list[np.ndarray] = []
        self._steps: deque[_Step] = deque(maxlen=HISTORY)
        self.missed = 0

    @property
    def begun(self) -> bool:
        return self._drawn is not None

    def draw(self, rgb: np.ndarray, box: np.ndarray) -> Outline | str:
        """The mask that best fills the user's box, or why there is none."""
        options = []
        for context in DRAWN_CONTEXTS:
            view = self._sam.view(rgb, window_around(box, context, rgb.shape))
            for guess in self._sam.guesses(view, box):
                outline = Outline.from_logits(rgb, view.window, guess.logits)
                fill = outline.area / max(1, np.prod(outline.box[2:] - outline.box[:2]))
                options.append((2 * overlap(outline.box, box) + guess.quality + fill / 2, outline))
        best = max(options, key=lambda option: option[0])[1]
        if overlap(best.box, box) < DRAWN_FIT:
            return "doubtful"
        self.adopt(best, box)
        return best

    def adopt(self, outline: Outline, hint: np.ndarray) -> None:
        view = self._sam.view(outline.rgb, window_around(outline.box, CONTEXT, outline.rgb.shape))
        guess = max(self._sam.guesses(view, outline.box), key=lambda guess: guess.quality)
        self._follow(outline, hint)
        self._learn(_Found(outline, view, guess))

    def _follow(self, outline: Outline, hint: np.ndarray) -> None:
        self._steps.append(_Step(outline, hint))
        self.missed = 0

    def _learn(self, found: _Found) -> None:
        mask = part(found.outline.mask, found.view.window)
        memory = self._sam.remember(found.view, mask, found.guess)
        if self._drawn is None:
            self._drawn = memory
        else:
            self._memories.appendleft(memory)
        self._colours = [
            *self._colours[:1],
            *self._colours[1:][1 - HISTORY :],
            found.outline.colours,
        ]

    def next(self, rgb: np.ndarray, hint: np.ndarray) -> Outline | str:
        """The label, or why there is none."""
        found = self._locate(rgb, hint) if self._drawn else "doubtful"
        if isinstance(found, str):
            self.missed += 1
            return found
        outline = found.outline
        area, sharpness = np.median([(s.outline.area, s.outline.sharpness) for s in self._steps], 0)
        self._follow(outline, hint)
        if outline.area < AREA_RANGE[0] * area or found.guess.quality < LEAST_QUALITY:
            return "doubtful"
        if outline.sharpness < LEAST_SHARPNESS * sharpness:
            return "blurred"
        self._learn(found)
        return outline

    def _locate(self, rgb: np.ndarray, hint: np.ndarray) -> _Found | str:
        last = self._steps[-1]
        shift = np.diff(centres(np.array([last.hint, hint])), axis=0)
        expected = last.outline.box + np.tile(shift[0], 2)
        if share_inside(expected[None], *rgb.shape[1::-1])[0] < LEAST_IN_VIEW:
            return "lost"
        found = self._segment(rgb, expected, CONTEXT)
        if not found or found.guess.quality < SURE_QUALITY:
            # The tracker may have gone astray, and left only something like the object in view.
            other = self._segment(rgb, expected, WIDE_CONTEXT)
            found = max(
                filter(None, [found, other]), key=lambda each: each.guess.quality, default=None
            )
        # A lost tracker moves with the background, which an orbit leaves behind.
        places = [expected, last.outline.box] if overlap(expected, last.outline.box) else [expected]
        fit = max(overlap(found.outline.box, place) for place in places) if found else 0
        if not found or (
            found.guess.quality < LEAST_QUALITY and not overlap(found.outline.box, last.outline.box)
        ):
            return "lost"
        if fit > IN_PLACE and not self.missed:
            return found
        if self._likeness(found.outline) < LEAST_LIKENESS_AFTER_A_GAP:
            return "lost"
        if self.missed <= SHORT_GAP and fit > SAME_PLACE:
            return found
        # Only its looks say that this is the same object. What hid it may have hidden a twin first.
        known = [step for step in self._steps if step.twin is not None]
        steps = [*(known or [self._steps[0]]), last, _Step(found.outline, hint)]
        return "ambiguous" if any(map(self._shows_twin, steps)) else found

    def _shows_twin(self, step: _Step) -> bool:
        """Whether, without the object, something near it would be taken for it."""
        if step.twin is None:
            mine = step.outline
            other = self._segment(mine.painted_out(), mine.box, WIDE_CONTEXT, LEAST_QUALITY)
            step.twin = bool(
                other
                and other.guess.quality >= TWIN_QUALITY
                and other.outline.area > mine.area / 4
                and overlap(other.outline.box, mine.box) < IN_PLACE
                and self._likeness(other.outline) >= LEAST_LIKENESS_AFTER_A_GAP
            )
        return step.twin

    def _likeness(self, outline: Outline) -> float:
        return max(likeness(outline.colours, known) for known in self._colours)

    def _segment(
        self, rgb: np.ndarray, near: np.ndarray, context: float, least_quality: float = 0
    ) -> _Found | None:
        """It looks again around what it found, if that was small in the window or cut by it."""
        usual = np.median([sizes(step.outline.box[None])[0] for step in self._steps], 0)
        for _ in range(2):
            found = self._recall(rgb, window_around(near, context, rgb.shape), usual)
            if (
                not found
                or found.guess.quality < least_quality
                or self._likeness(found.outline) < LEAST_LIKENESS
            ):
                return None
            outline, window = found.outline, found.view.window
            cut = (outline.box == window) & (window != [0, 0, *rgb.shape[1::-1]])
            if context == CONTEXT and not cut.any():
                fits = outline.area < AREA_RANGE[1] * max(step.outline.area for step in self._steps)
                return found if fits else None
            middle, half = (
                centres(outline.box[None])[0],
                np.maximum(usual, sizes(outline.box[None])[0]) / 2,
            )
            near, context = np.concatenate([middle - half, middle + half]), CONTEXT
        return None

    def _recall(self, rgb: np.ndarray, window: np.ndarray, usual: np.ndarray) -> _Found | None:
        """A good guess of the usual size: the model's others add a hand or a shelf."""
        assert self._drawn
        view = self._sam.view(rgb, window)
        options = [
            _Found(Outline.from_logits(rgb, window, guess.logits), view, guess)
            for guess in self._sam.guesses(view, None, [self._drawn, *self._memories])
            if guess.presence > 0
        ]

        def merit(found: _Found) -> float:
            growth = np.log(sizes(found.outline.box[None])[0] / usual)
            return found.guess.quality - np.abs(growth).mean()

        return max((each for each in options if each.outline.area), key=merit, default=None)
