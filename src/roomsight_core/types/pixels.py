"""Pictures of more than 8 bits a channel."""

from __future__ import annotations

import numpy as np

SENSOR_BITS = (8, 10, 12, 14, 16)


def to_8_bits(pixels: np.ndarray) -> np.ndarray:
    """A sensor's 10, 12 or 14 bits are often stored unshifted in 16, and nothing says so: the
    fewest bits that hold the brightest value are taken. Floats run from 0 to 1, or as integers."""
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind == "f":
        pixels = np.nan_to_num(pixels)
        pixels = pixels * 255 if pixels.max() <= 1 else pixels
    values = pixels if pixels.dtype == np.uint16 else pixels.clip(0, 65535).astype(np.uint16)
    used = int(values.max()).bit_length()
    return (values >> (next(bits for bits in SENSOR_BITS if bits >= used) - 8)).astype(np.uint8)
