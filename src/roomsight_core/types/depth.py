"""Depth images: integers are millimetres and floats are metres (REP 118)."""

from __future__ import annotations

import numpy as np

ASSUMED_FIELD_OF_VIEW = np.radians(60)  # along the long side, where a camera is not calibrated


def assumed_camera(width: int, height: int) -> np.ndarray:
    focal = max(width, height) / 2 / np.tan(ASSUMED_FIELD_OF_VIEW / 2)
    return np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])


def scaled_camera(camera: np.ndarray, across: float, down: float) -> np.ndarray:
    return camera * np.array([[across], [down], [1]])


def is_calibrated(camera: np.ndarray) -> bool:
    return bool(np.isfinite(camera).all() and camera[0, 0] > 0 and camera[1, 1] > 0)


def same_aspect(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    """Whether two pictures have the same aspect, give or take rounding."""
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < 0.02


def as_metres(values: np.ndarray) -> np.ndarray:
    """REP 118: integers are millimetres, floats are metres. Zero and infinity become NaN."""
    metres = values.astype(np.float32)
    if values.dtype.kind != "f":
        metres /= 1000
    metres[~((metres > 0) & (metres < np.inf))] = np.nan
    return metres


def as_millimetres(values: np.ndarray) -> np.ndarray:
    metres = as_metres(values)
    return np.where(metres < 65.535, metres * 1000, 0).round().astype("<u2")
