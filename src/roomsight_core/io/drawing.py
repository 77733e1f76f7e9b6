"""Detections drawn on a picture."""

from __future__ import annotations

import colorsys
import zlib
from collections.abc import Sequence

import cv2
import numpy as np

from roomsight_core.types.detections import Detections
from roomsight_core.types.ground_truth import GroundTruth

WHITE = (255, 255, 255)
FONT = cv2.FONT_HERSHEY_SIMPLEX


def class_colour(name: str) -> tuple[int, ...]:
    hue = zlib.crc32(name.encode()) % 360 / 360
    return tuple(round(255 * channel) for channel in colorsys.hsv_to_rgb(hue, 0.6, 1))


def annotate(rgb: np.ndarray, found: Detections, truth: GroundTruth | None = None) -> np.ndarray:
    """A copy with a captioned box for each detection, and a thin white one for each true box."""
    picture = np.array(rgb, order="C")
    for x1, y1, x2, y2 in (truth or GroundTruth()).boxes.round().astype(int).tolist():
        cv2.rectangle(picture, (x1, y1), (x2, y2), WHITE, round(_unit(picture)))
    for box, score, name in found[::-1]:
        draw_box(picture, box, class_colour(name), f"{name} {score:.2f}")
    return picture


def _unit(picture: np.ndarray) -> float:
    return max(1.0, max(picture.shape[:2]) / 800)


def draw_box(
    picture: np.ndarray,
    box: Sequence[float],
    colour: tuple[int, ...],
    caption: str,
    below: bool = False,
) -> None:
    unit, (x1, y1, x2, y2) = _unit(picture), (round(side) for side in box)
    cv2.rectangle(picture, (x1, y1), (x2, y2), colour, round(2 * unit))
    (across, up), down = cv2.getTextSize(caption, FONT, 0.5 * unit, round(unit))
    left = max(0, min(x1, picture.shape[1] - across))
    top = min(y2, len(picture) - up - down) if below else max(0, y1 - up - down)
    cv2.rectangle(picture, (left, top), (left + across, top + up + down), colour, cv2.FILLED)
    cv2.putText(
        picture, caption, (left, top + up), FONT, 0.5 * unit, (0, 0, 0), round(unit), cv2.LINE_AA
    )
