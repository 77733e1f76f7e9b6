"""Depth as a network's input: the metric size, height and slope of each cell of the picture."""

from __future__ import annotations

import cv2
import numpy as np

from roomsight_core.types.camera import PinholeCamera

DEPTH_CHANNELS = 5
REFERENCE_PIXEL = 0.01  # metres; a pixel's size is given relative to this
LEVEL = (0.7, 0.9)  # cosines to "up" within which a surface counts as level, in two passes


def depth_features(depth: np.ndarray, camera: PinholeCamera, stride: int) -> np.ndarray:
    """For `depth` in metres, one value for each cell of `stride` pixels of `camera`'s picture.

    The channels are: known or not; the log of a pixel's size; height above the lowest thing in
    view; how far the surface faces up; and how far it faces the camera. Unknown cells are all 0.
    """
    rows, columns = depth.shape
    (fx, _, cx), (_, fy, cy) = camera.matrix[:2].tolist()
    xs = ((np.arange(columns, dtype=np.float32) + 0.5) * stride - cx) / fx
    ys = ((np.arange(rows, dtype=np.float32)[:, None] + 0.5) * stride - cy) / fy
    known = ~np.isnan(depth)
    if not known.any():
        return np.zeros((rows, columns, DEPTH_CHANNELS), np.float32)
    points = np.stack([xs * depth, ys * depth, depth], 2)
    along, down = (cv2.Sobel(points, -1, dx, 1 - dx, ksize=1) for dx in (1, 0))
    normals = np.cross(down, along)
    normals = np.nan_to_num(normals / (np.linalg.norm(normals, axis=2, keepdims=True) + 1e-12))
    up = np.array([0, -1, 0], np.float32)
    for min_cosine in LEVEL:
        up = 10 * up + normals[normals @ up > min_cosine].sum(0)
        up /= np.linalg.norm(up)
    height = points @ up
    height -= np.percentile(height[known], 2)
    pixel = np.log(depth / (REFERENCE_PIXEL * (fx * fy) ** 0.5))
    channels = [known, pixel, height.clip(0, 3) - 1, normals @ up, -normals[..., 2]]
    return np.nan_to_num(np.stack(channels, 2, dtype=np.float32)) * known[..., None]
