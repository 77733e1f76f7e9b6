"""Checks of what a user drew and typed."""

from __future__ import annotations

from typing import Any

import numpy as np

from roomsight_core.datasets.labels import class_name
from roomsight_core.types.boxes import clip, share_inside, to_xywh
from roomsight_core.types.errors import InputError

MIN_BOX_SIDE = 8  # pixels
MAX_NAME_LENGTH = 100
MIN_INSIDE = 0.8  # of a drawn box must be in the picture; less suggests corners given as a size


def checked_name(name: str) -> str:
    if not 0 < len(name := class_name(name)) <= MAX_NAME_LENGTH:
        raise InputError(f"an object's name must be 1 to {MAX_NAME_LENGTH} characters")
    return name


def checked_box(box: np.ndarray, size: Any) -> np.ndarray:
    """Cut to a picture of that width and height."""
    (width, height), (x, y, across, down) = size, to_xywh(box[None])[0]
    written = f"the box {x:g},{y:g},{across:g},{down:g}"
    if not np.isfinite(box).all() or min(across, down) < MIN_BOX_SIDE:
        raise InputError(f"{written} must be at least {MIN_BOX_SIDE} pixels wide and high")
    if share_inside(box[None], width, height)[0] < MIN_INSIDE:
        raise InputError(f"{written} (X,Y,W,H) is not within the {width}x{height} picture")
    return clip(box, width, height)
