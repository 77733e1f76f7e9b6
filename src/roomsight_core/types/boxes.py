"""Geometry of `x1, y1, x2, y2` boxes, one to a row."""

from __future__ import annotations

import cv2
import numpy as np


def as_boxes(values: object) -> np.ndarray:
    return np.asarray(values, np.float32).reshape(-1, 4)


def sizes(boxes: np.ndarray) -> np.ndarray:
    """Width and height."""
    return boxes[:, 2:] - boxes[:, :2]


def areas(boxes: np.ndarray) -> np.ndarray:
    extent = np.maximum(sizes(boxes), 0)
    return extent[:, 0] * extent[:, 1]


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def to_xywh(boxes: np.ndarray) -> np.ndarray:
    return np.concatenate([boxes[:, :2], sizes(boxes)], 1)


def clip(boxes: np.ndarray, width: float, height: float) -> np.ndarray:
    return np.minimum(np.maximum(boxes, 0), np.array([width, height] * 2, boxes.dtype))


def box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The IoU of every pair."""
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum(first[:, None, 2:], second[:, 2:])
    extent = np.maximum(high - low, 0)
    shared = extent[..., 0] * extent[..., 1]
    return shared / (areas(first)[:, None] + areas(second) - shared + 1e-12)


def iou(first: np.ndarray, second: np.ndarray) -> float:
    """The IoU of two single boxes."""
    return float(box_iou(first[None], second[None])[0, 0])


def share_inside(boxes: np.ndarray, width: float, height: float) -> np.ndarray:
    return areas(clip(boxes, width, height)) / (areas(boxes) + 1e-12)


def mask_box(mask: np.ndarray) -> np.ndarray:
    """The one box around a uint8 mask, in whole pixels."""
    x, y, width, height = cv2.boundingRect(mask)
    return np.array([x, y, x + width, y + height])


def transform(boxes: np.ndarray, affine: np.ndarray) -> np.ndarray:
    """The upright boxes around the corners, after a 2x3 affine map."""
    corners = boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2) @ affine[:, :2].T + affine[:, 2]
    return np.concatenate([corners.min(1), corners.max(1)], 1).astype(np.float32)


def around_rotated(box: list[float], degrees: float) -> list[float]:
    """The upright box around one that is turned about its middle."""
    if not degrees:
        return box
    middle = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return transform(as_boxes(box), cv2.getRotationMatrix2D(middle, degrees, 1))[0].tolist()
