"""Depth images: integers are millimetres and floats are metres (REP 118)."""

from __future__ import annotations

import numpy as np


def same_aspect(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    """Whether two pictures have the same aspect, give or take rounding."""
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < 0.02


def as_metres(values: np.ndarray) -> np.ndarray:
    """Zero and infinity become NaN."""
    metres = values.astype(np.float32)
    if values.dtype.kind != "f":
        metres /= 1000
    metres[~((metres > 0) & (metres < np.inf))] = np.nan
    return metres


def as_millimetres(values: np.ndarray) -> np.ndarray:
    metres = as_metres(values)
    return np.where(metres < 65.535, metres * 1000, 0).round().astype("<u2")
