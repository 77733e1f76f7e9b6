"""Which colours are the object's and which its surroundings'. They outlast a turn of the object."""

from __future__ import annotations

import math

import cv2
import numpy as np

from roomsight_core.motion.patch import BOX, INNER, SIDE

BINS = (6, 20, 20)  # of brightness, and of two ratios of colour, which shade leaves alone
FIRST_SHARE = 0.3  # of the object's colours stay those of the drawn box
MARGIN = 4  # pixels on each side of the box's edge that teach neither
GROWTH_PENALTY = 0.1
STRIP = 8  # pixels on each side of an edge by which it is judged

_INSIDE = np.s_[BOX[1] + MARGIN : BOX[3] - MARGIN, BOX[0] + MARGIN : BOX[2] - MARGIN]
_OUTSIDE = np.ones((SIDE, SIDE), bool)
_OUTSIDE[BOX[1] - MARGIN : BOX[3] + MARGIN, BOX[0] - MARGIN : BOX[2] + MARGIN] = False
_NOWHERE = np.zeros((SIDE, SIDE), bool)
_SMOOTHING = [
    0.7 * same + 0.15 * (np.roll(same, 1, 0) + np.roll(same, -1, 0)) for same in map(np.eye, BINS)
]
_LOGS = np.log(np.arange(256, dtype=np.float32) + 12)
_OPPONENT = np.array([[0.5, 0.5, 0.5, -3.4], [7, -7, 0, 10.5], [3.5, 3.5, -7, 10.5]])


def binned(rgb: np.ndarray) -> np.ndarray:
    levels = cv2.transform(cv2.LUT(rgb, _LOGS), _OPPONENT).astype(np.int32)
    return np.ravel_multi_index(tuple(np.moveaxis(levels, -1, 0)), BINS, "clip")


def histogram(bins: np.ndarray) -> np.ndarray:
    """Smoothed, so that a small change of light moves little."""
    counts = np.bincount(bins.ravel(), minlength=math.prod(BINS)).reshape(BINS) / max(1, bins.size)
    brightness, first, second = _SMOOTHING
    return (brightness @ (first @ counts @ second).reshape(BINS[0], -1)).ravel()


class ColourModel:
    def __init__(self, bins: np.ndarray) -> None:
        self._first = self._object = histogram(bins[_INSIDE])
        self._around = histogram(bins[_OUTSIDE])
        self.update(bins, 0)

    def update(self, bins: np.ndarray, rate: float, along: np.ndarray = _NOWHERE) -> None:
        """What moves `along` with the object is not its surroundings."""
        self._object = self._object + rate * (histogram(bins[_INSIDE]) - self._object)
        self._around += 4 * rate * (histogram(bins[_OUTSIDE & ~along]) - self._around)
        mine = FIRST_SHARE * self._first + (1 - FIRST_SHARE) * self._object
        self._odds = ((mine + 1e-4) / (mine + self._around + 4e-4)).astype(np.float32)

    def foreground(self, bins: np.ndarray) -> np.ndarray:
        """For each pixel, the chance that it is the object's."""
        return self._odds[bins]


def contrast(foreground: np.ndarray) -> tuple[float, float]:
    """The mean in the box, and around it."""
    return float(foreground[_INSIDE].mean()), float(foreground[_OUTSIDE].mean())


def similarity(first: np.ndarray, second: np.ndarray) -> float:
    """Of two histograms, from 0 to 1 (Bhattacharyya's coefficient)."""
    return float(np.sqrt(first * second).sum())


def edges(foreground: np.ndarray, level: float, zoom: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """The moves of the box's sides that take in the most belonging above `level`, and how sharply
    it falls at each. Against a wall of the object's own colour, it does not fall.

    The patch is of a box `zoom` times the size. Moves are in pixels of the box's own patch.
    """
    moves, falls = np.zeros(4), np.zeros(4)
    half = INNER // zoom // 2
    inward, strip, own = half * 3 // 2, STRIP // zoom, SIDE // 2 + half
    for side in range(4):
        lines = (foreground.T if side % 2 else foreground)[own - 2 * half : own].mean(0)
        outward = lines if side > 1 else lines[::-1]
        # Growing takes more belonging than keeping does: things behind the object pass by it.
        gains = outward - level - GROWTH_PENALTY * (np.arange(SIDE) >= own)
        reach = gains[own - inward - 1 : -strip].cumsum().argmax() - inward
        edge = own + reach
        moves[side] = zoom * (reach if side > 1 else -reach)
        falls[side] = outward[edge - strip : edge].mean() - outward[edge : edge + strip].mean()
    return moves, np.maximum(falls, 0)
