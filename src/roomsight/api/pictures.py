"""Reading a photo, and drawing detections on it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from roomsight.api.calls import StrPath, as_path
from roomsight.api.detection import Detection
from roomsight_core.io import images
from roomsight_core.io.drawing import annotate
from roomsight_core.types.detections import Detections
from roomsight_core.types.frame import checked_rgb


class Picture(np.ndarray):
    """An RGB array that a notebook shows as a picture."""

    def save(self, path: StrPath) -> None:
        """In the format that the file's ending names."""
        images.write_image(as_path(path), self)

    def _repr_jpeg_(self) -> bytes | None:
        is_rgb = self.ndim == 3 and self.shape[2] == 3 and self.dtype == np.uint8 and self.size
        return images.encode_jpeg(np.ascontiguousarray(self)) if is_rgb else None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from a picture is a plain array, or a number."""
        return np.asarray(array)[()]


def read_image(path: StrPath) -> Picture:
    """A photo as uint8 RGB, turned upright."""
    return np.require(images.read_image(as_path(path)), requirements="W").view(Picture)


def draw(image: np.ndarray | StrPath, detections: Detections | Sequence[Detection]) -> Picture:
    """A copy of an RGB array or a photo, with a captioned box for each detection."""
    rgb = read_image(image) if isinstance(image, str | os.PathLike) else checked_rgb(image)
    if not isinstance(detections, Detections):
        detections = Detections.of([(each.box, each.score, each.name) for each in detections])
    return annotate(rgb, detections).view(Picture)
