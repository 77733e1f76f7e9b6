"""Training crops: collages of objects, their surroundings, and pictures that show none of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from roomsight_core.augment.clutter import clutter, paste
from roomsight_core.augment.cutouts import Cutouts, lay
from roomsight_core.augment.transforms import GONE, WHOLE, affine, relight, shade, warp, warp_boxes
from roomsight_core.datasets.examples import Example, TrainingData
from roomsight_core.types import boxes

CLUTTER_PICTURES = 300
EMPTY_SHARE = 0.12  # of tiles: clutter or background alone
EMPTY_SHARE_WITH_BACKGROUNDS = 0.3  # real rooms are worth more of the time than clutter is
ANYWHERE_SHARE = 0.1  # of the others: any part of a photo, not an object in it
DECOY_SHARE = 0.6  # of tiles: given a stranger of the objects' size, where there is room
UNCUT_SHARE, UNCUT_SHARE_WITH_CUTOUTS = 0.1, 0.3  # of tiles that are large enough to be cut in two
PLACES_TRIED, MAX_COVERED = 8, 0.1  # for a pasted thing; of any box that it may hide
# With collected objects, most are pasted, and photos serve more to show the room.
EMPTY_SHARE_WITH_CUTOUTS, ANYWHERE_SHARE_WITH_CUTOUTS = 0.5, 0.6
CUTOUT_ROOM = 55  # pixels: there is a cut-out for each square of this side
UNPASTED_SHARE = 0.25  # of tiles: otherwise the room would never be seen whole
MAX_CUTOUTS = 24  # in a tile
CLOSE_UP_ROOM = 256  # pixels: in a larger tile, the first cut-out takes half of it or more
CUTOUT_TURN_SHARE, STRANGER_SHARE = 0.15, 0.25  # of cut-outs: turned; filled with clutter
OPEN = -2  # labels from here down mark regions with partial labels
TILT = 0.04  # radians; more would loosen the boxes

Tile = tuple[int, int, int, int]


class Variety(NamedTuple):
    zoom: tuple[float, float]
    """Times an object's size at the network's input."""
    turned: float
    """The share of photos that get a random quarter turn."""
    mirrored: float
    """And that are mirrored."""
    shaded: float
    """Of crops, that get a shadow or glare."""
    cut_out: float
    """Of objects, that are shown with only a margin of their photo, over clutter."""


STRONG = Variety((0.6, 1.4), turned=0.5, mirrored=0.5, shaded=0.3, cut_out=0.3)
MILD = Variety((0.75, 1.3), turned=0.15, mirrored=0, shaded=0.1, cut_out=0.1)


class Collages:
    """Square crops in which objects have about their size at the network's input."""

    def __init__(self, data: TrainingData, long_side: int, seed: int) -> None:
        self.data, self.long_side, self.variety = data, long_side, STRONG
        self.clutter, self.decoys = clutter(np.random.default_rng(seed), CLUTTER_PICTURES)
        self.empty_share = EMPTY_SHARE_WITH_BACKGROUNDS if data.backgrounds else EMPTY_SHARE
        self.objects = [
            (example, row)
            for example in data.examples
            for row in np.flatnonzero(~example.truth.difficult)
        ]
        names = [example.truth.names[row] for example, row in self.objects]
        counts = Counter(names)
        # Halfway between every object and every class being equally likely.
        self.odds = np.cumsum([counts[name] ** -0.5 for name in names])
        self.labels = {name: index for index, name in enumerate(data.classes)}
        self.cutouts = Cutouts(data.examples)
        kinds = {kind for each in data.examples if (kind := each.truth.exhaustive) is not None}
        self._kinds = {kind: index for index, kind in enumerate(sorted(kinds, key=sorted))}
        self.open_classes = np.array(
            [[name not in kind for name in data.classes] for kind in self._kinds], np.float32
        )
        """Row `OPEN - label` has 1 for each class that may be unlabelled in such a region."""
        if self.cutouts:
            self.empty_share = EMPTY_SHARE_WITH_CUTOUTS

    def draw(self, rng: np.random.Generator, canvas: np.ndarray, tile_side: float) -> np.ndarray:
        """Fill `canvas`. Returns rows of x1, y1, x2, y2 and class, which is -1 for "ignore",
        and `OPEN` or below for a region of `open_classes`."""
        rows = [np.zeros((0, 5), np.float32)]
        whole = 0, 0, len(canvas), len(canvas)
        uncut = UNCUT_SHARE_WITH_CUTOUTS if self.cutouts else UNCUT_SHARE
        for left, top, right, bottom in _tiles(rng, whole, tile_side, uncut):
            tile = canvas[top:bottom, left:right]
            if rng.random() < self.empty_share:
                seen = rows[0]
                self._draw_empty(rng, tile)
            else:
                seen = self._draw_photo(rng, tile)
            if self.cutouts and rng.random() >= UNPASTED_SHARE:
                seen = self._draw_cutouts(rng, tile, seen)
            if rng.random() < DECOY_SHARE:
                self._draw_decoy(rng, tile, seen[seen[:, 4] > OPEN, :4])
            rows.append(seen + np.array([left, top, left, top, 0]))
        if rng.random() < 0.2:
            cv2.GaussianBlur(canvas, (5, 5), rng.uniform(0.4, 1.2), dst=canvas)
        if rng.random() < self.variety.shaded:
            shade(rng, canvas)
        relight(rng, canvas)
        return np.concatenate(rows, dtype=np.float32)

    def vary(
        self, rng: np.random.Generator, crop: np.ndarray, rows: np.ndarray, canvas: np.ndarray
    ) -> np.ndarray:
        """Fill `canvas` with an earlier crop, turned and lit anew. Returns its rows."""
        middle = np.full(2, len(canvas) / 2)
        mapping = affine(self._turn(rng, 0, self.variety.turned), middle, middle)
        warp(crop, mapping, canvas, cv2.BORDER_REFLECT, cv2.INTER_NEAREST)
        relight(rng, canvas)
        return np.column_stack([boxes.transform(rows[:, :4], mapping), rows[:, 4]])

    def _draw_empty(self, rng: np.random.Generator, tile: np.ndarray) -> None:
        real = self.data.backgrounds and rng.random() < 0.85
        pool = self.data.backgrounds if real else self.clutter
        example = pool[rng.integers(len(pool))]
        size = np.array([example.width, example.height])
        linear = self._distortion(rng, example) * rng.uniform(0.9, 1.4)
        reach = np.minimum(np.abs(np.linalg.inv(linear)) @ tile.shape[1::-1], size) / 2
        mapping = affine(linear, rng.uniform(reach, size - reach), np.array(tile.shape[1::-1]) / 2)
        warp(example.frame.rgb, mapping, tile, cv2.BORDER_REFLECT)

    def _pick(self, rng: np.random.Generator) -> tuple[Example, np.ndarray]:
        example, row = self.objects[np.searchsorted(self.odds, rng.random() * self.odds[-1])]
        return example, example.truth.boxes[row]

    def _draw_decoy(self, rng: np.random.Generator, tile: np.ndarray, taken: np.ndarray) -> None:
        """Otherwise, anything that stands out from the objects' surroundings would be an object."""
        example, box = self._pick(rng)
        extent = np.abs(self._distortion(rng, example)) @ (box[2:] - box[:2]) * rng.uniform(0.5, 1)
        extent *= rng.uniform(0.2, 1) if self.cutouts else 1
        middles = rng.uniform(0.1, 0.9, (PLACES_TRIED, 2)) * tile.shape[1::-1]
        free = _free(np.hstack([middles - extent.max() / 2, middles + extent.max() / 2]), taken)
        if len(free):
            paste(rng, tile, self.decoys[rng.integers(len(self.decoys))], middles[free[0]], extent)

    def _draw_cutouts(
        self, rng: np.random.Generator, tile: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        """Some are only an object's shape, filled with a stranger: pasting must give no clue."""
        room = np.array(tile.shape[1::-1])
        for number in range(min(MAX_CUTOUTS, rng.poisson(room.prod() / CUTOUT_ROOM**2))):
            turn = self._turn(rng, rng.normal(0, 2 * TILT), CUTOUT_TURN_SHARE)
            name, picture = self.cutouts.pick(
                rng, turn, 0.9 * room.min(), close_up=not number and room.min() > CLOSE_UP_ROOM
            )
            size = np.array(picture.shape[1::-1])
            corners = (rng.random((PLACES_TRIED, 2)) * np.maximum(room - 0.85 * size, 0)).astype(
                int
            )
            free = _free(np.hstack([corners, corners + size]), rows[rows[:, 4] > OPEN, :4])
            if not len(free):
                continue
            if stranger := rng.random() < STRANGER_SHARE:
                picture[..., :3] = self._stranger(rng, size)
            else:
                picture[..., :3] = cv2.convertScaleAbs(
                    picture[..., :3], alpha=rng.uniform(0.75, 1.15)
                )
            box = lay(picture, tile, corners[free[0]])
            if not stranger and (box[2:] > box[:2]).all():
                rows = np.vstack([rows, [*box, self.labels[name]]])
        return rows

    def _stranger(self, rng: np.random.Generator, size: np.ndarray) -> np.ndarray:
        """A generated surface, or else a piece of the user's room."""
        if not self.data.backgrounds or rng.random() < 0.5:
            return cv2.resize(self.decoys[rng.integers(len(self.decoys))], size.tolist())
        piece = np.empty((*size[::-1], 3), np.uint8)
        self._draw_empty(rng, piece)
        return piece

    def _draw_photo(self, rng: np.random.Generator, tile: np.ndarray) -> np.ndarray:
        room = np.array(tile.shape[1::-1])
        anywhere = rng.random() < (ANYWHERE_SHARE_WITH_CUTOUTS if self.cutouts else ANYWHERE_SHARE)
        if anywhere:
            example = self.data.examples[rng.integers(len(self.data.examples))]
            box = np.tile(rng.uniform(0, [example.width, example.height]), 2)
        else:
            example, box = self._pick(rng)
        linear = self._distortion(rng, example)
        extent = np.abs(linear) @ (box[2:] - box[:2])
        if (overflow := (extent / room).max()) > 1.15:
            linear, extent = linear / overflow, extent / overflow
        place = room / 2 + rng.uniform(-0.5, 0.5, 2) * (np.abs(room - extent) + 0.15 * extent)
        mapping = affine(linear, (box[:2] + box[2:]) / 2, place)
        window = np.array([0, 0, *room])
        if not anywhere and rng.random() < self.variety.cut_out:
            reach = (0.5 + rng.uniform(0.03, 0.4, (2, 2))) * extent + 2
            window = np.clip([place - reach[0], place + reach[1]], 0, room).astype(int).ravel()
        shifted = mapping - [[0, 0, window[0]], [0, 0, window[1]]]
        target = tile[window[1] : window[3], window[0] : window[2]]
        whole = np.array([[0, 0, *room]], np.float32)
        source = boxes.transform(whole, cv2.invertAffineTransform(mapping))[0]
        inside = min(*source[:2], *([example.width, example.height] - source[2:])) >= 1
        if not inside or target.shape != tile.shape:
            self._draw_empty(rng, tile)
        if target.size:
            warp(example.frame.rgb, shifted, target)
        return self._visible(example, mapping, window)

    def _distortion(self, rng: np.random.Generator, example: Example) -> np.ndarray:
        zoom = (
            np.exp(rng.uniform(*np.log(self.variety.zoom)))
            * self.long_side
            / max(example.width, example.height)
        )
        stretch = np.exp(rng.normal(0, 0.07))
        return (
            zoom
            * self._turn(rng, rng.normal(0, TILT), self.variety.turned)
            * [stretch, 1 / stretch]
        )

    def _turn(self, rng: np.random.Generator, angle: float, share: float) -> np.ndarray:
        mirror = 1
        if not self.data.upright:
            mirror = -1 if rng.random() < self.variety.mirrored else 1
            angle += np.pi / 2 * rng.integers(4) * (rng.random() < share)
        cos, sin = np.cos(angle), np.sin(angle)
        return np.array([[cos, -sin], [sin, cos]]) * [mirror, 1]

    def _visible(self, example: Example, mapping: np.ndarray, window: np.ndarray) -> np.ndarray:
        truth = example.truth
        seen, share = warp_boxes(truth.boxes, mapping, window)
        labels = np.array([self.labels[name] for name in truth.names])
        labels = np.where((share >= WHOLE) & ~truth.difficult, labels, -1)
        rows = np.column_stack([seen, labels])[share > GONE]
        if truth.exhaustive is not None:
            rows = np.vstack([rows, [*window, OPEN - self._kinds[truth.exhaustive]]])
        return rows


def _free(places: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """The positions of the places that cover little of any box taken."""
    overlaps, own, theirs = boxes.box_iou(places, taken), boxes.areas(places), boxes.areas(taken)
    shared = overlaps * (own[:, None] + theirs) / (1 + overlaps)
    return np.flatnonzero((shared <= MAX_COVERED * theirs).all(1))


def _tiles(rng: np.random.Generator, tile: Tile, least: float, uncut: float) -> Iterator[Tile]:
    """Cut at random into tiles of at least `least` a side."""
    left, top, right, bottom = tile
    width, height = right - left, bottom - top
    if max(width, height) < 2 * least or rng.random() < uncut:
        yield tile
        return
    cut = int(rng.uniform(least, max(width, height) - least))
    if width + rng.random() - 0.5 > height:
        halves = (left, top, left + cut, bottom), (left + cut, top, right, bottom)
    else:
        halves = (left, top, right, top + cut), (left, top + cut, right, bottom)
    for half in halves:
        yield from _tiles(rng, half, least, uncut)
