"""A stereo depth camera's faults, added to rendered depth."""

from __future__ import annotations

import cv2
import numpy as np

NOISE = 0.005  # metres at one metre; it grows with the square of the distance
HOLES = 0.1  # of the picture, in blobs
EDGE_STEP = 0.1  # metres
EDGE_LOSS = 0.5  # of the pixels at a step in depth


def sensed(rng: np.random.Generator, depth: np.ndarray) -> np.ndarray:
    """Millimetres, with noise, blobs of holes, and edges that are smeared or lost."""
    height, width = depth.shape

    def field(cell: int) -> np.ndarray:
        coarse = rng.standard_normal((height // cell, width // cell), np.float32)
        return cv2.resize(coarse, (width, height))

    edges = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) > EDGE_STEP
    noisy = cv2.blur(depth, (3, 3)) + NOISE * depth**2 * (field(1) + field(16))
    blobs = field(10)
    lost = (blobs < np.quantile(blobs, HOLES)) | (edges & (rng.random(depth.shape) < EDGE_LOSS))
    return np.where(lost, 0, 1000 * noisy).clip(0, 65535).astype(np.uint16)
