"""One object, followed from its drawn box.

Shape says how the object moved since the last frame. Alone, it would follow the face that it
first saw until that turned away; colour draws the box back to the whole object.
"""

from __future__ import annotations

from collections import deque
from copy import deepcopy
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from drone_collector_ros.tracking import colours
from drone_collector_ros.tracking.correlation import CELL, Correlation, peak, spectrum
from drone_collector_ros.tracking.parallax import moving_along
from drone_collector_ros.tracking.patch import BOX, INNER, SIDE, Pyramid
from drone_collector_ros.tracking.scene_motion import scene_shift
from drone_collector_ros.tracking.twins import TwinWatch
from roomsight_core.boxes import share_inside

Status = Literal["tracking", "lost", "ambiguous"]

SHAPE_RATE, COLOUR_RATE, USUAL_RATE = 0.06, 0.01, 0.04  # of learning, a frame
COLOUR_PULL = 0.6  # of the way to a sharp edge of colour
MOST_PULL = np.array([5, 1, 5, 1])  # pixels: turning changes an object's width, hardly its height
FAR = 14  # pixels: an edge beyond this is sought again in a wider patch
MOST_BIAS = 3
ASPECTS, ASPECT_RATE = (0.75, 1.35), 0.003  # of the usual width for its height
ZOOM = 1.05
# The match of shape and of colour, each as a share of its usual value.
LOST_BELOW, FOUND_ABOVE, LEARN_ABOVE = np.array([[0.35, 0.45], [0.48, 0.75], [0.55, 0.7]])
LEAST_IN_VIEW, LEAST_EXPECTED_IN_VIEW = 0.6, 0.3
DECISIVE = 0.35  # the least contrast at which colour can tell of a twin
SMALLEST = 6  # pixels
MOST_SEARCH, MOST_CARRIED = 3, 1  # box sizes
MOST_UNSEEN = 2  # smeared frames
GOLDEN_ANGLE = 2.4


@dataclass(frozen=True)
class Sighting:
    box: np.ndarray
    """Where the object is, or else where it is expected, which may be outside the picture."""
    status: Status
    fresh: bool
    """False while smeared video hides a tracked object."""


@dataclass
class _Appearance:
    shape: Correlation
    colours: colours.Colours
    size: np.ndarray
    lag: np.ndarray
    """From where `shape` puts the object to where colour has moved the box since, in box sizes."""


