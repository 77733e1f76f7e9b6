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
from drone_collector_ros.tracking.correlation import CELL, CorrelationFilter, peak, spectrum
from drone_collector_ros.tracking.distractors import DistractorMonitor
from drone_collector_ros.tracking.parallax import moving_along
from roomsight_core.motion.patch import BOX, INNER, SIDE, Pyramid
from roomsight_core.motion.scene_motion import scene_shift
from roomsight_core.types.boxes import share_inside

Status = Literal["tracking", "lost", "ambiguous"]

SHAPE_RATE, COLOUR_RATE, BASELINE_RATE = 0.06, 0.01, 0.04  # of learning, a frame
COLOUR_PULL = 0.6  # of the way to a sharp edge of colour
MAX_PULL = np.array([5, 1, 5, 1])  # pixels: turning changes an object's width, hardly its height
FAR = 14  # pixels: an edge beyond this is sought again in a wider patch
MAX_BIAS = 3  # patch pixels between the drawn box and the edge of its colours
ASPECTS, ASPECT_RATE = (0.75, 1.35), 0.003  # of the usual width for its height
ZOOM = 1.05  # the step between the three scales that are tried
# The match of shape and of colour, each as a share of its usual value.
LOST_BELOW, FOUND_ABOVE, LEARN_ABOVE = np.array([[0.35, 0.45], [0.48, 0.75], [0.55, 0.7]])
MIN_IN_VIEW, MIN_EXPECTED_IN_VIEW = 0.6, 0.3  # of the box: to track it, and to search for it
MIN_CONTRAST = 0.35  # below this, colour cannot reveal a distractor
MIN_SIDE = 6  # pixels
MAX_SEARCH, MAX_CARRIED = 3, 1  # box sizes
MAX_UNSEEN = 2  # smeared frames
GOLDEN_ANGLE = 2.4  # radians: it spreads the search evenly


@dataclass(frozen=True)
class TrackState:
    box: np.ndarray
    """Where the object is, or else where it is expected, which may be outside the picture."""
    status: Status
    fresh: bool
    """False while smeared video hides a tracked object."""


@dataclass
class _Appearance:
    shape: CorrelationFilter
    colours: colours.ColourModel
    size: np.ndarray
    lag: np.ndarray
    """From where `shape` puts the object to where colour has moved the box since, in box sizes."""


