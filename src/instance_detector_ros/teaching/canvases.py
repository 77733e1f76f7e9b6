"""An object's views in new sizes, turns, light and surroundings, with their masks."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from instance_detector_ros.teaching.scenery import Scenery
from roomsight_core.augment.clutter import paste
from roomsight_core.augment.transforms import affine, relight, warp
from roomsight_core.io.images import resized
from roomsight_core.types.boxes import mask_box

OWN_PHOTO_SHARE = 0.35  # of canvases: the object keeps its own surroundings
ANY_ANGLE_SHARE, TILT = 0.3, 0.25  # of canvases; radians, for the others
STRETCH = 0.12  # a standard deviation, as a logarithm
COVERED_SHARE, NEIGHBOUR_SHARE = 0.25, 0.5  # of canvases: a stranger in front; one just behind
BLURRED_SHARE, NOISY_SHARE = 0.3, 0.3


class View(NamedTuple):
    rgb: np.ndarray
    mask: np.ndarray
    others: np.ndarray
    """The mask of any other objects of its class in the picture."""


class Painter:
    def __init__(self, rng: np.random.Generator, views: list[View], scenery: Scenery) -> None:
        self._rng, self._views, self._scenery = rng, views, scenery

    def paint(self, view: View, side: int, size: float, spread: float) -> View:
        """`size` is the object's, in pixels. It is up to `spread` of the side off centre."""
        rng, middle = self._rng, side * (0.5 + self._rng.uniform(-spread, spread, 2))
        behind = self._background(side)
        if rng.random() < NEIGHBOUR_SHARE:
            self._stranger(
                behind, middle + rng.normal(0, 0.5, 2) * size, size * rng.uniform(0.5, 1.2)
            )
        rgb, mask, others, inside = self._placed(view, side, size, middle)
        own = rng.random() < OWN_PHOTO_SHARE
        weight = inside if own else mask
        rgb = cv2.blendLinear(rgb, behind, weight, 1 - weight)
        if rng.random() < COVERED_SHARE:
            before = rgb.copy()
            self._stranger(rgb, middle + rng.normal(0, 0.4, 2) * size, size * rng.uniform(0.3, 0.6))
            mask = mask * (before == rgb).all(2)
        return View(photographed(rng, rgb), mask, others * own)

    def _stranger(self, picture: np.ndarray, middle: np.ndarray, size: float) -> None:
        surfaces, rng = self._scenery.surfaces, self._rng
        paste(
            rng,
            picture,
            surfaces[rng.integers(len(surfaces))],
            middle,
            size * rng.uniform(0.6, 1.2, 2),
        )

    def _background(self, side: int) -> np.ndarray:
        """A part of a generated picture, or of one of the object's photos with it covered."""
        rng, pictures = self._rng, self._scenery.pictures
        source = pictures[rng.integers(len(pictures))]
        if rng.random() < 0.5:
            view = self._views[rng.integers(len(self._views))]
            x1, y1, x2, y2 = mask_box(view.mask | view.others)
            patch, source = cv2.resize(source, (int(x2 - x1), int(y2 - y1))), view.rgb.copy()
            source[y1:y2, x1:x2] = patch
        part = max(1, int(min(source.shape[:2]) * rng.uniform(0.35, 1)))
        y, x = rng.integers(np.array(source.shape[:2]) - part + 1)
        return resized(source[y : y + part, x : x + part], side, side).copy()

    def _placed(self, view: View, side: int, size: float, middle: np.ndarray) -> list[np.ndarray]:
        """The picture, its two masks, and where it lies on the canvas."""
        rng, box = self._rng, mask_box(view.mask).astype(float)
        layers = [view.rgb, 255 * view.mask, 255 * view.others, np.full_like(view.mask, 255)]
        scale = size / (box[2:] - box[:2]).max()
        while scale < 0.5 and min(layers[0].shape[:2]) > 2:
            layers = [
                cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
                for each in layers
            ]
            box, scale = box / 2, scale * 2
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < ANY_ANGLE_SHARE else rng.normal(0, TILT)
        stretch, (cos, sin) = np.exp(rng.normal(0, STRETCH)), (np.cos(angle), np.sin(angle))
        linear = (
            np.array([[cos, -sin], [sin, cos]])
            * [stretch * rng.choice([-1, 1]), 1 / stretch]
            * scale
        )
        placed = [np.zeros((side, side, *each.shape[2:]), np.uint8) for each in layers]
        for layer, target in zip(layers, placed, strict=True):
            warp(
                layer, affine(linear, (box[:2] + box[2:]) / 2, middle), target, cv2.BORDER_CONSTANT
            )
        return [placed[0], *(each / np.float32(255) for each in placed[1:])]


def photographed(rng: np.random.Generator, rgb: np.ndarray) -> np.ndarray:
    """In other light, and through a worse camera."""
    relight(rng, rgb)
    if rng.random() < BLURRED_SHARE:
        rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.5, 1.5))
    if rng.random() < NOISY_SHARE:
        noise = rng.standard_normal(rgb.shape, np.float32) * rng.uniform(3, 14)
        rgb = (rgb + noise).clip(0, 255).astype(np.uint8)
    return rgb
