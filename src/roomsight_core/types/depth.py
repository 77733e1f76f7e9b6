"""Depth images: integers are millimetres and floats are metres (REP 118)."""

from __future__ import annotations

import numpy as np

from roomsight_core.types.errors import InputError

UNIT_BOUNDARY = 50  # no camera sees a whole scene within 50 mm, or beyond 50 m
UNIT_SAMPLES = 24  # along each side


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


def check_units(depth: np.ndarray) -> None:
    """Refuse depth that is plainly in the other type's unit."""
    sample = depth[:: len(depth) // UNIT_SAMPLES + 1, :: depth.shape[1] // UNIT_SAMPLES + 1]
    known = sample[(sample > 0) & (sample < np.inf)]
    if not len(known):
        return
    if depth.dtype.kind == "f" and known.min() > UNIT_BOUNDARY:
        raise InputError("float depth must be in metres, and this looks like millimetres")
    if depth.dtype.kind != "f" and (known.max() < UNIT_BOUNDARY or depth.itemsize == 1):
        raise InputError("integer depth must be 16-bit millimetres, and this is not")
