"""One picture, and what is known with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from roomsight_core.types.camera import PinholeCamera
from roomsight_core.types.errors import InputError
from roomsight_core.types.ground_truth import GroundTruth
from roomsight_core.types.poses import Transform


@dataclass(frozen=True, eq=False)
class Frame:
    rgb: np.ndarray
    source: str = ""
    """Its file, with `#N` for frame N of a video or bag."""
    truth: GroundTruth | None = None
    depth: np.ndarray | None = None
    """Along the optical axis, in float metres or integer millimetres, at any resolution."""
    camera: PinholeCamera | None = None
    masks: list[np.ndarray] | None = None
    """One for each true box."""
    seconds: float = 0.0
    """Since its stream began."""
    stamp: int = 0
    """From a bag: its header's, in nanoseconds."""
    frame_id: str = ""
    transforms: Sequence[Transform] = ()
    """Those recorded since the frame before. In writing, any stamp becomes the frame's own."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.rgb.shape[1], self.rgb.shape[0]

    def camera_or_assumed(self) -> PinholeCamera:
        return self.camera or PinholeCamera.assumed(*self.size)


def checked_rgb(rgb: Any) -> np.ndarray:
    """A user's picture."""
    rgb = np.asarray(rgb)
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise InputError(
            f"expected uint8 RGB of height x width x 3, not {rgb.dtype} of shape {rgb.shape}"
        )
    return rgb
