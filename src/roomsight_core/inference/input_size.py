"""How a frame of any size becomes a network's inputs."""

from __future__ import annotations

import math

import cv2
import numpy as np
from pydantic import BaseModel, Field

from roomsight_core.inference.depth_features import depth_features
from roomsight_core.io.images import resized
from roomsight_core.types.depth import as_metres
from roomsight_core.types.frame import Frame

PADDING = (114, 114, 114)  # grey, the usual letterbox colour
Inputs = dict[str, np.ndarray]


class InputSize(BaseModel, frozen=True):
    long_side: int = Field(ge=32, le=4096)
    short_side: int | None = Field(default=None, ge=32)
    """A second limit: the frame is scaled until it meets either."""
    multiple: int = Field(default=32, ge=1, le=256)
    """The frame keeps its shape, and is padded right and below to a multiple of this."""
    stretch: bool = False
    """The frame is stretched to a square instead."""
    depth_stride: int | None = Field(default=None, ge=1)
    """If the network takes depth, the pixels to each cell of it."""

    def content(self, width: int, height: int) -> tuple[int, int]:
        """The width and height that a frame is resized to."""
        if self.stretch:
            return self.long_side, self.long_side
        short_limit = (self.short_side or math.inf) / min(width, height)
        scale = min(self.long_side / max(width, height), short_limit)
        return max(1, round(width * scale)), max(1, round(height * scale))

    def rounded(self, length: float) -> int:
        return math.ceil(length / self.multiple) * self.multiple

    def inputs(self, frame: Frame) -> Inputs:
        """`image`, and `geometry` if the network takes depth: 1 x height x width x channels."""
        width, height = self.content(*frame.size)
        below, right = -height % self.multiple, -width % self.multiple
        image = resized(frame.rgb, width, height)
        image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=PADDING)
        if not (stride := self.depth_stride):
            return {"image": image[None]}
        cells = np.full((len(image) // stride, image.shape[1] // stride), np.nan, np.float32)
        if frame.depth is not None:
            rows = np.arange(stride // 2, height, stride) * len(frame.depth) // height
            columns = np.arange(stride // 2, width, stride) * frame.depth.shape[1] // width
            cells[: len(rows), : len(columns)] = as_metres(frame.depth[rows][:, columns])
        camera = frame.camera_or_assumed().resized(width, height)
        return {"image": image[None], "geometry": depth_features(cells, camera, stride)[None]}
