"""One picture, and what is known with it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from roomsight_core.detections import Detections


@dataclass(frozen=True, eq=False)
class Frame:
    rgb: np.ndarray
    source: str = ""
    """Its file, with `#N` for frame N of a video or bag."""
    truth: Detections | None = None
    depth: np.ndarray | None = None
    """Metres along the optical axis, NaN where unknown."""
    camera: np.ndarray | None = None
    """K, 3 x 3."""
