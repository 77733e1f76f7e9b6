"""What is measured of each 14-pixel patch: a DINOv2 token, and its colours."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from roomsight_core.augment.transforms import affine, warp
from roomsight_core.inference.runtimes import FreeShapeGraph
from roomsight_core.io.images import resized

PATCH, CHANNELS = 14, 384  # DINOv2-S's
HUES, GREYS = 12, (0.1, 0.5, 0.9)  # colour bins; the second are lightnesses
CHROMA = (
    0.03,
    0.15,
)  # over lightness: a pixel is grey below the first, and coloured above the second
COLOUR_WEIGHT = 6  # of the colour bins, which sum to 1, beside a token whose values are about 1
CROP_SIDE, CONTEXT, MARGIN = 9 * PATCH, 1.4, 10  # pixels; times the box; pixels more
BATCH_PATCHES = 2000  # at a time, which bounds the memory


class Features:
    def __init__(self, graph: Path, device: str = "auto", threads: int = 0) -> None:
        self.graph = FreeShapeGraph(graph, device, threads)

    def __call__(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """For pictures of one size: count x rows x columns x (token, then colour bins)."""
        rows, columns = (side // PATCH for side in images[0].shape[:2])
        step = max(1, BATCH_PATCHES // (rows * columns))
        tokens = np.concatenate(
            [self.graph(np.stack(images[at : at + step])) for at in range(0, len(images), step)]
        )
        colours = np.stack([colour_bins(each, rows, columns) for each in images])
        return np.concatenate(
            [unit(tokens) * np.float32(CHANNELS**0.5), COLOUR_WEIGHT * colours], -1
        )


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def colour_bins(rgb: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """DINOv2 is nearly blind to colour. Hue is used, since lamps and shade change it least."""
    small = cv2.resize(rgb, (3 * columns, 3 * rows), interpolation=cv2.INTER_AREA)
    lightness, a, b = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2LAB).astype(np.float32))
    chroma, hue = cv2.cartToPolar(a - 128, b - 128)
    coloured = ((chroma / (lightness + 40) - CHROMA[0]) / (CHROMA[1] - CHROMA[0])).clip(0, 1)[
        ..., None
    ]
    away = np.abs(hue[..., None] * np.float32(HUES / 2 / np.pi) - np.arange(HUES, dtype=np.float32))
    hues = (1 - np.minimum(away, HUES - away)).clip(0) * coloured
    greys = (
        1 - np.abs(lightness[..., None] / 255 - np.array(GREYS, np.float32)) / (GREYS[1] - GREYS[0])
    ).clip(0) * (1 - coloured)
    return np.concatenate([hues, greys], 2).reshape(rows, 3, columns, 3, -1).mean((1, 3))


def with_patches(rgb: np.ndarray, count: int) -> np.ndarray:
    """Resized to about `count` whole patches."""
    height, width = rgb.shape[:2]
    rows = int(np.clip(round((count * height / width) ** 0.5), 2, count // 2))
    return resized(rgb, max(2, round(count / rows)) * PATCH, rows * PATCH)


def coverage(mask: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The share of each patch that a mask covers."""
    return cv2.resize(mask.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)


def window(box: np.ndarray) -> np.ndarray:
    """The square around a box that its crop shows."""
    half = (CONTEXT * (box[2:] - box[:2]).max() + MARGIN) / 2
    return np.tile((box[:2] + box[2:]) / 2, 2) + half * np.array([-1, -1, 1, 1])


def crop(rgb: np.ndarray, square: np.ndarray) -> np.ndarray:
    side = square[2] - square[0]
    # Sampled at up to four times the size and then averaged, so that fine print does not alias.
    larger = CROP_SIDE * int(np.clip(round(side / CROP_SIDE), 1, 4))
    picture = np.empty((larger, larger, 3), np.uint8)
    warp(
        rgb,
        affine(np.eye(2) * larger / side, square[:2], np.zeros(2)),
        picture,
        cv2.BORDER_REPLICATE,
    )
    return cv2.resize(picture, (CROP_SIDE, CROP_SIDE), interpolation=cv2.INTER_AREA)


def pooled(features: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The mean of the patches under a mask, for one crop or several."""
    total = (features.astype(np.float32) * shares[..., None]).sum((-3, -2))
    return total / (shares.sum((-2, -1))[..., None] + 1e-9)
