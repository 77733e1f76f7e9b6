"""The surroundings of a box, resampled so that the box is always the same central square."""

from __future__ import annotations

import cv2
import numpy as np

from roomsight_core.augment.transforms import affine, warp

SIDE, INNER = 96, 40  # pixels
"""Of the patch, and of the box in it."""
BOX = np.array([-1, -1, 1, 1]) * INNER // 2 + SIDE // 2


class Pyramid:
    """A frame and its halvings, each made when it is first needed."""

    def __init__(self, rgb: np.ndarray) -> None:
        self.size = np.array(rgb.shape[1::-1])
        self._levels = [rgb]

    def level(self, step: float) -> tuple[np.ndarray, int]:
        """The level to sample at `step` frame pixels to a pixel, and its own step."""
        depth = int(np.clip(np.log2(step) + 0.3, 0, np.log2(self.size.min()) - 1))
        while len(self._levels) <= depth:
            self._levels.append(cv2.resize(self._levels[-1], None, fx=0.5, fy=0.5))
        return self._levels[depth], 2**depth

    def patch(self, centre: np.ndarray, size: np.ndarray) -> np.ndarray:
        image, step = self.level(float(np.sqrt(size.prod())) / INNER)
        patch = np.empty((SIDE, SIDE, 3), np.uint8)
        mapping = affine(np.diag(step * INNER / size), centre / step, np.full(2, SIDE / 2))
        warp(image, mapping, patch, cv2.BORDER_REPLICATE)
        return patch