class Tracker:
    """A lost object is looked for only near where it should be. It becomes `ambiguous`, for good,
    if a look-alike touches it, or was near when it was lost."""

    def __init__(self, frame: Pyramid, box: np.ndarray) -> None:
        self._frame, self._speed = frame, np.zeros(2)
        self._status: Status = "tracking"
        self._middle = self._last_seen = (box[:2] + box[2:]) / 2
        size = np.maximum(box[2:] - box[:2], SMALLEST).astype(float)
        patch = frame.patch(self._middle, size)
        bins = colours.binned(patch)
        self._now = _Appearance(Correlation(spectrum(patch)), colours.Colours(bins), size, 0 * size)
        self._earlier = deque([deepcopy(self._now)], maxlen=3)
        belonging = self._now.colours.belonging(bins)
        self._inside, self._around = colours.contrast(belonging)
        # Colour finds a smaller box than the tight one around a rounded object.
        self._bias = np.clip(self._edges(belonging)[0], -MOST_BIAS, MOST_BIAS)
        self._usual_match, self._turn, self._lost_for = 0.6, 0, 0
        self._aspect = size[0] / size[1]
        self._twins, self._covered, self._unseen = TwinWatch(), False, 0

    @property
    def sighting(self) -> Sighting:
        return Sighting(self._box(self._middle), self._status, not self._unseen)

    def update(self, frame: Pyramid, clean: bool = True) -> Sighting:
        """A frame that is not `clean` may be smeared, so a poor match in it is forgiven a while."""
        before, self._frame = self._frame, frame
        self._turn += 1
        if self._status == "tracking":
            self._follow(before, clean)
        if self._status != "tracking":
            self._middle = self._middle + scene_shift(before, frame)
            if self._covered:
                # What covers it may fill the picture, and pass for the camera's motion.
                reach = MOST_CARRIED * self._now.size
                self._middle = self._middle.clip(self._last_seen - reach, self._last_seen + reach)
        if self._status == "lost" and self._in_view(self._middle, LEAST_EXPECTED_IN_VIEW):
            self._search()
        return self.sighting

    def _box(self, middle: np.ndarray) -> np.ndarray:
        return np.concatenate([middle - self._now.size / 2, middle + self._now.size / 2])

    def _in_view(self, middle: np.ndarray, share: float = LEAST_IN_VIEW) -> bool:
        return bool(share_inside(self._box(middle)[None], *self._frame.size)[0] >= share)

    def _edges(self, belonging: np.ndarray, zoom: int = 1) -> tuple[np.ndarray, np.ndarray]:
        level = max(0.5, (self._inside + self._around) / 2)
        return colours.edges(belonging, level, zoom)

    def _match(self, near: np.ndarray) -> tuple[float, np.ndarray]:
        """How well the shape matches at the best place, and that place."""
        now = self._now
        patch = self._frame.patch(near, now.size)
        response = now.shape.response(spectrum(patch)) / self._usual_match
        votes = cv2.blur(now.colours.belonging(colours.binned(patch)), (INNER, INNER))
        shift, cell = peak(response + votes[::CELL, ::CELL])
        return response[cell], near + (shift / INNER + now.lag) * now.size

    def _look(self, near: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The best place, the matches of shape and colour there, and its patch's colour bins."""
        shape, middle = self._match(near)
        bins = colours.binned(self._frame.patch(middle, self._now.size))
        inside, _ = colours.contrast(self._now.colours.belonging(bins))
        colour = (inside - self._around + 0.1) / (max(0, self._inside - self._around) + 0.1)
        return middle, np.array([shape, colour]), bins

    def _follow(self, before: Pyramid, clean: bool) -> None:
        middle, matches, bins = self._look(self._middle + self._speed)
        poor = (matches < LOST_BELOW).any()
        self._unseen = self._unseen + 1 if poor else 0
        if poor and not clean and self._unseen <= MOST_UNSEEN:
            self._speed = np.zeros(2)
            return
        if self._twins.touching or poor or not self._in_view(middle):
            self._covered = self._in_view(self._middle + 3 * self._speed, 1 - 1e-6)
            self._status = "ambiguous" if self._twins.near else "lost"
            self._speed, self._lost_for = np.zeros(2), 0
            # What it learnt last may be partly of whatever now hides the object.
            self._now = deepcopy(self._earlier[0])
            return
        size = self._now.size
        along = moving_along(before.patch(self._middle, size), self._frame.patch(middle, size))
        self._speed = (self._speed + middle - self._middle) / 2
        self._middle = self._last_seen = middle
        now, belonging = self._now, self._now.colours.belonging(bins)
        if self._turn % 3 == 0 and self._inside - self._around > DECISIVE:
            self._twins.look(self._frame, middle, now.size, now.colours)
        if (matches > LEARN_ABOVE).all() or (matches[0] > LEARN_ABOVE[0] and along.any()):
            self._resize(np.maximum(belonging, along))
            now.shape.learn(spectrum(self._frame.patch(self._middle, now.size)), SHAPE_RATE)
            now.lag *= 1 - SHAPE_RATE
            now.colours.learn(bins, COLOUR_RATE, along)
            if self._turn % 5 == 0:
                self._earlier.append(deepcopy(now))
        inside, around = colours.contrast(belonging)
        self._inside += USUAL_RATE * (inside - self._inside)
        self._around += USUAL_RATE * (around - self._around)
        self._usual_match *= 1 + USUAL_RATE * (matches[0] - 1)

    def _resize(self, belonging: np.ndarray) -> None:
        now = self._now
        smaller, same, larger = (
            now.shape.response(spectrum(self._frame.patch(self._middle, now.size * zoom))).max()
            for zoom in (1 / ZOOM, 1, ZOOM)
        )
        bend = max(2 * same - smaller - larger, 0.02)
        zoom = ZOOM ** (np.clip((larger - smaller) / (2 * bend), -1, 1) / 2)
        moves, falls = self._edges(belonging)
        if (far := np.abs(moves) > FAR).any():
            # A face that turns into view can leave the box on a small part of the object.
            wide = now.colours.belonging(
                colours.binned(self._frame.patch(self._middle, 2 * now.size))
            )
            moves, falls = np.where(far, self._edges(wide, 2), (moves, falls))
        moves = COLOUR_PULL * falls**2 * np.clip(moves - self._bias, -MOST_PULL, MOST_PULL)
        low, high = (BOX + moves - SIDE / 2).reshape(2, 2) / INNER
        now.lag += (low + high) / 2
        self._middle = self._middle + (low + high) / 2 * now.size
        width, height = (high - low) * now.size * zoom
        # Left free, it narrows onto a face that is turning away, or stretches after what passes.
        width = np.clip(width, *(height * self._aspect * np.array(ASPECTS)))
        self._aspect *= (width / height / self._aspect) ** ASPECT_RATE
        now.size = np.clip([width, height], SMALLEST, self._frame.size)

    def _search(self) -> None:
        """Where the camera's motion has taken it, where it was last seen, and at one place in
        turn of a widening spiral."""
        self._lost_for += 1
        reach = min(0.5 + self._lost_for / 30, MOST_SEARCH) * np.sqrt((self._turn % 7 + 1) / 7)
        angle = self._turn * GOLDEN_ANGLE
        around = self._middle + reach * self._now.size * [np.cos(angle), np.sin(angle)]
        places = self._middle, self._last_seen, around
        middle, matches, _ = self._look(max(map(self._match, places), key=lambda m: m[0])[1])
        if (matches > FOUND_ABOVE).all() and self._in_view(middle):
            self._middle, self._status, self._unseen = middle, "tracking", 0
