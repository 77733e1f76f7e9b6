"""Generated pictures of things that are not the user's objects.

A few hundred photos of one object show very little of the world. Trained on those alone, a
detector fires on anything of the right colour.
"""

from __future__ import annotations

import cv2
import numpy as np

from roomsight_core.scene import textures
from roomsight_core.training.examples import Example

SIDE = 384
TEXTURE_SIDE = 96
TEXTURE_COUNT = 300


def clutter(rng: np.random.Generator, count: int) -> list[Example]:
    """Heaps of plain and printed patches of every size, shape and slant."""
    makers = (textures.material, textures.printed)
    surfaces = [
        makers[index % 2](rng, TEXTURE_SIDE) for index in range(min(TEXTURE_COUNT, 9 * count))
    ]
    return [Example(_heap(rng, surfaces)) for _ in range(count)]


def _heap(rng: np.random.Generator, surfaces: list[np.ndarray]) -> np.ndarray:
    picture = cv2.resize(textures.material(rng), (SIDE, SIDE))
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    count = int(np.exp(rng.uniform(2.5, 4.8)))
    # Large patches go first, and are rarer, as in photographs.
    for size in np.sort(10 / (rng.random(count) ** 1.3 + 0.04))[::-1]:
        aspect = np.exp(rng.normal(0, 0.45))
        angle = rng.normal(0, 0.08) if rng.random() < 0.6 else rng.uniform(0, np.pi)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        shape = (square - 0.5 + rng.normal(0, 0.05, (4, 2))) * [size * aspect, size / aspect]
        corners = (shape @ turn + rng.uniform(0, SIDE, 2)).astype(np.float32)
        left, top = np.clip(corners.min(0), 0, SIDE - 1).astype(int)
        right, bottom = np.clip(corners.max(0) + 1, 1, SIDE).astype(int)
        surface = surfaces[rng.integers(len(surfaces))]
        while len(surface) > 2 * size:
            surface = cv2.pyrDown(surface)
        corners -= [left, top]
        warp = cv2.getPerspectiveTransform(square * (len(surface) - 1), corners)
        window = picture[top:bottom, left:right]
        patch = cv2.warpPerspective(
            surface, warp, window.shape[1::-1], borderMode=cv2.BORDER_REFLECT
        )
        mask = np.zeros(window.shape[:2], np.uint8)
        if rng.random() < 0.7:
            cv2.fillPoly(mask, [corners.astype(np.int32)], (1,))
        else:
            cv2.ellipse(mask, cv2.minAreaRect(corners), (1,), cv2.FILLED)
        cv2.copyTo(patch, mask, window)
    shaded = textures.grained(picture, rng, 0.15 * rng.random())
    return cv2.GaussianBlur(shaded, (5, 5), rng.uniform(0.4, 1.1))
