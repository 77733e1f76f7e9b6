"""One picture, and what is known with it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from roomsight_core.types.depth import assumed_camera
from roomsight_core.types.detections import Detections


@dataclass(frozen=True, eq=False)
class Frame:
    rgb: np.ndarray
    source: str = ""
    """Its file, with `#N` for frame N of a video or bag."""
    truth: Detections | None = None
    depth: np.ndarray | None = None
    """Along the optical axis, in float metres or integer millimetres, at any resolution."""
    camera: np.ndarray | None = None
    """K, 3 x 3."""
    masks: list[np.ndarray] | None = None
    """One for each true box."""
    seconds: float = 0.0
    """Since its stream began."""

    def camera_or_assumed(self) -> np.ndarray:
        return assumed_camera(*self.rgb.shape[1::-1]) if self.camera is None else self.camera