class Tracker:
    """A lost object is looked for only near where it should be. It becomes `ambiguous`, for good,
    if a look-alike touches it, or was near when it was lost."""

    def __init__(self, frame: Pyramid, box: np.ndarray) -> None:
        self._frame, self._speed = frame, np.zeros(2)
        self._status: Status = "tracking"
        self._centre = self._last_seen = (box[:2] + box[2:]) / 2
        size = np.maximum(box[2:] - box[:2], MIN_SIDE).astype(float)
        patch = frame.patch(self._centre, size)
        bins = colours.binned(patch)
        self._model = _Appearance(
            CorrelationFilter(spectrum(patch)), colours.ColourModel(bins), size, 0 * size
        )
        self._snapshots = deque([deepcopy(self._model)], maxlen=3)
        foreground = self._model.colours.foreground(bins)
        self._inside, self._around = colours.contrast(foreground)
        # Colour finds a smaller box than the tight one around a rounded object.
        self._bias = np.clip(self._edges(foreground)[0], -MAX_BIAS, MAX_BIAS)
        self._baseline_match, self._frame_count, self._lost_frames = 0.6, 0, 0
        self._aspect = size[0] / size[1]
        self._distractors, self._covered, self._smeared_misses = DistractorMonitor(), False, 0

    @property
    def state(self) -> TrackState:
        return TrackState(self._box(self._centre), self._status, not self._smeared_misses)

    def update(self, frame: Pyramid, clean: bool = True) -> TrackState:
        """A frame that is not `clean` may be smeared, so a poor match in it is forgiven a while."""
        before, self._frame = self._frame, frame
        self._frame_count += 1
        if self._status == "tracking":
            self._follow(before, clean)
        if self._status != "tracking":
            self._centre = self._centre + scene_shift(before, frame)
            if self._covered:
                # What covers it may fill the picture, and pass for the camera's motion.
                reach = MAX_CARRIED * self._model.size
                self._centre = self._centre.clip(self._last_seen - reach, self._last_seen + reach)
        if self._status == "lost" and self._in_view(self._centre, MIN_EXPECTED_IN_VIEW):
            self._search()
        return self.state

    def _box(self, centre: np.ndarray) -> np.ndarray:
        return np.concatenate([centre - self._model.size / 2, centre + self._model.size / 2])

    def _in_view(self, centre: np.ndarray, share: float = MIN_IN_VIEW) -> bool:
        return bool(share_inside(self._box(centre)[None], *self._frame.size)[0] >= share)

    def _edges(self, foreground: np.ndarray, zoom: int = 1) -> tuple[np.ndarray, np.ndarray]:
        level = max(0.5, (self._inside + self._around) / 2)
        return colours.edges(foreground, level, zoom)

    def _match(self, near: np.ndarray) -> tuple[float, np.ndarray]:
        """How well the shape matches at the best place, and that place."""
        model = self._model
        patch = self._frame.patch(near, model.size)
        response = model.shape.response(spectrum(patch)) / self._baseline_match
        votes = cv2.blur(model.colours.foreground(colours.binned(patch)), (INNER, INNER))
        shift, cell = peak(response + votes[::CELL, ::CELL])
        return response[cell], near + (shift / INNER + model.lag) * model.size

    def _look(self, near: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The best place, the matches of shape and colour there, and its patch's colour bins."""
        shape, centre = self._match(near)
        bins = colours.binned(self._frame.patch(centre, self._model.size))
        inside, _ = colours.contrast(self._model.colours.foreground(bins))
        colour = (inside - self._around + 0.1) / (max(0, self._inside - self._around) + 0.1)
        return centre, np.array([shape, colour]), bins

    def _follow(self, before: Pyramid, clean: bool) -> None:
        centre, matches, bins = self._look(self._centre + self._speed)
        poor = (matches < LOST_BELOW).any()
        self._smeared_misses = self._smeared_misses + 1 if poor else 0
        if poor and not clean and self._smeared_misses <= MAX_UNSEEN:
            self._speed = np.zeros(2)
            return
        if self._distractors.touching or poor or not self._in_view(centre):
            self._covered = self._in_view(self._centre + 3 * self._speed, 1 - 1e-6)
            self._status = "ambiguous" if self._distractors.near else "lost"
            self._speed, self._lost_frames = np.zeros(2), 0
            # What it learnt last may be partly of whatever now hides the object.
            self._model = deepcopy(self._snapshots[0])
            return
        size = self._model.size
        along = moving_along(before.patch(self._centre, size), self._frame.patch(centre, size))
        self._speed = (self._speed + centre - self._centre) / 2
        self._centre = self._last_seen = centre
        model, foreground = self._model, self._model.colours.foreground(bins)
        if self._frame_count % 3 == 0 and self._inside - self._around > MIN_CONTRAST:
            self._distractors.update(self._frame, centre, model.size, model.colours)
        if (matches > LEARN_ABOVE).all() or (matches[0] > LEARN_ABOVE[0] and along.any()):
            self._resize(np.maximum(foreground, along))
            model.shape.update(spectrum(self._frame.patch(self._centre, model.size)), SHAPE_RATE)
            model.lag *= 1 - SHAPE_RATE
            model.colours.update(bins, COLOUR_RATE, along)
            if self._frame_count % 5 == 0:
                self._snapshots.append(deepcopy(model))
        inside, around = colours.contrast(foreground)
        self._inside += BASELINE_RATE * (inside - self._inside)
        self._around += BASELINE_RATE * (around - self._around)
        self._baseline_match *= 1 + BASELINE_RATE * (matches[0] - 1)

    def _resize(self, foreground: np.ndarray) -> None:
        model = self._model
        smaller, same, larger = (
            model.shape.response(spectrum(self._frame.patch(self._centre, model.size * zoom))).max()
            for zoom in (1 / ZOOM, 1, ZOOM)
        )
        bend = max(2 * same - smaller - larger, 0.02)
        zoom = ZOOM ** (np.clip((larger - smaller) / (2 * bend), -1, 1) / 2)
        moves, falls = self._edges(foreground)
        if (far := np.abs(moves) > FAR).any():
            # A face that turns into view can leave the box on a small part of the object.
            wide = model.colours.foreground(
                colours.binned(self._frame.patch(self._centre, 2 * model.size))
            )
            moves, falls = np.where(far, self._edges(wide, 2), (moves, falls))
        moves = COLOUR_PULL * falls**2 * np.clip(moves - self._bias, -MAX_PULL, MAX_PULL)
        low, high = (BOX + moves - SIDE / 2).reshape(2, 2) / INNER
        model.lag += (low + high) / 2
        self._centre = self._centre + (low + high) / 2 * model.size
        width, height = (high - low) * model.size * zoom
        # Left free, it narrows onto a face that is turning away, or stretches after what passes.
        width = np.clip(width, *(height * self._aspect * np.array(ASPECTS)))
        self._aspect *= (width / height / self._aspect) ** ASPECT_RATE
        model.size = np.clip([width, height], MIN_SIDE, self._frame.size)

    def _search(self) -> None:
        """Where the camera's motion has taken it, where it was last seen, and at one place in
        turn of a widening spiral."""
        self._lost_frames += 1
        reach = min(0.5 + self._lost_frames / 30, MAX_SEARCH) * np.sqrt(
            (self._frame_count % 7 + 1) / 7
        )
        angle = self._frame_count * GOLDEN_ANGLE
        around = self._centre + reach * self._model.size * [np.cos(angle), np.sin(angle)]
        places = self._centre, self._last_seen, around
        centre, matches, _ = self._look(max(map(self._match, places), key=lambda m: m[0])[1])
        if (matches > FOUND_ABOVE).all() and self._in_view(centre):
            self._centre, self._status, self._smeared_misses = centre, "tracking", 0
