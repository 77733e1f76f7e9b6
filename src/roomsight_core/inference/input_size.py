"""How a frame of any size becomes a network's input."""

from __future__ import annotations

import math

import cv2
import numpy as np
from pydantic import BaseModel, Field

from roomsight_core.images import resized, scaled_size

PADDING = (114, 114, 114)


class InputSize(BaseModel, frozen=True):
    long_side: int = Field(ge=32, le=4096)
    multiple: int = Field(default=32, ge=1, le=256)
    """The frame keeps its shape, and is padded right and below to a multiple of this."""
    stretch: bool = False
    """The frame is stretched to a square instead."""

    def content(self, width: int, height: int) -> tuple[int, int]:
        """The width and height that a frame is resized to."""
        if self.stretch:
            return self.long_side, self.long_side
        return scaled_size(width, height, self.long_side)

    def fitted(self, image: np.ndarray) -> np.ndarray:
        """A batch of one: 1 x height x width x channels."""
        width, height = self.content(image.shape[1], image.shape[0])
        image = resized(image, width, height)
        below, right = -height % self.multiple, -width % self.multiple
        return cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=PADDING)[
            None
        ]

    def rounded(self, length: float) -> int:
        return math.ceil(length / self.multiple) * self.multiple
