"""An object's mask in one frame, and what can be measured of it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from drone_collector_ros.tracking import colours
from roomsight_core.io.images import shrunk
from roomsight_core.types.boxes import mask_box

MIN_PIECE = 0.12  # of the largest piece: smaller ones are specks
SHARPNESS_SIDE = 96  # pixels: finer detail than this does not matter to a detector


def window_around(box: np.ndarray, context: float, shape: tuple[int, ...]) -> np.ndarray:
    """`context` times the box, made squarer, and moved to lie inside a picture of `shape`."""
    room, size = np.array(shape[1::-1]), np.maximum(box[2:] - box[:2], 8)
    size = np.minimum(context * np.sqrt(size * size.max()), room)
    low = np.clip((box[:2] + box[2:] - size) / 2, 0, room - size)
    return np.concatenate([low, low + size]).round().astype(int)


def crop(picture: np.ndarray, box: np.ndarray) -> np.ndarray:
    return picture[box[1] : box[3], box[0] : box[2]]


@dataclass(frozen=True, eq=False)
class InstanceMask:
    rgb: np.ndarray
    mask: np.ndarray
    """Of the whole frame; 0 or 1."""

    @classmethod
    def from_logits(cls, rgb: np.ndarray, window: np.ndarray, logits: np.ndarray) -> InstanceMask:
        size = (window[2:] - window[:2]).tolist()
        inside = (cv2.resize(logits, size, interpolation=cv2.INTER_CUBIC) > 0).view(np.uint8)
        _, pieces, stats, _ = cv2.connectedComponentsWithStats(inside)
        areas = np.append(0, stats[1:, cv2.CC_STAT_AREA])
        mask = np.zeros(rgb.shape[:2], np.uint8)
        crop(mask, window)[:] = (areas > MIN_PIECE * areas.max())[pieces]
        return cls(rgb, mask)

    @cached_property
    def box(self) -> np.ndarray:
        return mask_box(self.mask)

    @cached_property
    def area(self) -> int:
        return cv2.countNonZero(self.mask)

    @cached_property
    def _small(self) -> tuple[np.ndarray, np.ndarray]:
        rgb, mask = (shrunk(crop(each, self.box), SHARPNESS_SIDE) for each in (self.rgb, self.mask))
        return rgb, mask > 0

    @cached_property
    def colours(self) -> np.ndarray:
        rgb, mask = self._small
        return colours.histogram(colours.binned(rgb)[mask])

    @cached_property
    def sharpness(self) -> float:
        """Fine detail over coarse, along the more blurred axis: light and print change both."""
        grey = cv2.cvtColor(self._small[0], cv2.COLOR_RGB2GRAY).astype(np.float32)
        soft = cv2.GaussianBlur(grey, (0, 0), 2)
        fine, coarse = (
            np.array([(cv2.Sobel(each, -1, dx, 1 - dx, ksize=1) ** 2).mean() for dx in (0, 1)]) + 1
            for each in (grey, soft)
        )
        return float((fine / coarse).min() - 1)

    def painted_out(self) -> np.ndarray:
        """The frame with the object's box in one plain colour."""
        rgb = self.rgb.copy()
        box = np.maximum(self.box + np.array([-2, -2, 2, 2]), 0)
        crop(rgb, box)[:] = np.median(rgb[::16, ::16], (0, 1))
        return rgb
