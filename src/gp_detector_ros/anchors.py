"""Mesh-grid anchors (equations 1 to 4), and the paper's frame that all its sizes are in."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from roomsight_core.types.errors import InputError

SHORT_SIDE, LONG_SIDE = 600, 1000  # pixels
BASE_SIZE = 8  # b_s
RATIOS = (0.5, 1.0, 2.0)  # height over width
FASTER_RCNN_SIDES = [128.0, 256.0, 512.0]


def to_paper_frame(width: int, height: int) -> float:
    """The scale at which a picture's shorter side is 600 and its longer at most 1000."""
    return min(SHORT_SIDE / min(width, height), LONG_SIDE / max(width, height))


def mesh_sides(scales: Sequence[float], stride: float, short_side: float) -> list[float]:
    """Equation 4: those of the scales that are from one stride to half the shorter side."""
    sides = [BASE_SIZE * scale for scale in sorted(set(scales))]
    kept = [side for side in sides if stride <= side <= short_side / 2]
    if not kept:
        low, high = stride / BASE_SIZE, short_side / 2 / BASE_SIZE
        raise InputError(f"anchor_scales needs a scale from {low:.1f} to {high:.1f}")
    return kept


def mesh(sides: Sequence[float]) -> np.ndarray:
    """Equation 3: the width and height where each line h = r w meets each curve h = s^2 / w."""
    return np.array([[side / ratio**0.5, side * ratio**0.5] for side in sides for ratio in RATIOS])
