"""Generated pictures of things that are not the user's objects.

A few hundred photos of one object show very little of the world. Trained on those alone, a
detector fires on anything of the right colour.
"""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from roomsight_core.datasets.examples import Example
from roomsight_core.scene import textures
from roomsight_core.types.frame import Frame

SIDE = 384  # pixels
TEXTURE_SIDE = 96  # pixels
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


def clutter(rng: np.random.Generator, count: int) -> tuple[list[Example], list[np.ndarray]]:
    """Heaps of plain and printed patches of every size, shape and slant; and those patches."""
    surfaces, pictures = _surfaces(rng, count), []
    for _ in range(count):
        pictures.append(_heap(rng, surfaces))
        # Each heap becomes a surface of later ones, which gives them detail at every scale.
        surfaces.append(_framed(rng, pictures[-1]))
    return [Example(Frame(picture)) for picture in pictures], surfaces


def other_background(rng: np.random.Generator, frame: Frame) -> Frame:
    """Everything outside the frame's masks replaced, by clutter that has no depth."""
    assert frame.masks
    size, kept = frame.rgb.shape[1::-1], np.maximum.reduce(frame.masks)
    picture = cv2.resize(_heap(rng, _surfaces(rng, 12)), size)
    weight = cv2.GaussianBlur(kept.astype(np.float32), (3, 3), 0.7)
    depth = frame.depth
    if depth is not None:
        depth = depth * cv2.resize(kept, depth.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return replace(frame, rgb=cv2.blendLinear(frame.rgb, picture, weight, 1 - weight), depth=depth)


def _surfaces(rng: np.random.Generator, count: int) -> list[np.ndarray]:
    makers = (textures.material, textures.printed, textures.printed)
    return [makers[index % 3](rng, TEXTURE_SIDE) for index in range(count)]


def _framed(rng: np.random.Generator, picture: np.ndarray) -> np.ndarray:
    """Small, in stronger or weaker colours, and with up to two borders: a poster, a screen."""
    spread = rng.uniform(0.3, 2.5)
    small = cv2.resize(picture, (TEXTURE_SIDE, TEXTURE_SIDE), interpolation=cv2.INTER_AREA)
    small = cv2.transform(small, (spread * np.eye(3) + (1 - spread) / 3) * rng.uniform(0.9, 1.7))
    if rng.random() < 0.3:
        small = cv2.add(small, np.full_like(small, rng.integers(60, 220)))  # glare
    for _ in range(rng.integers(3)):
        width = int(rng.integers(2, TEXTURE_SIDE // 6))
        ink = textures.colour(rng) if rng.random() < 0.6 else (240, 240, 235)
        small = cv2.copyMakeBorder(
            small, width, width, width, width, cv2.BORDER_CONSTANT, value=ink
        )
    return small


def _heap(rng: np.random.Generator, surfaces: list[np.ndarray]) -> np.ndarray:
    picture = cv2.resize(textures.material(rng), (SIDE, SIDE))
    count = int(np.exp(rng.uniform(1.5, 4.8)))
    # Large patches go first, and are rarer, as in photographs.
    for size in np.sort(14 / (rng.random(count) ** 1.3 + 0.06))[::-1]:
        extent = size * np.exp(rng.normal(0, 0.45) * np.array([1, -1]))
        paste(rng, picture, surfaces[rng.integers(len(surfaces))], rng.uniform(0, SIDE, 2), extent)
    shaded = textures.grained(picture, rng, 0.15 * rng.random())
    return cv2.GaussianBlur(shaded, (5, 5), rng.uniform(0.3, 0.8))


def paste(
    rng: np.random.Generator,
    picture: np.ndarray,
    surface: np.ndarray,
    middle: np.ndarray,
    extent: np.ndarray,
) -> None:
    """Lay `surface` on `picture` at some slant, as a quadrilateral or an ellipse."""
    angle = rng.normal(0, 0.08) if rng.random() < 0.6 else rng.uniform(0, np.pi)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    shape = (SQUARE - 0.5 + rng.normal(0, 0.04, (4, 2))) * extent
    corners = (shape @ turn + middle).astype(np.float32)
    left, top = np.maximum(corners.min(0) - 1, 0).astype(int)
    right, bottom = np.maximum(corners.max(0) + 2, 0).astype(int)
    window = picture[top:bottom, left:right]
    if not window.size:
        return
    while len(surface) > max(2, 1.7 * extent.mean()):
        surface = cv2.pyrDown(surface)
    corners -= [left, top]
    warp = cv2.getPerspectiveTransform(SQUARE * (len(surface) - 1), corners)
    patch = cv2.warpPerspective(surface, warp, window.shape[1::-1], borderMode=cv2.BORDER_REFLECT)
    mask = np.zeros(window.shape[:2], np.uint8)
    if rng.random() < 0.8:
        cv2.fillPoly(mask, [corners.astype(np.int32)], (1,))
    else:
        cv2.ellipse(mask, cv2.minAreaRect(corners), (1,), cv2.FILLED)
    # A soft edge, as a lens gives: a hard one would tell the patch from a photographed object.
    weight = cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.7)
    cv2.blendLinear(patch, window, weight, 1 - weight, dst=window)
