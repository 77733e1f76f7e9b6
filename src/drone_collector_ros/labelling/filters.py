"""The paper's seven filters, rendered on a frame whose masks are known."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from roomsight_core.augment.clutter import other_background
from roomsight_core.augment.transforms import affine, warp
from roomsight_core.types.boxes import mask_box
from roomsight_core.types.frame import Frame

Rng = np.random.Generator
MAX_ROTATION = np.radians(15)


def _either_way(rng: Rng, least: float, most: float) -> float:
    return rng.uniform(least, most) * rng.choice([-1, 1])


def _graded(frame: Frame, gain: float | np.ndarray, offset: float = 0) -> Frame:
    table = np.arange(256)[:, None] * np.broadcast_to(gain, 3) + offset
    return replace(frame, rgb=cv2.LUT(frame.rgb, table.clip(0, 255).astype(np.uint8)[None]))


def _brightness(rng: Rng, frame: Frame) -> Frame:
    return _graded(frame, np.exp(_either_way(rng, 0.15, 0.3) - 0.05))


def _contrast(rng: Rng, frame: Frame) -> Frame:
    gain = np.exp(_either_way(rng, 0.15, 0.35))
    return _graded(frame, gain, frame.rgb[::8, ::8].mean() * (1 - gain))


def _colour(rng: Rng, frame: Frame) -> Frame:
    """No more than another lamp would: colour may be what tells two objects apart."""
    return _graded(frame, np.exp(rng.permutation([-1, 0, 1]) * rng.uniform(0.05, 0.12)))


def _shadow(rng: Rng, frame: Frame) -> Frame:
    """A soft edge of shade that passes over the first object."""
    assert frame.masks
    x, y, width, height = cv2.boundingRect(frame.masks[0])
    angle = rng.uniform(0, 2 * np.pi)
    xs, ys = (np.arange(side, dtype=np.float32) for side in frame.rgb.shape[1::-1])
    across = (xs - x - width * rng.random()) * np.cos(angle)
    across = across + (ys[:, None] - y - height * rng.random()) * np.sin(angle)
    gain = 1 - rng.uniform(0.3, 0.55) * np.clip(across / (0.2 * width + 1) + 0.5, 0, 1)
    return replace(frame, rgb=(frame.rgb * gain[..., None]).astype(np.uint8))


def _moved(frame: Frame, linear: np.ndarray) -> Frame:
    middle = np.array(frame.rgb.shape[1::-1]) / 2
    mapping = affine(linear, middle, middle)

    def moved(picture: np.ndarray, flags: int) -> np.ndarray:
        size = np.divide(picture.shape[1::-1], 2)
        target = np.empty_like(picture)
        warp(picture, affine(linear, size, size), target, cv2.BORDER_CONSTANT, flags)
        return target

    camera = frame.camera
    if camera is not None:
        matrix = camera.matrix.copy()
        matrix[:2, 2] = mapping @ matrix[:, 2]
        camera = replace(camera, matrix=matrix)
    return replace(
        frame,
        rgb=moved(frame.rgb, cv2.INTER_LINEAR),
        masks=[moved(mask, cv2.INTER_NEAREST) for mask in frame.masks or []],
        depth=None if frame.depth is None else moved(frame.depth, cv2.INTER_NEAREST),
        camera=camera,
    )


def _rotation(rng: Rng, frame: Frame) -> Frame:
    angle = _either_way(rng, MAX_ROTATION / 3, MAX_ROTATION)
    cos, sin = np.cos(angle), np.sin(angle)
    return _moved(frame, np.array([[cos, -sin], [sin, cos]]))


def _flip(rng: Rng, frame: Frame) -> Frame:
    return _moved(frame, np.diag([-1.0, 1.0]))


RENDERERS: dict[str, Callable[[Rng, Frame], Frame]] = {
    "brightness": _brightness,
    "contrast": _contrast,
    "rotation": _rotation,
    "flip": _flip,
    "shadow": _shadow,
    "background": other_background,
    "colour": _colour,
}


def filtered(rng: Rng, name: str, frame: Frame) -> Frame | None:
    """With boxes from the new masks; None if the filter would take half an object out of view."""
    result = RENDERERS[name](rng, frame)
    assert frame.truth and frame.masks and result.masks
    pairs = zip(frame.masks, result.masks, strict=True)
    if any(2 * cv2.countNonZero(new) < cv2.countNonZero(old) for old, new in pairs):
        return None
    return replace(result, truth=frame.truth.with_boxes(np.array([*map(mask_box, result.masks)])))
