"""The steps that augmentations are made of."""

from __future__ import annotations

import cv2
import numpy as np

from roomsight_core.types import boxes

WHOLE, GONE = 0.6, 0.15  # an object cut to between these shares is neither wanted nor wrong
GLARE_SHARE = 0.4  # of `shade`'s patches
MAX_GAIN = 0.2  # as a logarithm; more would bleach the print off pale objects


def affine(linear: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The 2x3 map that takes the point `source` to `target`."""
    return np.column_stack([linear, target - linear @ source])


def warp(
    image: np.ndarray,
    mapping: np.ndarray,
    target: np.ndarray,
    border: int = cv2.BORDER_TRANSPARENT,
    flags: int = cv2.INTER_LINEAR,
) -> None:
    # Boxes run along pixel edges, while OpenCV maps pixel centres.
    centred = mapping.copy()
    centred[:, 2] += mapping[:, :2].sum(1) / 2 - 0.5
    cv2.warpAffine(image, centred, target.shape[1::-1], target, flags, border)


def warp_boxes(
    source: np.ndarray, mapping: np.ndarray, window: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The boxes after `mapping`, cut to `window`, and the share of each that is left."""
    # An object rarely fills its box's corners, so it is turned as the ellipse inside it.
    half = np.sqrt((boxes.sizes(source) / 2) ** 2 @ (mapping[:, :2] ** 2).T)
    middle = boxes.centres(source) @ mapping[:, :2].T + mapping[:, 2]
    moved = np.concatenate([middle - half, middle + half], 1)
    seen = np.minimum(np.maximum(moved, window[[0, 1, 0, 1]]), window[[2, 3, 2, 3]])
    return seen.astype(np.float32), boxes.areas(seen) / boxes.areas(moved)


def relight(rng: np.random.Generator, rgb: np.ndarray) -> None:
    """Another exposure, gamma, haze and white balance, in place."""
    levels = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.2))
    gain = np.exp(min(rng.normal(-0.05, 0.22), MAX_GAIN) + rng.normal(0, 0.06, 3))
    table = (255 * (levels * gain + rng.normal(0, 0.03)).clip(0, 1)).astype(np.uint8)
    cv2.LUT(rgb, table[None], dst=rgb)


def shade(rng: np.random.Generator, rgb: np.ndarray) -> None:
    """A deep shadow or a patch of glare, in place, with an edge that is nearly sharp."""
    side = len(rgb) // 4
    region = np.zeros((side, side), np.uint8)
    corners = cv2.convexHull(rng.integers(-side // 4, side + side // 4, (4, 2), np.int32))
    cv2.fillConvexPoly(region, corners, (255,))
    weight = cv2.cvtColor(
        cv2.resize(cv2.blur(region, (2, 2)), rgb.shape[1::-1]), cv2.COLOR_GRAY2RGB
    )
    if rng.random() < GLARE_SHARE:
        cv2.add(rgb, cv2.multiply(~rgb, weight, scale=rng.uniform(0.3, 0.75) / 255), dst=rgb)
    else:
        cv2.subtract(rgb, cv2.multiply(rgb, weight, scale=rng.uniform(0.4, 0.8) / 255), dst=rgb)
