"""A correlation filter on edges and colour: the paper's MOSSE, with more channels than grey."""

from __future__ import annotations

import cv2
import numpy as np

from roomsight_core.motion.patch import SIDE

CELL = 3  # patch pixels to a feature cell
CELLS = SIDE // CELL
PEAK_WIDTH = 1.1  # cells
REGULARISATION = 0.02
LAB_WEIGHTS = np.array([0.0048, 0.012, 0.012], np.float32)

_ANGLES = np.arange(8) * np.pi / 4
# From a slope and its steepness to how well it agrees with each direction.
_AGREEMENT = np.array([np.cos(_ANGLES), np.sin(_ANGLES), np.full(8, -0.7)], np.float32)
_WINDOW = cv2.createHanningWindow((CELLS, CELLS), cv2.CV_32F)[..., None] ** 2
_OFFSETS = np.arange(CELLS) - CELLS // 2
_PEAK = np.fft.rfft2(np.exp(-(_OFFSETS**2 + _OFFSETS[:, None] ** 2) / (2 * PEAK_WIDTH**2)))


def spectrum(patch: np.ndarray) -> np.ndarray:
    """Of eight directions of edge, each against its neighbourhood's contrast, and of colour."""
    grey = cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY)
    across, down = (cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, ksize=1) for dx in (1, 0))
    # cv2.magnitude rounds by where its arrays lie in memory, so that no two runs would be alike.
    steepness = np.sqrt(across**2 + down**2)
    edges: np.ndarray = cv2.merge([across, down, steepness]).reshape(-1, 3) @ _AGREEMENT
    edges = cv2.threshold(edges.reshape(SIDE, -1), 0, 0, cv2.THRESH_TOZERO)[1].reshape(
        SIDE, SIDE, -1
    )
    edges, steepness, small = (
        cv2.resize(each, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
        for each in (edges, steepness, patch)
    )
    edges = np.sqrt(edges * 3 / (cv2.blur(steepness, (5, 5))[..., None] + 6))
    colour = cv2.cvtColor(small, cv2.COLOR_RGB2LAB) * LAB_WEIGHTS
    features = np.concatenate([edges, colour], 2)
    features -= features.mean((0, 1))
    return np.fft.rfft2(features * _WINDOW, axes=(0, 1))


class CorrelationFilter:
    def __init__(self, features: np.ndarray) -> None:
        self._match, self._energy = np.zeros_like(features), np.zeros(features.shape[:2])
        self.update(features, 1)

    def update(self, features: np.ndarray, rate: float) -> None:
        self._match += rate * (_PEAK[..., None] * features.conj() - self._match)
        self._energy += rate * ((features.real**2 + features.imag**2).sum(2) - self._energy)
        self._filter = self._match / (self._energy + REGULARISATION * CELLS**2)[..., None]

    def response(self, features: np.ndarray) -> np.ndarray:
        """For each shift in cells, with none in the middle; about 1 for a perfect match."""
        return np.fft.irfft2(np.einsum("yxc,yxc->yx", self._filter, features))


def peak(response: np.ndarray) -> tuple[np.ndarray, tuple[int, int]]:
    """The best shift in patch pixels, to a fraction of a cell, and its row and column."""
    row, column = divmod(int(response[1:-1, 1:-1].argmax()), CELLS - 2)
    row, column = row + 1, column + 1
    lines = np.array([response[row, column - 1 : column + 2], response[row - 1 : row + 2, column]])
    bend = np.maximum(2 * lines[:, 1] - lines[:, 0] - lines[:, 2], 1e-6)
    fraction = np.clip((lines[:, 2] - lines[:, 0]) / (2 * bend), -0.5, 0.5)
    return (np.array([column, row]) - CELLS // 2 + fraction) * CELL, (row, column)
