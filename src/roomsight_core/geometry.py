"""Depth as a network's input: what each cell of the picture is like in metres."""

from __future__ import annotations

import cv2
import numpy as np

CHANNELS = 5
ASSUMED_FIELD_OF_VIEW = np.radians(60)  # along the long side, where a camera is not calibrated
USUAL_PIXEL = 0.01  # metres
LEVEL = (0.7, 0.9)  # cosines to "up" within which a surface counts as level, in two passes


def assumed_camera(width: int, height: int) -> np.ndarray:
    focal = max(width, height) / 2 / np.tan(ASSUMED_FIELD_OF_VIEW / 2)
    return np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])


def scaled_camera(camera: np.ndarray, across: float, down: float) -> np.ndarray:
    return camera * np.array([[across], [down], [1]])


def is_calibrated(camera: np.ndarray) -> bool:
    return bool(np.isfinite(camera).all() and camera[0, 0] > 0 and camera[1, 1] > 0)


def same_shape(first: tuple[int, ...], second: tuple[int, ...]) -> bool:
    """Whether two pictures have the same aspect, give or take rounding."""
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < 0.02


def as_metres(values: np.ndarray) -> np.ndarray:
    """REP 118: integers are millimetres, floats are metres. Zero and infinity become NaN."""
    metres = values.astype(np.float32)
    if values.dtype.kind != "f":
        metres /= 1000
    metres[~((metres > 0) & (metres < np.inf))] = np.nan
    return metres


def as_millimetres(values: np.ndarray) -> np.ndarray:
    metres = as_metres(values)
    return np.where(metres < 65.535, metres * 1000, 0).round().astype("<u2")


def describe(depth: np.ndarray, camera: np.ndarray, stride: int) -> np.ndarray:
    """For `depth` in metres, one value for each cell of `stride` pixels of `camera`'s picture.

    The channels are: known or not; the log of a pixel's size; height above the lowest thing in
    view; how far the surface faces up; and how far it faces the camera. Unknown cells are all 0.
    """
    rows, columns = depth.shape
    (fx, _, cx), (_, fy, cy) = camera[:2].tolist()
    xs = ((np.arange(columns, dtype=np.float32) + 0.5) * stride - cx) / fx
    ys = ((np.arange(rows, dtype=np.float32)[:, None] + 0.5) * stride - cy) / fy
    known = ~np.isnan(depth)
    if not known.any():
        return np.zeros((rows, columns, CHANNELS), np.float32)
    points = np.stack([xs * depth, ys * depth, depth], 2)
    along, down = (cv2.Sobel(points, -1, dx, 1 - dx, ksize=1) for dx in (1, 0))
    normals = np.cross(down, along)
    normals = np.nan_to_num(normals / (np.linalg.norm(normals, axis=2, keepdims=True) + 1e-12))
    up = np.array([0, -1, 0], np.float32)
    for least in LEVEL:
        up = 10 * up + normals[normals @ up > least].sum(0)
        up /= np.linalg.norm(up)
    height = points @ up
    height -= np.percentile(height[known], 2)
    pixel = np.log(depth / (USUAL_PIXEL * (fx * fy) ** 0.5))
    channels = [known, pixel, height.clip(0, 3) - 1, normals @ up, -normals[..., 2]]
    return np.nan_to_num(np.stack(channels, 2, dtype=np.float32)) * known[..., None]
